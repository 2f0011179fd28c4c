// `scorecard --min-success`: a minimum rate of success, so that CI can fail on a regression.
import { usageError } from "../../sys/errors.ts";
import { didYouMean } from "../../sys/nearest.ts";
import type { Scorecard } from "./scorecard.ts";
import type { Tally } from "./statistics.ts";
import { fraction } from "./wording.ts";

export interface ThresholdResult extends Tally {
  arm: string;
  /** Null for all the arm's tasks together. */
  task: string | null;
  least: number;
  met: boolean;
  message: string;
}

const FORMS = "Write a rate such as 0.8 or 80%, after ARM= or ARM:TASK= to narrow it";

/** Each of `given` is `RATE`, for every arm of the trials, `ARM=RATE` or `ARM:TASK=RATE`. */
export function checkThresholds(card: Scorecard, given: readonly string[]): ThresholdResult[] {
  const arms = [...new Set([...card.trials.flatMap(({ arms }) => arms), ...card.arms.map(({ id }) => id)])];
  return given.flatMap((text) => {
    const [, scope, number, sign] = /^(?:(.+)=)?(\d*\.?\d+)(%?)$/.exec(text.trim()) ?? [];
    const least = Number(number) / (sign ? 100 : 1);
    if (!(least <= 1)) throw usageError(`--min-success cannot read "${text}"`, FORMS);
    // If there is no trial at all, the threshold must fail. Otherwise CI would pass with nothing measured.
    if (scope === undefined) return (arms.length ? arms : ["Every arm"]).map((arm) => resultOf(card, arm, null, least));
    const arm = arms.includes(scope) ? scope : arms.find((id) => scope.startsWith(`${id}:`));
    if (arm !== undefined) return resultOf(card, arm, arm === scope ? null : scope.slice(arm.length + 1), least);
    throw usageError(`No trial has the arm in "${text}"`, didYouMean(scope.replace(/:.*/, ""), arms) ?? FORMS);
  });
}

function resultOf(card: Scorecard, arm: string, task: string | null, least: number): ThresholdResult {
  const among = task === null ? card.arms : card.tasks.find(({ id }) => id === task)?.arms;
  const { runs = 0, successes = 0 } = among?.find(({ id }) => id === arm) ?? {};
  const met = runs > 0 && successes / runs >= least - Number.EPSILON;
  const [where, bar] = [task === null ? "" : ` on ${task}`, `${Number((least * 100).toFixed(2))}%`];
  const message = runs === 0
    ? `${arm} has no verified run${where}, and ${bar} must pass`
    : `${arm} passed ${fraction({ runs, successes })}${where}, which ${met ? "meets" : "is under"} ${bar}`;
  return { arm, task, least, runs, successes, met, message };
}
