// The one quick way to pass over what cannot match: a rule or a regex has needles, and a text that lacks them is not
// searched further. Needles come from a condition's entry, or from the regex itself, and never change a verdict.

/** Lists of words, `folded`. A text must hold one word of each list. */
export type Needles = string[][];

/** @param haystack A text that is `folded`. */
export function hasNeedles(haystack: string, needles: Needles): boolean {
  const isThere = (word: string) => haystack.includes(word);
  for (const words of needles) if (!words.some(isThere)) return false;
  return true;
}
