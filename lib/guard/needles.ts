// Passes over the rules whose words a call lacks. With many rules this is most of the work.
import { folded } from "../event/names.ts";
import type { Facts } from "./facts.ts";
import type { Rule } from "./rule.ts";

type Outline = Pick<Rule, "needles">;

const PAIRS = 4096;
/** A longer text has most pairs anyway. */
const MAX_INDEXED = 6000;

const pairOf = (text: string, at: number) => (text.charCodeAt(at) & 63) << 6 | text.charCodeAt(at + 1) & 63;

/** The facts that cost nothing to know are searched like words of the call. */
export function wordsOfFacts({ harness = "", os = "", shell = "" }: Facts): string {
  return folded(`${harness} ${os} ${shell}`);
}

/** Which pairs of characters the text may have, as one bit for each. */
function pairsIn(text: string): number[] {
  const bits = new Array<number>(PAIRS / 32).fill(text.length > MAX_INDEXED ? -1 : 0);
  for (let at = 0; at < text.length && text.length <= MAX_INDEXED; at++) {
    const pair = pairOf(text, at);
    bits[pair >> 5] = (bits[pair >> 5] ?? 0) | 1 << pair;
  }
  return bits;
}

/** `PAIRS` itself stands for no pair, which every text has. */
const has = (bits: readonly number[], pair: number) => ((bits[pair >> 5] ?? -1) & 1 << pair) !== 0;

/** A word's first and last characters rule out nearly all words without a search. */
export function needleFilter(haystack: string, pairs = pairsIn(haystack)): (rule: Outline) => boolean {
  const present = (word: string) =>
    (word.length < 2 || has(pairs, pairOf(word, 0)) && has(pairs, pairOf(word, word.length - 2))) &&
    haystack.includes(word);
  const somePresent = (words: string[]) => words.some(present);
  return (rule) => rule.needles.every(somePresent);
}

/** For each rule, a pair that a call must have. A server keeps its rules, and need not visit each on every call. */
const requiredPairs = new WeakMap<readonly Outline[], number[]>();

export function rulesWithNeedlesIn<T extends Outline>(haystack: string, rules: readonly T[]): T[] {
  let required = requiredPairs.get(rules);
  if (!required) requiredPairs.set(rules, required = rules.map(requiredPair));
  const pairs = pairsIn(haystack);
  const hasNeedles = needleFilter(haystack, pairs);
  return rules.filter((rule, index) => has(pairs, required[index] ?? PAIRS) && hasNeedles(rule));
}

function requiredPair({ needles }: Outline): number {
  const word = needles[0]?.length === 1 && needles[0][0] || "";
  return word.length < 2 ? PAIRS : pairOf(word, word.length - 2);
}
