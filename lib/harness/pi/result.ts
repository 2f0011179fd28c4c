// How pi words a call's end, in its hooks and in its transcripts.
import { commandLine } from "../../event/call.ts";
import type { ToolEvent, ToolResult } from "../../event/event.ts";
import { recordOf } from "../../sys/values.ts";
import type { Payload } from "../dialect.ts";
import { footedResult, mcpResult, timedOutResult } from "../result.ts";

const TIMEOUT = /\n*\[?Command timed out after \d+ seconds\]?$/;
const FOOTER = /(?:\n\nWall time: [\d.]+ seconds)?(?:\n{0,2}Command exited with code (\d+))?$/;

export function piResult(payload: Payload, { call }: ToolEvent): ToolResult {
  // Oh My Pi rewords a server's error for the model, and keeps the server's own words in `details`.
  const result = mcpResult({
    content: recordOf(payload.details).rawContent ?? payload.content,
    isError: payload.isError,
  });
  if (commandLine(call) === undefined) return result;
  if (result.outcome === "failed" && TIMEOUT.test(result.output)) {
    return timedOutResult(result.output.replace(TIMEOUT, ""));
  }
  const { output, exitCode } = footedResult(result.output, FOOTER);
  const isRunning = recordOf(recordOf(payload.details).async).state === "running";
  return { outcome: isRunning ? "unknown" : result.outcome, output, exitCode };
}
