/** One measured figure. It meets its target when it is within `atMost` and `atLeast`. */
export interface Figure {
  name: string;
  value: number;
  /** Default "x", a ratio. */
  unit?: string;
  atMost?: number;
  atLeast?: number;
  /** The raw numbers behind it. */
  detail: string;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * Median milliseconds of each contender. They take turns, so that a busy moment costs them all alike. `between` runs
 * before each, untimed.
 */
export async function interleaved<Name extends string>(
  contenders: Record<Name, () => unknown>,
  { rounds, warmUp = 3, between }: { rounds: number; warmUp?: number; between?: () => Promise<unknown> },
): Promise<Record<Name, number>> {
  const entries = Object.entries(contenders) as [Name, () => unknown][];
  const times = entries.map((): number[] => []);
  for (let round = -warmUp; round < rounds; round++) {
    for (const [index, [, contender]] of entries.entries()) {
      if (between) await between();
      const began = performance.now();
      await contender();
      if (round >= 0) times[index].push(performance.now() - began);
    }
  }
  return Object.fromEntries(entries.map(([name], index) => [name, median(times[index])])) as Record<Name, number>;
}

export function ratio(a: number, b: number, unit = "ms"): Pick<Figure, "value" | "detail"> {
  return { value: a / b, detail: `${Number(a.toPrecision(3))} ${unit} / ${Number(b.toPrecision(3))} ${unit}` };
}
