import { distance } from "fastest-levenshtein";

/** The three known names most like `typed`, however far off. Names that contain it, or that it contains, come first. */
export function nearestFew(typed: string, known: readonly string[]): string[] {
  const apart = (name: string) => {
    const [a, b] = [typed.toLowerCase(), name.toLowerCase()];
    return distance(a, b) / Math.max(a.length, b.length) - Number(a.includes(b) || b.includes(a));
  };
  return known.toSorted((a, b) => apart(a) - apart(b)).slice(0, 3);
}

/** The known name that `typed` is most likely a misspelling of, if any is close. */
export function nearest(typed: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const name of known) {
    const apart = distance(typed.toLowerCase(), name.toLowerCase());
    if (apart < bestDistance) [best, bestDistance] = [name, apart];
  }
  return best;
}

/** A hint that offers the nearest known name, if any is close. */
export function didYouMean(typed: string, known: Iterable<string>): string | undefined {
  const meant = nearest(typed, known);
  return meant && `Did you mean "${meant}"?`;
}

/** The same as the end of a sentence, or nothing. */
export function didYouMeanClause(typed: string, known: Iterable<string>): string {
  const meant = nearest(typed, known);
  return meant ? `; did you mean "${meant}"?` : "";
}
