// How Codex reports a call's end. Its payload has no exit code, so that is read from its transcript.
import type { ToolEvent, ToolResult } from "../../event/event.ts";
import { isRecord, recordOf, textOf, tryParseJson } from "../../sys/values.ts";
import type { Payload } from "../dialect.ts";
import { commandResult, contentText, mcpResult } from "../result.ts";
import { tailOf } from "../tail.ts";

export function codexResult(payload: Payload, { id }: ToolEvent): ToolResult {
  const { tool_response: response, transcript_path: transcript, facts: isReplay } = payload;
  if (isRecord(response)) return mcpResult(response);
  const item = id && typeof transcript === "string" && !isReplay ? finishedItem(transcript, id) : {};
  // After a command that had to be polled, the payload has only the last part of the output.
  return commandResult(textOf(item.aggregated_output) ?? contentText(response), item.exit_code);
}

function finishedItem(transcript: string, id: string): Record<string, unknown> {
  const quoted = JSON.stringify(id);
  const rows = tailOf(transcript).split("\n").filter((row) => row.includes(quoted) && row.includes('"exit_code"'));
  const items = rows.map((row) => recordOf(recordOf(recordOf(tryParseJson(row)).payload).item));
  return items.findLast((item) => item.id === id) ?? {};
}
