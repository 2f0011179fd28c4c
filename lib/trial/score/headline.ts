// The scorecard in a few sentences: where the arms differ, and where they do not.
import { plural } from "../../sys/text.ts";
import { type Comparison, lead, type Saving } from "./compare.ts";
import type { Measure } from "./figures.ts";
import { sum, type Tally } from "./statistics.ts";
import { fraction, inWords, percent } from "./wording.ts";

/** How the arms' success rates compare on one task. `unclear`: they differ, but chance could explain that. */
export type Standing = "differ" | "unclear" | "tie" | "not_compared";

interface Contest {
  id: string;
  standing: Standing;
  arms: readonly (Tally & { id: string })[];
  comparisons: readonly Comparison[];
}

interface Scores {
  /** The arms that have verified runs. */
  tested: readonly string[];
  winner: string | null;
  comparisons: readonly Comparison[];
  tasks: readonly Contest[];
}

export function standingOf(comparisons: readonly Comparison[]): Standing {
  if (comparisons.length === 0) return "not_compared";
  if (comparisons.some(({ leader }) => leader)) return "differ";
  return comparisons.every(({ arms }) => lead(...arms) === 0) ? "tie" : "unclear";
}

export function headlineOf(scores: Scores): { opening: string; findings: string[] } {
  const compared = scores.tasks.filter(({ standing }) => standing !== "not_compared");
  // Tasks on which the same arms ranked the same way share a sentence.
  const alike = [...Map.groupBy(compared, patternOf).values()];
  const inOrder = (["tie", "differ", "unclear"] as const)
    .flatMap((standing) => alike.filter(([task]) => task?.standing === standing));
  const findings = [
    ...inOrder.flatMap((tasks) => [successSentence(tasks), ...savingSentences(tasks)]),
    ...scores.comparisons.flatMap((comparison) => pooledSentences(comparison, compared)),
  ];
  return { opening: openingOf(scores, compared), findings };
}

function openingOf({ tested, winner, comparisons }: Scores, compared: readonly Contest[]): string {
  if (winner) return `${winner} wins: it beat every other tested arm on the tasks that they share.`;
  if (tested.length === 0) return "The arms are untested: no run has been verified.";
  const why = tested.length === 1
    ? `only ${tested[0]} has verified runs`
    : comparisons.length === 0
    ? "the tested arms share no task"
    : comparisons.some(({ winner }) => winner)
    ? "no arm beat all the others"
    : comparisons.some(({ leader }) => leader) || compared.some(({ standing }) => standing === "differ")
    ? "it depends on the task"
    : compared.every(({ standing }) => standing === "tie")
    ? "the arms passed equally often"
    : "chance could explain the results so far";
  return `There is no clear winner: ${why}.`;
}

const testedOn = ({ arms }: Contest) => arms.filter(({ runs }) => runs > 0);

/**
 * A key that is equal for tasks that one sentence can describe: the standing, each arm's rank, and whether every run
 * failed.
 */
function patternOf(task: Contest): string {
  const arms = testedOn(task);
  const ranks = arms.map((arm) => [arm.id, arms.filter((other) => lead(other, arm) > 0).length]);
  return JSON.stringify([task.standing, ranks, arms.every(({ successes }) => successes === 0)]);
}

function successSentence(tasks: readonly Contest[]): string {
  const totals = [...Map.groupBy(tasks.flatMap(testedOn), ({ id }) => id)].map(([id, own]) => ({
    id,
    runs: sum(own.map(({ runs }) => runs)),
    successes: sum(own.map(({ successes }) => successes)),
  }));
  const where = taskNames(tasks);
  const scores = totals.toSorted((a, b) => lead(b, a))
    .map((arm, place) => `${arm.id} ${place ? "" : "passed "}${fraction(arm)}`);
  if (tasks[0]?.standing === "differ") return `On ${where} they differ: ${inWords(scores)}.`;
  if (tasks[0]?.standing === "unclear") {
    return `On ${where}, ${inWords(scores)}, which could be chance${tasks.length > 1 ? " on any one task" : ""}.`;
  }
  const [common, ...others] = new Set(totals.map(fraction));
  const alike = totals.every(({ successes }) => successes === 0) ? "fail alike" : "tie";
  return `On ${where}, ${inWords(totals.map(({ id }) => id))} ${alike}: ${
    others.length ? inWords(scores) : `each passed ${common}`
  }.`;
}

