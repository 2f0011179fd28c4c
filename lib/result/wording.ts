// A wording is one way in which a tool reports how it did. Wordings are data: presets/errors.json has the built-in ones,
// and a rule file adds its own under "errors". This file finds them in an output.
import { fromPython } from "../compat/python-regex.ts";
import { folded } from "../event/names.ts";
import { hasNeedles, type Needles } from "../event/needles.ts";
import { NeedleIndex } from "./needle-index.ts";
import { composed } from "../sys/text.ts";
import { once } from "../sys/values.ts";

/**
 * What a rejected word was to the call.
 * - `program`, `script`, `subcommand`: what the command tried to start.
 * - `flag`; `field`, which is a flag's value or one item of it; `operand`, which was one too many.
 * - `skill`, `agent`, `tool`, `argument`: the same for a call that is no shell command.
 */
export const BLAME_KINDS = [
  "program",
  "script",
  "subcommand",
  "flag",
  "field",
  "operand",
  "skill",
  "agent",
  "tool",
  "argument",
] as const;

export type BlameKind = typeof BLAME_KINDS[number];

/** What a line says when it rejects no word. The schema in rules/wordings.ts explains each. */
export const MEANINGS = [
  "tests failed",
  "test run failed",
  "check failed",
  "task failed",
  "tests passed",
  "check passed",
  "error",
  "shell error",
  "error answer",
  "outage",
  "signed out",
  "misleading",
] as const;

export type Meaning = typeof MEANINGS[number];

/** It has either `blames` or `means`. */
export interface Wording {
  /** A regular expression for one line. Its group `word` is the rejected word, and its group `program` is who speaks. */
  matches: string;
  /** Worked out from `matches`, the rarest first. */
  needles: Needles;
  /** Where the wording leaves it open, the first of these that the word is in the call. */
  blames?: readonly BlameKind[];
  means?: Meaning;
  /** The programs that speak this way. */
  programs?: readonly string[];
  /** The rejected word, where the error does not repeat it. */
  word?: string;
  /** The rejected word stands alone on the line above. */
  wordAbove?: boolean;
  /** How many words after the program are its subcommand, where the error has no usage line to show it. */
  depth?: number;
  /** The error is about one package, and these files of it could define the word later. `*` stands for the word. */
  definedIn?: readonly string[];
  /** Of a rule file's wording: a search takes at most about `length ** exponent` steps. */
  exponent?: number;
  /** Of a rule file's wording: that file's position in `programSources`. */
  source?: number;
}

/**
 * Pieces that many wordings share, written `(?&NAME)`.
 * - `word`: the rejected word, with or without quotes.
 * - `error`, `shell`: what tools and shells put before a complaint. Neither takes a warning, or a line that is quoted
 *   after a file's name or a log's time.
 * - `task`: the label that a task runner may put before each line of a task.
 */
export const PIECES: Readonly<Record<string, string>> = {
  word: "[`'\"‘“]?(?<word>[^\\s`'\"’”,;()\\\\]+?)(?:\\\\?[`'\"’”,;]|[.:]?(?=\\s|$))",
  error: "^(?!.{0,30}\\bwarn(?:ing)?\\b[:\\] ])[\\s✗✘×✖❌│›!]*(?:\\[?(?:error|fatal|err!?)\\]?[:!]?\\s+|" +
    "(?<program>[\\w./-]+)(?: [\\w .-]{1,30})?:\\s+|[\\w-]+ (?:error|err!)\\s+|\\[?ERR_\\w+\\]?\\s+|\\([\\w.-]+\\) |" +
    '\\{\\s*"(?:error|message)":\\s*"){0,3}',
  shell:
    "^\\s*(?:(?:error|output|stderr):\\s+)??(?:[\\w./()-]+(?::\\d+)?: )??(?:(?:eval|exec|-c|(?:line )?\\d+): ){0,3}?",
  task: "(?:\\[[\\w:./ -]+\\] |[\\w@/.-]+[: ][a-z][\\w:-]*: )?\\s*",
};

