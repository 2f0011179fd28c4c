// How Codex's transcripts spell a call, and its result.
import { inShell, mcpCall, patchCall, shellCall, type ToolCall } from "../../event/call.ts";
import type { ToolResult } from "../../event/event.ts";
import { linesOf } from "../../shell/change.ts";
import { shellQuote } from "../../sys/text.ts";
import { listOf, recordOf, textOf, tryParseJson } from "../../sys/values.ts";
import { contentText, mcpResult } from "../result.ts";
import { argumentsOf, callIn } from "../tools.ts";
import { type Row } from "../transcript.ts";

const SHELL_TOOLS = new Set(["exec_command", "shell_command", "shell"]);
const REFUSAL =
  /^(?:Script failed\n[^]*\nScript error:\n)?(?:(?:Command|Tool call) blocked by PreToolUse hook|.{0,40}rejected by user)/;
const ABORTED = /^(?:Wall time: .*\n)?aborted(?: by user|$)/;
const TOOL_ERROR =
  /^(?:apply_patch verification failed|failed to parse function arguments|unsupported call|\w+ failed[: ])/;
/** The status of a command that was still running when its session ended. It may have hung, or be a server. */
const LEFT_RUNNING = -1;

/** What Codex says of a call. With `process`, the command is still running under that id. */
export type CodexAnswer = ToolResult & { process?: string };

/** The shell that a command's words start, if they hand it a script. */
export function shellOf(command: unknown): string | undefined {
  const words = listOf(command).map(String);
  return /^-(?:l?c|Command)$/.test(words.at(-2) ?? "")
    ? /(\w*sh(?:ell)?)(?:\.exe)?$/.exec(words[0] ?? "")?.[1]?.replace("pwsh", "powershell")
    : undefined;
}

function commandCall(command: unknown): ToolCall {
  if (typeof command === "string") return shellCall(command);
  const words = listOf(command).map(String);
  const shell = shellOf(words);
  return inShell(shellCall(shell ? words.at(-1) ?? "" : words.map(shellQuote).join(" ")), shell);
}

export function requestedCall(tool: string, given: unknown): ToolCall {
  const args = argumentsOf(given);
  if (SHELL_TOOLS.has(tool)) return commandCall(args.cmd ?? args.command);
  return callIn({ names: {} }, tool, given);
}

/** The call and result of an `item_completed` row, which newer versions write for commands, patches and MCP calls. */
export function readItem(item: Row): { call: ToolCall; result: ToolResult } | undefined {
  const exitCode = typeof item.exit_code === "number" ? item.exit_code : undefined;
  const failed = item.status === "failed" || Boolean(exitCode) || recordOf(item.result).isError === true;
  const leftRunning = exitCode === LEFT_RUNNING && item.process_id !== undefined;
  const outcome = item.status === "declined" ? "refused" : leftRunning ? "unfinished" : failed ? "failed" : "ok";
  const done = (call: ToolCall, output = "") => ({ call, result: resultOf(outcome, output, exitCode) });
  switch (item.type) {
    case "CommandExecution":
      return done(commandCall(item.command), textOf(item.aggregated_output));
    case "McpToolCall":
      return done(
        mcpCall(textOf(item.server), String(item.tool), item.arguments),
        textOf(recordOf(item.error).message) ?? contentText(recordOf(item.result).content),
      );
    case "FileChange":
      return done(fileChangeCall(Object.entries(recordOf(item.changes))), textOf(item.stderr));
  }
}

/** Codex reports a patch that it has applied as a change for each path. This is the patch that it stands for. */
export function fileChangeCall(changes: readonly [path: string, change: unknown][]): ToolCall {
  const lines = changes.flatMap(([path, change]) => {
    const { type, content, unified_diff: diff, move_path: moved } = recordOf(change);
    if (type === "delete") return `*** Delete File: ${path}`;
    if (type === "add") return [`*** Add File: ${path}`, ...linesOf(textOf(content) ?? "").map((line) => `+${line}`)];
    return [`*** Update File: ${path}`, ...moved ? [`*** Move to: ${moved}`] : [], ...linesOf(textOf(diff) ?? "")];
  });
  return patchCall(["*** Begin Patch", ...lines, "*** End Patch\n"].join("\n"));
}

/** The text that the model is given for a call: a few lines of status, and then the output. */
export function readAnswer(text: string): CodexAnswer {
  const [heading = "", output = text] = text.split(/^Output:\n([^]*)/m);
  const code = /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(heading)?.[1];
  const exitCode = code ? Number(code) : undefined;
  const failed = exitCode || TOOL_ERROR.test(heading);
  const outcome = REFUSAL.test(text) ? "refused" : ABORTED.test(text) ? "cancelled" : failed ? "failed" : "ok";
  return {
    ...resultOf(outcome, output, exitCode),
    process: /^Process running with session ID (\d+)/m.exec(heading)?.[1],
  };
}

/** What a script printed for one of its calls. A script that prints only the output hides how the call ended. */
export function readPrinted(text: string): CodexAnswer {
  const { exit_code, session_id, output, content, isError } = recordOf(tryParseJson(text));
  if (content !== undefined) return mcpResult({ content, isError });
  if (typeof output !== "string") return { outcome: "unknown", output: text };
  if (typeof exit_code === "number") return resultOf(exit_code ? "failed" : "ok", output, exit_code);
  return { outcome: "unknown", output, process: session_id === undefined ? undefined : String(session_id) };
}

function resultOf(outcome: ToolResult["outcome"], output: string, exitCode: number | undefined): ToolResult {
  // Only older versions end a command for taking too long. Any program can exit with 124 by itself.
  return { outcome, output, exitCode, timedOut: exitCode === 124 && /^command timed out/im.test(output) };
}
