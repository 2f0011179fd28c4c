// Confidence intervals and exact tests that hold for the small numbers of runs in a trial.

export interface Tally {
  runs: number;
  successes: number;
}

const Z_95 = 1.959964;
/** What a 95% interval leaves out on each side. */
const TAIL = 0.025;

/** Wilson's 95% interval for the success rate, which holds up at small counts and at 0% or 100%. */
export function interval({ runs, successes }: Tally): [number, number] | null {
  if (runs === 0) return null;
  const centre = successes + Z_95 ** 2 / 2;
  const spread = Z_95 * Math.sqrt(successes * (runs - successes) / runs + Z_95 ** 2 / 4);
  const bound = (value: number) => Math.round(Math.abs(value) / (runs + Z_95 ** 2) * 1e4) / 1e4;
  return [bound(centre - spread), bound(centre + spread)];
}

export function median(values: readonly number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}

/**
 * A 95% interval for the median that assumes nothing of the values' shape: it runs from one of them to another. Below
 * six values none reaches 95%, and this gives the least and the greatest.
 */
export function medianInterval(values: readonly number[]): [number, number] | null {
  const sorted = values.toSorted((a, b) => a - b);
  const count = sorted.length;
  // The median lies below the value at `cut` only if at most `cut` values fell below the median.
  let cut = -1;
  const chanceOf = (below: number) => Math.exp(logChoose(count, below) - count * Math.LN2);
  for (let tail = chanceOf(0); tail <= TAIL; tail += chanceOf(cut + 1)) cut++;
  const [low, high] = [sorted[Math.max(cut, 0)], sorted[count - 1 - Math.max(cut, 0)]];
  return low === undefined || high === undefined ? null : [low, high];
}

/** Mood's median test, exact and stratified: `exactTest` on how many of each side's values are in the lower half. */
export function medianTest(tasks: readonly (readonly [number[], number[]])[]): { p: number; firstIsLower: boolean } {
  const { p, firstLeads } = exactTest(tasks.map(([first, second]) => {
    const all = [...first, ...second];
    const middle = median(all) ?? 0;
    const countOf = (test: (value: number) => boolean) => all.filter(test).length;
    // Values at the median go to whichever half has fewer.
    const tiesAreLow = countOf((value) => value < middle) < countOf((value) => value > middle);
    const isLow = (value: number) => value < middle || (tiesAreLow && value === middle);
    const tallyOf = (values: number[]) => ({ runs: values.length, successes: values.filter(isLow).length });
    return [tallyOf(first), tallyOf(second)];
  }));
  return { p, firstIsLower: firstLeads };
}

/**
 * Fisher's exact test, stratified: how likely so lopsided a split of each task's successes is if two arms are alike.
 * Tasks stay apart, so that an arm gains nothing from having run the easy one more often.
 */
export function exactTest(tasks: readonly (readonly [Tally, Tally])[]): { p: number; firstLeads: boolean } {
  let chances = [1];
  let observed = 0;
  for (const [first, second] of tasks) {
    const total = first.successes + second.successes;
    const ways = logChoose(first.runs + second.runs, total);
    const next = new Array<number>(chances.length + first.runs).fill(0);
    for (let won = Math.max(0, total - second.runs); won <= Math.min(first.runs, total); won++) {
      const chance = Math.exp(logChoose(first.runs, won) + logChoose(second.runs, total - won) - ways);
      chances.forEach((before, sum) => next[sum + won] = (next[sum + won] ?? 0) + before * chance);
    }
    chances = next;
    observed += first.successes;
  }
  const [atMost, atLeast] = [sum(chances.slice(0, observed + 1)), sum(chances.slice(observed))];
  return { p: Math.min(1, 2 * Math.min(atMost, atLeast)), firstLeads: atLeast < atMost };
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

const logFactorials = [0];

function logFactorial(n: number): number {
  for (let next = logFactorials.length; next <= n; next++) {
    logFactorials.push((logFactorials[next - 1] ?? 0) + Math.log(next));
  }
  return logFactorials[n] ?? 0;
}

function logChoose(n: number, k: number): number {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}