const PIECE = new RegExp(`\\(\\?&(${Object.keys(PIECES).join("|")})\\)`, "g");
/** From Unicode's private area, so that no pattern has it by chance. */
const PLACEHOLDER = "\uE026";

/** The pattern with one character in place of each piece, which any reader of regular expressions can take. */
export const withoutPieces = (pattern: string) => pattern.replace(PIECE, PLACEHOLDER);

export function regexOf({ matches }: Pick<Wording, "matches">): RegExp {
  const names = matches.matchAll(PIECE);
  const { source, flags } = fromPython(withoutPieces(matches));
  return new RegExp(source.replaceAll(PLACEHOLDER, () => `(?:${PIECES[names.next().value?.[1] ?? ""]})`), flags);
}

/** A line of an output that has a wording. */
export interface Sign {
  wording: Wording;
  /** Its position in `Signs.lines`. */
  at: number;
  word: string | undefined;
  /** The program that the line names as its author. */
  speaker: string | undefined;
}

export interface Signs {
  /** The output's lines, if any of them has a wording. */
  lines(): string[];
  found: Sign[];
}

export const NO_SIGNS: Signs = { lines: () => [], found: [] };

/** A tool reports on itself at the start or the end of a long output. */
const READ_FROM_EACH_END = 16_000;
const MAX_LINE = 240;
/** The rule files' wordings stop being tried on an output once their worst cases add up to this, about half a second. */
const MAX_STEPS = 1e10;
// deno-lint-ignore no-control-regex -- colour codes start with the escape character
const MARKUP = /\x1b\[[\d;?]*[A-Za-z]|<\/?tool_use_error>/g;

const regexes = new WeakMap<Wording, RegExp>();
const indexes = new WeakMap<readonly Wording[], NeedleIndex<Wording>>();

export function signsIn(output: string, wordings: readonly Wording[]): Signs {
  const ends = output.length > 2 * READ_FROM_EACH_END
    ? `${output.slice(0, READ_FROM_EACH_END)}\n${output.slice(-READ_FROM_EACH_END)}`
    : output;
  // `includes` is much quicker than a regex at finding nothing.
  const plain = ends.includes("\x1b") || ends.includes("<") ? ends.replace(MARKUP, "") : ends;
  const text = plain.includes("\r") ? plain.replace(/\r\n?/g, "\n") : plain;
  if (!text) return NO_SIGNS;
  const index = indexes.getOrInsertComputed(wordings, () => new NeedleIndex(wordings));
  const lines = once(() => text.split("\n").map(tidied));
  const found: Sign[] = [];
  let steps = 0;
  for (let at = 0, start = 0, end; start <= text.length; at++, start = end + 1) {
    end = text.indexOf("\n", start);
    if (end < 0) end = text.length;
    const likely = end - start > MAX_LINE
      ? index.itemsIn(tidied(text.slice(start, end)))
      : index.itemsIn(text, start, end);
    if (likely.length === 0) continue;
    const line = tidied(text.slice(start, end));
    const haystack = folded(line);
    for (const wording of likely) {
      if (!hasNeedles(haystack, wording.needles)) continue;
      if (wording.exponent && (steps += line.length ** wording.exponent) > MAX_STEPS) continue;
      const match = regexes.getOrInsertComputed(wording, regexOf).exec(line);
      if (!match) continue;
      const word = wording.wordAbove ? lines()[at - 1] : wording.word ?? match.groups?.word;
      found.push({ wording, at, word, speaker: match.groups?.program });
    }
  }
  return found.length > 0 ? { lines, found } : NO_SIGNS;
}

/** No character of Latin-1 combines with another, and asking for the composed form is slow. */
const tidied = (line: string) => (/[\u0100-\uffff]/.test(line) ? composed(line) : line).slice(0, MAX_LINE).trimEnd();

export function meaning(...meanings: Meaning[]): (sign: Sign) => boolean {
  return ({ wording: { means } }) => means !== undefined && meanings.includes(means);
}
