// Where arms differ by more than chance. Only verified runs of a task that both ran can set two arms apart.
import { hasPassed, type Measure, MEASURES, tally, valuesOf } from "./figures.ts";
import type { Result } from "./results.ts";
import { exactTest, median, medianTest, sum, type Tally } from "./statistics.ts";

/** One task's verified runs, by arm. */
export type Runs = ReadonlyMap<string, readonly Result[]>;

/** One arm needed clearly less of something than another, in the runs that passed. */
export interface Saving {
  arm: string;
  than: string;
  measure: Measure;
  /** 0.27 is 27% less. */
  share: number;
  /** How many tasks it rests on: those that both arms have passed. */
  tasks: number;
  p: number;
}

export interface Comparison {
  /** Their verified runs on the tasks that they share. */
  arms: [Tally & { id: string }, Tally & { id: string }];
  shared_tasks: number;
  p: number;
  /** The arm that passed more often, by more than chance. */
  leader: string | null;
  /** The leader, if it is also ahead on every one of the tasks. */
  winner: string | null;
  savings: Saving[];
}

const ALPHA = 0.05;
/** A smaller saving may be real, but would not decide between two arms. */
const LEAST_SAVING = 0.05;

interface Match {
  first: string;
  second: string;
  tasks: readonly Runs[];
}

/** Each pair of arms, over all the tasks that they share. */
export function compareOverall(arms: readonly string[], tasks: readonly Runs[]): Comparison[] {
  const matches = matchesOf(arms, tasks);
  return matches.map((match) => compare(match, ALPHA / matches.length, ALPHA / matches.length));
}

/**
 * For each task, compares each pair of its arms. Among many tests some would pass by luck, so the significance level is
 * divided by their number (Bonferroni). A pair whose runs all passed, or all failed, is not counted among the tests of
 * success.
 */
export function compareByTask(arms: readonly string[], tasks: readonly Runs[]): Comparison[][] {
  const matches = tasks.map((task) => matchesOf(arms, [task]));
  const contested = matches.flat().filter(({ first, second, tasks }) =>
    new Set([...runsOf(first, tasks), ...runsOf(second, tasks)].map(hasPassed)).size > 1
  );
  const [forSuccess, forSavings] = [ALPHA / Math.max(1, contested.length), ALPHA / matches.flat().length];
  return matches.map((own) => own.map((match) => compare(match, forSuccess, forSavings)));
}

function matchesOf(arms: readonly string[], tasks: readonly Runs[]): Match[] {
  return arms.flatMap((first, index) =>
    arms.slice(index + 1).map((second) => ({
      first,
      second,
      tasks: tasks.filter((task) => task.has(first) && task.has(second)),
    }))
  ).filter(({ tasks }) => tasks.length > 0);
}

const runsOf = (arm: string, tasks: readonly Runs[]) => tasks.flatMap((task) => task.get(arm) ?? []);

/** Positive if the first passed more often than the second. */
export const lead = (first: Tally, second: Tally) => first.successes * second.runs - second.successes * first.runs;

function compare(match: Match, successAlpha: number, savingsAlpha: number): Comparison {
  const { first, second, tasks } = match;
  const tallies = tasks.map((task) => [tally(runsOf(first, [task])), tally(runsOf(second, [task]))] as const);
  const { p, firstLeads } = exactTest(tallies);
  const leader = p < successAlpha ? (firstLeads ? first : second) : null;
  const isAheadOnAll = tallies.every(([one, other]) => firstLeads ? lead(one, other) > 0 : lead(other, one) > 0);
  return {
    arms: [{ id: first, ...tally(runsOf(first, tasks)) }, { id: second, ...tally(runsOf(second, tasks)) }],
    shared_tasks: tasks.length,
    p,
    leader,
    winner: isAheadOnAll ? leader : null,
    savings: MEASURES.flatMap((measure) => savingIn(match, measure) ?? [])
      .filter(({ p, share }) => p < savingsAlpha && share >= LEAST_SAVING),
  };
}

/** Only runs that passed are compared. Otherwise an arm that gave up early would look cheap. */
function savingIn({ first, second, tasks }: Match, measure: Measure): Saving | undefined {
  const spent = (arm: string, task: Runs) => valuesOf(runsOf(arm, [task]).filter(hasPassed), measure);
  const sides = tasks.map((task) => [spent(first, task), spent(second, task)] as const)
    .filter((pair) => pair.every(({ length }) => length > 0));
  if (sides.length === 0) return undefined;
  const { p, firstIsLower } = medianTest(sides);
  const typical = (side: 0 | 1) => sum(sides.map((pair) => median(pair[side]) ?? 0));
  const [arm, than] = firstIsLower ? [first, second] : [second, first];
  return {
    arm,
    than,
    measure,
    share: 1 - (firstIsLower ? typical(0) / typical(1) : typical(1) / typical(0)),
    tasks: sides.length,
    p,
  };
}
