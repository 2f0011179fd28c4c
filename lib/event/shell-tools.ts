// Tools other than Bash that run a shell command, and the switches that such tools share.
import { shellQuote } from "../sys/text.ts";
import { textOf } from "../sys/values.ts";
import { commandLine, type ToolCall } from "./call.ts";

/** Claude Code's `Monitor`, and names such as `exec_command`, `run_in_terminal` and `start_process`. */
const RUNS_COMMANDS =
  /^monitor$|bash|shell|terminal|(?:^|[_-])(?:exec|execute|run|start)(?:[_-]?(?:command|cmd|process)|$)/i;
const BACKGROUND_KEYS = ["run_in_background", "is_background", "isBackground", "background", "async"];
const FOLDER_KEYS = ["workdir", "cwd", "dir_path", "directory", "working_directory", "workingDirectory"];

/** The call as one to Bash or PowerShell, if it runs a shell command. It keeps its own name too. */
export function asShellCall(call: ToolCall): ToolCall | undefined {
  if (commandLine(call) !== undefined) return call;
  if (!RUNS_COMMANDS.test(call.mcp?.tool ?? call.tool)) return undefined;
  const { input } = call;
  const given = input.command ?? input.cmd ??
    (/^(?:shell|bash|sh|zsh)$/.test(textOf(input.language) ?? "") && input.code);
  const command = Array.isArray(given) ? given.map((word) => shellQuote(String(word))).join(" ") : textOf(given);
  if (!command) return undefined;
  const tool = /powershell/i.test(call.tool) ? "PowerShell" : "Bash";
  return { ...call, tool, input: { ...input, command }, aliases: [call.tool, ...call.aliases ?? []] };
}

/** Whether the harness was asked not to wait for the call. */
export function runsInBackground({ input, aliases }: ToolCall): boolean {
  return BACKGROUND_KEYS.some((key) => input[key] === true) || (aliases?.includes("Monitor") ?? false);
}

/** The folder that a shell call asks to start in, relative to the agent's own. */
export function folderAskedFor({ input }: ToolCall): string {
  const key = FOLDER_KEYS.find((key) => textOf(input[key]));
  return key ? String(input[key]) : ".";
}
