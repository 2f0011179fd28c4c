// How Gemini CLI words a call's end, and Qwen Code, which began as a copy of it.
import { commandLine, type ToolCall } from "../../event/call.ts";
import type { ToolEvent, ToolResult } from "../../event/event.ts";
import { listOf, recordOf, textOf, tryParseJson } from "../../sys/values.ts";
import type { Payload } from "../dialect.ts";
import { contentText, FOOTER_ROOM, timedOutResult } from "../result.ts";

const WRAPPER = /^<untrusted_context>\n|\n<\/untrusted_context>[^]*$/g;
const TIMEOUT = /^Command (?:was automatically cancelled because it exceeded the timeout|timed out after \d).*\n?/;
const CANCELLED = /^Command was cancelled by user/;
/** What the client writes after a command's own output. Its `Error` line is the only word on a failure to start. */
const FOOTER = /(?:\nError: \(none\))?(?:\n(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*){1,4}$/;

export function geminiResult({ tool_response, error, is_interrupt }: Payload, { call }: ToolEvent): ToolResult {
  const response = recordOf(tool_response);
  const failure = textOf(error) ?? textOf(recordOf(response.error).message);
  const result = geminiText(call, failure ?? contentText(response.llmContent), failure !== undefined);
  return is_interrupt === true && !result.timedOut ? { ...result, outcome: "cancelled" } : result;
}

/** The result in the text that the model is given. A command that failed is not always marked as an error. */
export function geminiText(call: ToolCall, wrapped: string, isError: boolean): ToolResult {
  const text = wrapped.replace(WRAPPER, "");
  const command = commandLine(call);
  if (command === undefined) return { outcome: isError ? "failed" : "ok", output: isError ? serverError(text) : text };
  if (TIMEOUT.test(text)) return timedOutResult(text.replace(TIMEOUT, ""));
  if (CANCELLED.test(text)) return { outcome: "cancelled", output: text };
  const [footer = ""] = FOOTER.exec(text.slice(-FOOTER_ROOM)) ?? [];
  const exitCode = Number([...footer.matchAll(/^Exit Code: (-?\d+)$/gm)].at(-1)?.[1] ?? 0);
  const failed = isError || exitCode !== 0 || /^Signal: (?!\(none\))/m.test(footer);
  const output = text.slice(0, text.length - footer.length)
    .replace(/^(?:Command: [^]*?\nDirectory: .*\n)?Output: (?:\(empty\))?/, "");
  return { outcome: failed ? "failed" : "ok", output, exitCode: exitCode || undefined };
}

/** The server's own words, out of the client's account of an MCP error. */
function serverError(text: string): string {
  const [reply] = listOf(tryParseJson(/^MCP tool [^]*? with response: (\[.*\])/.exec(text)?.[1] ?? ""));
  const response = recordOf(recordOf(recordOf(reply).functionResponse).response);
  const error = recordOf(response.error);
  return contentText(response.content ?? error.content ?? error.message) || text;
}
