// What the harnesses' results have in common.
import type { ToolCall } from "../event/call.ts";
import type { ToolResult } from "../event/event.ts";
import { isOwnRefusal } from "../gate/wording.ts";
import { isRecord, listOf } from "../sys/values.ts";

/** How the SDK, Claude Code and Codex word an MCP request that was never answered. */
const MCP_TIMEOUT =
  /^(?:Error: )?MCP error -32001: .*(?:timed out|timeout)|^MCP server "[^"]*" tool "[^"]*" timed out|^tool call error: .*\s+Caused by:\s+timed out awaiting/;

/** Corrects what harnesses get wrong alike. Every result passes here, whether a hook or a transcript reports it. */
export function correctedResult({ mcp }: ToolCall, result: ToolResult): ToolResult {
  const { outcome, output } = result;
  if (outcome !== "failed") return result;
  // Some harnesses report a hook's refusal as they do any other error.
  if (isOwnRefusal(output)) return { ...result, outcome: "refused" };
  return mcp && MCP_TIMEOUT.test(output) ? { ...result, timedOut: true } : result;
}

/** The text of a message's content: text itself, or a list of blocks. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  return listOf(content).flatMap((block) => isRecord(block) && typeof block.text === "string" ? [block.text] : [])
    .join("\n");
}

/** The result of a command. Without an exit code, nothing shows how it ended. */
export function commandResult(output: string, code: unknown): ToolResult {
  const exitCode = typeof code === "string" ? Number(code) : code;
  if (typeof exitCode !== "number") return { outcome: "unknown", output };
  return { outcome: exitCode === 0 ? "ok" : "failed", output, exitCode };
}

/** The result of a command to whose output the harness adds a last line. Group 1 of `footer` is the exit code. */
export function footedResult(text: string, footer: RegExp): ToolResult {
  const [line = "", code] = footer.exec(text.slice(-FOOTER_ROOM)) ?? [];
  return commandResult(text.slice(0, text.length - line.length), code);
}

/** A footer is looked for only this far from the end, however long the output is. */
export const FOOTER_ROOM = 600;

export function timedOutResult(output: string): ToolResult {
  return { outcome: "failed", output, timedOut: true };
}

/** The result of a tool that answers as an MCP server does, with `content` and `isError`. */
export function mcpResult({ content, isError }: Record<string, unknown>): ToolResult {
  return { outcome: isError === true ? "failed" : "ok", output: contentText(content) };
}
