import assert from "node:assert/strict";
import { execute } from "../../lib/trial/exec/execute.ts";
import { schedule } from "../../lib/trial/exec/schedule.ts";
import { withTrialLock } from "../../lib/trial/lease.ts";
import { wholeProgress } from "../../lib/trial/progress.ts";
import { beginAttempt, endAttempt } from "../../lib/trial/record.ts";
import { skipped } from "../../lib/trial/schema.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { plannedSuite, recordRuns, trialIn } from "../trial/support.ts";
import { type Figure, interleaved, median, ratio } from "./measure.ts";

const ROUNDS = 5;
const ATTEMPTS_IN_A_ROUND = 20;

/** A suite that has so many attempts on record, and more stages to run. */
function trialWith(attempts: number): Sandbox {
  const box = plannedSuite({ repeat: (attempts + ROUNDS * ATTEMPTS_IN_A_ROUND) / 2, tasks: [{ id: "x", task: "x" }] });
  recordRuns(box, ({ round }) => round <= attempts / 2 && { passed: true });
  return box;
}

/** Milliseconds from each result to the next. With an agent that does nothing, that is all of cocktail's own work. */
async function timeAttempts(box: Sandbox): Promise<number[]> {
  const planned = await schedule(trialIn(box), {
    adapter: "command",
    command: ":",
    extra: [],
    caps: {},
    scratch: box.root,
  });
  const ends: number[] = [];
  const { results } = await execute({ ...planned, jobs: planned.jobs.slice(0, ATTEMPTS_IN_A_ROUND) }, {
    signal: new AbortController().signal,
    whyDown: () => Promise.resolve(undefined),
    onResult: () => ends.push(performance.now()),
  });
  assert.equal(results.filter(({ outcome }) => outcome === "succeeded").length, ATTEMPTS_IN_A_ROUND);
  return ends.slice(1).map((end, index) => end - ends[index]);
}

/** Gives a function that records one attempt, at the next stage each time, and runs nothing. */
function recorderFor(box: Sandbox) {
  const trial = trialIn(box);
  const progress = wholeProgress(trial);
  const open = trial.plan.stages.filter((stage) => !progress.hasVerdict(stage));
  return () =>
    withTrialLock(trial, () => {
      const stage = open.pop()!;
      endAttempt(
        trial,
        progress,
        beginAttempt(trial, progress, { stage, arm: stage.arm, holder: undefined }),
        skipped("-"),
      );
    });
}

export default async function (): Promise<Figure[]> {
  using small = trialWith(400);
  using large = trialWith(4000);
  const original = Deno.env.get("XDG_STATE_HOME") ?? "";
  Deno.env.set("XDG_STATE_HOME", large.home);
  try {
    const ms = await interleaved({ few: recorderFor(small), many: recorderFor(large) }, { rounds: 40 });
    const [few, many]: number[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      few.push(...await timeAttempts(small));
      many.push(...await timeAttempts(large));
    }
    return [
      { name: "recording an attempt: at 4,000 / at 400", ...ratio(ms.many, ms.few), atMost: 1.2 },
      { name: "a whole attempt in exec: at 4,000 / at 400", ...ratio(median(many), median(few)), atMost: 1.3 },
    ];
  } finally {
    Deno.env.set("XDG_STATE_HOME", original);
  }
}
