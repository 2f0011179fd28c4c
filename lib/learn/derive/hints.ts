// Finds the words, flags and numbers that a person's note mentions. They never add a condition, and only help to choose
// among the conditions that fit the calls.
import { wordsOfName } from "../../lessons/names.ts";
import { withoutDashes } from "../../shell/typed.ts";
import { DOUBT } from "./weights.ts";

const FLAG = String.raw`(?<![\w-])--?[A-Za-z][\w-]*`;
const ALTERNATIVES = new RegExp(
  String.raw`${FLAG}(?:[\s\x60'"]*(?:[/,(|]|\bor\b|\bnor\b|\baka\b)(?:[\s\x60'"(]|or\b)*${FLAG})+`,
  "g",
);
const MAX_NOTE = 4000;

/** A doubt runs from 0, for something that the note names outright, to 1, for something that it does not mention. */
export class Hints {
  readonly numbers: number[];
  /** What it spells out with punctuation, such as `.min.js`, `:latest` or `api.example.com`. */
  readonly literals: string[];
  readonly #text: string;
  readonly #words: string[];
  readonly #flags: string[];
  readonly #alternatives: string[][];

  constructor(note: string) {
    const text = note.slice(0, MAX_NOTE);
    const flagsIn = (text: string) => [...text.match(new RegExp(FLAG, "g")) ?? []];
    this.#text = text.toLowerCase();
    this.numbers = (text.match(/\b\d+(?:,\d{3})*\b/g) ?? []).map((digits) => Number(digits.replaceAll(",", "")));
    this.literals = text.match(/[.:@/]?\w[\w-]*(?:[.:@/][\w-]+)+|(?<!\w)[.:@/]\w[\w-]*/g) ?? [];
    this.#words = wordsOfName(text);
    this.#flags = flagsIn(text);
    this.#alternatives = (text.match(ALTERNATIVES) ?? []).map(flagsIn);
  }

  says(phrase: string): boolean {
    const pattern = RegExp.escape(phrase.slice(0, 200).toLowerCase()).replaceAll("\\x20", "[\\s=:\x60\"']+");
    return phrase !== "" && new RegExp(`(?<![\\w-])${pattern}(?![\\w-])`).test(this.#text);
  }

  doubtOfWord(word: string): number {
    if (this.says(word)) return DOUBT.none;
    const parts = wordsOfName(word);
    const isNamed = (part: string) =>
      this.#words.some((other) =>
        other === part || part.length > 3 && other.startsWith(part.replace(/(?<=.{4})(?:e|s)$/, ""))
      );
    return parts.length && word.length > 1 && parts.every(isNamed) ? DOUBT.related : DOUBT.unnamed;
  }

  doubtOfFlag(flag: string): number {
    if (this.#flags.includes(flag)) return DOUBT.none;
    if (flag.length > 2) return Math.max(DOUBT.related, this.doubtOfWord(withoutDashes(flag)));
    return this.#flags.some((other) => /^-\w{2,5}$/.test(other) && other.includes(flag.charAt(1)))
      ? DOUBT.moderate
      : DOUBT.unnamed;
  }

  /** These flags, and those that the note gives as other ways to write them, as in "-f (or --follow)". */
  withAlternatives(flags: readonly string[]): string[] {
    const listed = this.#alternatives.filter((group) => group.some((flag) => flags.includes(flag))).flat();
    return [...new Set([...flags, ...listed])];
  }

  areOneFlag(a: string, b: string): boolean {
    const [short = "", long = ""] = [a, b].sort((x, y) => x.length - y.length);
    return this.withAlternatives([a]).includes(b) ||
      (short.length === 2 ? long.startsWith(`-${short.toLowerCase()}`) : long.startsWith(short));
  }
}
