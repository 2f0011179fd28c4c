// What a settings file runs. It is committed, so it must do no harm on a machine without cocktail.
import { isAbsolute, relative } from "node:path";
import { shellQuote } from "../sys/text.ts";
import type { Workspace } from "../workspace/locate.ts";
import type { InstallOptions } from "./harness.ts";
import type { Handler } from "./hook-entries.ts";

export const HOW_TO_INSTALL = "To install it, run deno task install in a clone of cocktail.";
export const MISSING_NOTICE = `The guard of this project is off: cocktail is not on PATH. ${HOW_TO_INSTALL}`;
const MISSING_REPLY = JSON.stringify({ systemMessage: MISSING_NOTICE });

/** A rule file inside the project is named from its root, so that the entry can be committed. */
export function trapsPath({ root }: Workspace, { traps, global }: InstallOptions): string | undefined {
  const inside = traps && relative(root, traps).replaceAll("\\", "/");
  return inside === undefined || global || inside.startsWith("../") || isAbsolute(inside) ? traps : inside || ".";
}

interface Form {
  /** The variable in which the harness gives the project's root. */
  rootVariable?: string;
  /** The harness has no way to show the user a message. */
  mute?: boolean;
}

export function posixCommand(workspace: Workspace, options: InstallOptions, { rootVariable, mute }: Form = {}): string {
  const path = trapsPath(workspace, options);
  const word = path &&
    (rootVariable && !isAbsolute(path) ? `"$${rootVariable}/${path.replace(/["$`]/g, "\\$&")}"` : shellQuote(path));
  // With `set -C` the marker can be created only once, and so the notice is given only once.
  const tell = `(set -C; : >"\${TMPDIR:-$HOME}/.cocktail-missing") 2>/dev/null && echo '${MISSING_REPLY}'`;
  const missing = mute ? "exit 0" : `{ ${tell}; exit 0; }`;
  return `command -v cocktail >/dev/null 2>&1 || ${missing}; cocktail check${word ? ` --traps ${word}` : ""}`;
}

export function powerShellCommand(workspace: Workspace, options: InstallOptions, { mute }: Form = {}): string {
  const path = trapsPath(workspace, options);
  const check = `cocktail check${path ? ` --traps '${path.replaceAll("'", "''")}'` : ""}`;
  const marker = "New-Item (Join-Path ([IO.Path]::GetTempPath()) .cocktail-missing) -ErrorAction Ignore";
  const tell = mute ? "" : ` elseif (${marker}) { '${MISSING_REPLY}' }`;
  return `if (Get-Command cocktail -ErrorAction Ignore) { ${check} }${tell}; exit 0`;
}

/** For settings that have room for one command only. */
export function oneCommand(workspace: Workspace, options: InstallOptions, form?: Form): string {
  return (options.windows ? powerShellCommand : posixCommand)(workspace, options, form);
}

/** A handler that calls the `hook` tool of the running server. Only the payload's `fields` are sent. */
export function residentHandler(harness: string, server: string, traps: string | undefined, fields: string[]): Handler {
  const common = ["hook_event_name", "session_id", "cwd", "tool_name", "tool_input", "tool_use_id"];
  const input = Object.fromEntries([...common, ...fields].map((field) => [field, `\${${field}}`]));
  return { type: "mcp_tool", server, tool: "hook", input: { harness, ...input, ...(traps && { traps }) }, timeout: 10 };
}