/**
 * The sentences on what an arm saved on these tasks. They come right after the sentence on success, and may say
 * "There".
 */
function savingSentences(tasks: readonly Contest[]): string[] {
  const savings = tasks.flatMap((task) => {
    const rivals = testedOn(task).filter(({ successes }) => successes > 0).length - 1;
    const all = task.comparisons.flatMap(({ savings }) => savings);
    // Only an arm that needed less than every rival is named, with its lead over the nearest.
    return [...Map.groupBy(all, ({ arm, measure }) => `${measure} ${arm}`).values()]
      .filter((own) => own.length === rivals)
      .map((own) => ({ task, ...own.reduce((least, saving) => saving.share < least.share ? saving : least) }));
  });
  const byMeasure = [...Map.groupBy(savings, ({ arm, measure }) => `${measure} ${arm}`).values()];
  const placeOf = (own: typeof savings) =>
    own.length === tasks.length ? "There" : `On ${taskNames(own.map(({ task }) => task))}`;
  return [...Map.groupBy(byMeasure, (own) => `${placeOf(own)}, ${own[0]?.arm}`)]
    .map(([subject, measures]) => `${subject} ${inWords(measures.map(describeSavings))}.`);
}

/** What shows only when the tasks are taken together, as with many tasks that each ran once. */
function pooledSentences({ arms, shared_tasks, leader, savings }: Comparison, tasks: readonly Contest[]): string[] {
  const ids = arms.map(({ id }) => id);
  const single = tasks.flatMap(({ comparisons }) => comparisons)
    .filter((comparison) => comparison.arms.every(({ id }) => ids.includes(id)));
  const together = `Over ${plural(shared_tasks, "task")} together`;
  const [ahead, behind] = arms[0].id === leader ? arms : [arms[1], arms[0]];
  const told = new Set(single.flatMap(({ savings }) => savings).map(({ measure }) => measure));
  const untold = Map.groupBy(
    savings.filter(({ measure }) => !told.has(measure)),
    ({ arm, tasks }) =>
      `${tasks === shared_tasks ? together : `Over the ${plural(tasks, "task")} that both passed`}, ${arm}`,
  );
  return shared_tasks < 2 ? [] : [
    ...leader && !single.some((comparison) => comparison.leader)
      ? [`${together}, ${leader} passed more often than ${behind.id}: ${fraction(ahead)} against ${fraction(behind)}.`]
      : [],
    ...[...untold].map(([subject, own]) =>
      `${subject} ${inWords(own.map((saving) => describeSavings([saving])))} than ${own[0]?.than}.`
    ),
  ];
}

const SAVED: Record<Measure, (share: string) => string> = {
  tokens: (share) => `used ${share} fewer tokens`,
  cost_usd: (share) => `cost ${share} less`,
  ms: (share) => `took ${share} less time`,
  calls: (share) => `made ${share} fewer calls`,
};

/** One or more savings of the same measure, as "used 20-27% fewer tokens". */
export function describeSavings(savings: readonly Saving[]): string {
  const shares = savings.map(({ share }) => share);
  const [least, most] = [percent(Math.min(...shares)), percent(Math.max(...shares))];
  return SAVED[savings[0]?.measure ?? "ms"](least === most ? most : `${least.slice(0, -1)}-${most}`);
}

const MAX_TASKS_NAMED = 5;

function taskNames(tasks: readonly Contest[]): string {
  const names = tasks.map(({ id }) => id);
  const kept = names.length > MAX_TASKS_NAMED ? MAX_TASKS_NAMED - 1 : names.length;
  return inWords([...names.slice(0, kept), ...kept < names.length ? [`${names.length - kept} more tasks`] : []]);
}
