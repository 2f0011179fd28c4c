// How OpenCode words a call's end, in its hooks and in its transcripts.
import { commandLine, type ToolCall } from "../../event/call.ts";
import type { ToolEvent, ToolResult } from "../../event/event.ts";
import { recordOf, textOf } from "../../sys/values.ts";
import type { Payload } from "../dialect.ts";
import { commandResult, contentText, timedOutResult } from "../result.ts";

export function opencodeResult({ status, error, result, output: given }: Payload, { call }: ToolEvent): ToolResult {
  if (status === "error") return { outcome: "failed", output: textOf(recordOf(error).message ?? error) ?? "" };
  return opencodeOutput(call, recordOf(result ?? given));
}

/** The result of a call that ran to its end. */
export function opencodeOutput(call: ToolCall, { output, content, metadata, isError }: Payload): ToolResult {
  const text = textOf(output) ?? textOf(recordOf(output).output) ?? contentText(content);
  if (commandLine(call) === undefined) return { outcome: isError === true ? "failed" : "ok", output: text };
  const { exit, timeout } = recordOf(metadata);
  const timedOut = timeout === true || recordOf(output).timeout ||
    exit === null && /terminated command after exceeding timeout/.test(text);
  return timedOut ? timedOutResult(text) : commandResult(text, exit);
}
