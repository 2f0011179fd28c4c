// What a settings file runs. It is committed, so it must do no harm on a machine where cocktail is missing or broken.
import { isAbsolute } from "node:path";
import { slashedRelative } from "../sys/folders.ts";
import { PERMISSIONS } from "../sys/permissions.ts";
import { shellQuote } from "../sys/text.ts";
import type { Workspace } from "../workspace/locate.ts";
import type { InstallOptions } from "./harness.ts";

const INSTALL = `deno install --global --name cocktail ${PERMISSIONS.join(" ")} jsr:@cocktail/cli`;
export const HOW_TO_INSTALL = "To install it, run deno task install in a clone of the cocktail repository. " +
  `A release that has been published installs with: ${INSTALL}`;
export const MISSING_NOTICE = `The guard of this project is off: cocktail is not on PATH. ${HOW_TO_INSTALL}`;
export const FAILED_NOTICE = "The guard is off: cocktail failed. It may be older than this hook.";
export const HOOK_TIMEOUT_SECONDS = 10;

/** A rule file's path, or a word of the user's that their shell turns into one, such as `~/traps.json`. */
export type Traps = string | { word: string };

/** A run of `cocktail check`. */
export interface CheckCommand {
  harness: string;
  /** The rule file, as the entry spells it. */
  traps?: Traps;
  /** The variable in which the harness gives the project's root. */
  rootVariable?: string;
  /** The reply that shows the user a notice, or undefined where none does. By default it is a `systemMessage`. */
  tell?(notice: string): object | undefined;
}

/** A rule file inside the project is named from its root, so that the entry can be committed. */
export function trapsPath({ root }: Workspace, { traps, global }: InstallOptions): string | undefined {
  const inside = traps && slashedRelative(root, traps);
  return inside === undefined || global || inside.startsWith("../") || isAbsolute(inside) ? traps : inside || ".";
}

function checkLine({ harness, traps }: CheckCommand, quote: (path: string) => string): string {
  const word = typeof traps === "object" ? traps.word : traps && quote(traps);
  return `cocktail check --harness ${harness}${word ? ` --traps ${word}` : ""}`;
}

/** The replies for a cocktail that is missing and for one that has failed, as JSON. */
function repliesOf({ tell = (systemMessage) => ({ systemMessage }) }: CheckCommand): (string | undefined)[] {
  return [MISSING_NOTICE, FAILED_NOTICE].map((notice) => JSON.stringify(tell(notice)));
}

export function posixCommand(check: CheckCommand): string {
  const { rootVariable } = check;
  const quote = (path: string) =>
    rootVariable && !isAbsolute(path) ? `"$${rootVariable}/${path.replace(/["$`]/g, "\\$&")}"` : shellQuote(path);
  const [missing, failed] = repliesOf(check);
  // With `set -C` the marker can be created only once, and so the notice is given only once.
  const isFirstTime = '(set -C; : >"${TMPDIR:-$HOME}/.cocktail-missing") 2>/dev/null';
  const ifMissing = missing ? `{ ${isFirstTime} && echo '${missing}'; exit 0; }` : "exit 0";
  const ifFailed = failed ? `echo '${failed}'` : "exit 0";
  return `command -v cocktail >/dev/null 2>&1 || ${ifMissing}; ${checkLine(check, quote)} || ${ifFailed}`;
}

