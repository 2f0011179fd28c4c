// Reads the text that a sed script puts into a file, and the text that it takes out.
import { type ChangedLines, difference, linesOf } from "./change.ts";

const ADDRESS = String.raw`(?:[+~]?\d+(?:~\d+)?|\$|/(?:\\.|[^\\/\n])*/I?)`;
const SELECTION = String.raw`[\s;{}]*(?:${ADDRESS}(?:, *${ADDRESS})?[ !]*(?:\{\s*)?)?`;
/** Text up to the delimiter that follows the `s`. */
const DELIMITED = String.raw`(?:\\[^]|(?!\k<delimiter>)[^\\])*`;
const COMMANDS = [
  String
    .raw`s(?<delimiter>[^\\\n])(?<pattern>${DELIMITED})\k<delimiter>(?<replacement>${DELIMITED})\k<delimiter>[gpiImM\d]*`,
  String.raw`(?<inserts>[aic]) *(?:\\\n?)?(?<text>(?:\\[^]|[^\\\n])*)`,
  "d",
];
const COMMAND = new RegExp(`${SELECTION}(?:${COMMANDS.join("|")})`, "gy");
const ESCAPES: Record<string, string> = { n: "\n", t: "\t" };

/** Knows `s`, `a`, `i`, `c` and `d`. The lines of a script with any other command are not known. */
export function linesOfSedScript(script: string): ChangedLines {
  const matches = [...script.matchAll(COMMAND)];
  const rest = script.slice(matches.reduce((length, [text]) => length + text.length, 0));
  if (matches.length === 0 || /[^\s;}]/.test(rest)) return {};
  const commands = matches.map(({ groups = {} }) => groups);
  const after = commands.flatMap(({ replacement, text }) => linesOf(unescaped(replacement ?? text ?? "")));
  const before = commands.map(({ pattern, inserts }) => inserts && inserts !== "c" ? [] : plainLinesOf(pattern));
  const { added, removed } = difference(before.flatMap((lines) => lines ?? []), after);
  return { added, ...!before.includes(undefined) && { removed }, isPartial: true };
}

/** What a pattern matches, if it is plain text. */
function plainLinesOf(pattern: string | undefined): string[] | undefined {
  const isPlain = pattern && !/[\\.*+?^$|[({]/.test(pattern.replace(/\\[./*$[\]]/g, ""));
  return isPlain ? linesOf(unescaped(pattern)) : undefined;
}

/** A reference to a group, such as `\1`, stays as it is. */
function unescaped(text: string): string {
  return text.replace(/\\(\D)/g, (_, character) => ESCAPES[character] ?? character);
}
