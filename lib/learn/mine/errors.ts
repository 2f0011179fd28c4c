// Reads a failure's output: which line is the error, and whether the tool is at fault at all.
import { stripVTControlCharacters } from "node:util";
import { listed } from "../../shell/program.ts";
import { scrub } from "../../sys/secrets/mod.ts";
import type { Step } from "./step.ts";

export const COMPLAINT =
  /\b(?:\w*error|fatal|panic|\w*exception|denied|refused|cannot|can't|could not|unable|invalid|unknown|unrecognized|not found|no such|failed|is not)\b/i;
const PREAMBLE = /^(?:Traceback \(most recent|warning\b|npm warn|hint:|at\s|File ")/i;
/** These exit 1 to answer "no". */
const ANSWERS_BY_STATUS = "grep egrep fgrep rg diff cmp test [ [[ which pgrep command false";
const CONTROL = /[^\P{Cc}\n\t]/u;
const EDGE = 2000;
/** How much of each end of an output is kept to be shown. */
export const SHOWN_EDGE = 700;
const MAX_ERROR = 300;

/** The start and the end of an output. */
export function excerpt(output: string, edge = EDGE): string {
  const text = output.length > edge * 2 ? `${output.slice(0, edge)}\n[…]\n${output.slice(-edge)}` : output;
  return (CONTROL.test(text) ? withoutControls(text) : text).trim();
}

function withoutControls(text: string): string {
  return stripVTControlCharacters(text).replace(/\r\n?/g, "\n").split(CONTROL).join("");
}

/** An excerpt to show or commit. A wider one is scrubbed first, since a cut can take away the shape of a secret. */
export function cleanExcerpt(text: string, edge: number): string {
  return excerpt(scrub(excerpt(text, edge + 8000)), edge);
}

export function errorLine({ result, reading, timedOut }: Step): string {
  if (timedOut) return "It ran out of time";
  const lines = excerpt(result.output).split("\n").map((line) => line.trim()).filter((line) =>
    /\w/.test(line) && !PREAMBLE.test(line)
  );
  const line = (result.outcome === "failed" ? undefined : reading.complaint) ??
    lines.find((line) => COMPLAINT.test(line)) ?? lines[0];
  if (line) return line.length > MAX_ERROR ? scrub(line).slice(0, MAX_ERROR) : line;
  return result.exitCode ? `Exit code ${result.exitCode}, with no output` : "It failed with no output";
}

/** The error without the names and numbers that differ from one time to the next. */
export function signatureOf(error: string): string {
  return error.toLowerCase()
    .replace(
      /(?<!\w)(["'`‘“])(?!-)[^"'`’”]*["'`’”]|[^\s"']*[\\/][^\s"']*|[\w-]+\.\w{1,5}\b|\b[\da-f-]{7,}\b|\d+/g,
      "_",
    );
}

/** Whether a test runner, a compiler or a linter found fault with the code that it was given. */
export function isVerdictOnCode({ reading, commands, timedOut }: Step): boolean {
  return commands.length > 0 && !timedOut && reading.blames.length === 0 &&
    reading.says("tests failed", "test run failed", "check failed");
}

export function isPlainNo({ result, commands, tool }: Step): boolean {
  return result.exitCode === 1 &&
    (listed(ANSWERS_BY_STATUS, tool) ||
      result.output.trim() === "" && listed(ANSWERS_BY_STATUS, commands.at(-1)?.program.toLowerCase() ?? ""));
}