/** PowerShell takes each of these for a single quote. */
const SINGLE_QUOTE = /['‘’‚‛]/g;

/** It has no single quote, and nothing that Windows PowerShell 5.1 lacks, such as `||`. */
function powerShellPart(check: CheckCommand): string {
  const { traps, rootVariable } = check;
  const quote = (path: string) => {
    const root = rootVariable && !isAbsolute(path) ? `$env:${rootVariable}/` : "";
    return `"${root}${path.replace(/["“”„'‘’‚‛$`]/g, (mark) => `$([char]${mark.charCodeAt(0)})`)}"`;
  };
  const hasQuote = typeof traps === "object" && traps.word.includes("'");
  const line = checkLine(hasQuote ? { ...check, traps: traps.word } : check, quote);
  const [missing, failed] = repliesOf(check).map((reply) => reply && `{ "${reply.replaceAll('"', '""')}" }`);
  const run = `if ($payload) { $payload | ${line} } else { ${line} }${failed ? `; if ($LASTEXITCODE) ${failed}` : ""}`;
  const isFirstTime = "New-Item (Join-Path ([IO.Path]::GetTempPath()) .cocktail-missing) -ErrorAction Ignore";
  return `if (Get-Command cocktail -ErrorAction Ignore) { ${run} }${
    missing ? ` elseif (${isFirstTime}) ${missing}` : ""
  }`;
}

// A command for every shell is one line, in which each shell runs its own part and takes the others for text:
//
//   set payload -Description x='& CMD & exit 0 & rem '\''; POWERSHELL; exit 0; '\'; eval 'POSIX'
//
// - cmd.exe has no single quotes. It sets a variable, runs its part, and reads the rest as a remark.
// - In PowerShell, `set` keeps a payload that is piped to the line, as Cursor does on Windows. A backslash escapes
//   nothing there, so `\''` leaves no string open.
// - In a POSIX shell, `\''` opens a string that lasts until `'\'`, and `set` only keeps its words. `eval` comes last,
//   so that it gets a here-document that is appended to the line, as Cursor does elsewhere.
const BEFORE_CMD = "set payload -Description x='& set NoDefaultCurrentDirectoryInExePath=1& ";
const BEFORE_POWERSHELL = String.raw` & exit 0 & rem '\''; `;
const BEFORE_POSIX = String.raw`; exit 0; '\'; eval '`;

/** Text within single quotes, spelt so that both a POSIX shell and PowerShell can parse it. */
const withinQuotes = (text: string) => text.replace(SINGLE_QUOTE, `'"$&"'`);

/** One command that runs the hook in a POSIX shell, in PowerShell and in cmd.exe, and exits 0 in each. */
export function commandForEveryShell(check: CheckCommand): string {
  const { traps } = check;
  // Qwen Code spoils double quotes on their way to cmd.exe, so a path gets them only if it must.
  const quote = (path: string) => /^[\p{L}\w./:\\-]+$/u.test(path) ? path : `"${path}"`;
  const cmd = checkLine({ ...check, traps: typeof traps === "object" ? traps.word : traps }, quote);
  // Gemini CLI fills in `${NAME:-…}` by itself, and a quote in the value would break the line. It leaves `:=` alone.
  const posix = posixCommand(check).replace("{TMPDIR:-", "{TMPDIR:=");
  return BEFORE_CMD + withinQuotes(cmd) + BEFORE_POWERSHELL + powerShellPart(check) + BEFORE_POSIX +
    `${withinQuotes(posix)}'`;
}

/** Each shell's part of such a command. Undefined for any other command. */
export function partsOf(command: string): { cmd: string; powerShell: string; posix: string } | undefined {
  const [cmdEnd, powerShellEnd] = [command.indexOf(BEFORE_POWERSHELL), command.indexOf(BEFORE_POSIX)];
  if (!command.startsWith(BEFORE_CMD) || cmdEnd < 0 || powerShellEnd < cmdEnd) return undefined;
  const quoted = command.slice(powerShellEnd + BEFORE_POSIX.length);
  const posix = quoted.slice(0, -1).replace(/'"(['‘’‚‛])"'/g, "$1");
  if (quoted !== `${withinQuotes(posix)}'`) return undefined;
  return {
    cmd: command.slice(BEFORE_CMD.length, cmdEnd),
    powerShell: command.slice(cmdEnd + BEFORE_POWERSHELL.length, powerShellEnd),
    posix,
  };
}
