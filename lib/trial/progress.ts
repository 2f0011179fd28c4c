// How far a trial has come. It is derived from the plan and the attempts, and is stored nowhere.
import type { Circuit } from "../compat/trial-files.ts";
import type { CocktailError, Problem } from "../sys/errors.ts";
import { clip } from "../sys/text.ts";
import { readAttempts, readRunning } from "./attempts.ts";
import type { Plan, Stage } from "./plan/plan.ts";
import { refusal } from "./refusal.ts";
import {
  type Attempt,
  attemptId,
  type AttemptOutcome,
  type AttemptRecord,
  type Ending,
  type Running,
  timestamp,
} from "./schema.ts";
import type { Trial } from "./store.ts";

const FAILURES_TO_OPEN = 2;
/** After this long, an open circuit lets an attempt through to see whether the arm is back. */
const COOL_MS = 300_000;

/** The state of each stage and circuit. `add` updates it for one more attempt, without going over the earlier ones. */
export class Progress {
  /** The attempts that have files of their own, oldest first. */
  readonly records: AttemptRecord[] = [];
  /** Runs of a stage that another checkout had already settled. They count for nothing. */
  readonly duplicates: AttemptRecord[] = [];
  readonly running = new Map<string, Running>();
  /** By contender and capability. An open circuit holds back an arm that keeps breaking down. */
  readonly circuits: Record<string, Circuit>;
  readonly #stages: Map<string, Stage>;
  readonly #attempts: Map<string, readonly Attempt[]>;

  constructor({ stages, history }: Plan, records: readonly AttemptRecord[], running: readonly Running[]) {
    this.#stages = new Map(stages.map((stage) => [stage.id, stage]));
    this.#attempts = new Map(history.attempts);
    this.circuits = { ...history.circuits };
    for (const begun of history.running) this.running.set(begun.stage, begun);
    for (const record of records) this.add(record);
    // A crash can come between writing an attempt and noting that it no longer runs.
    const ended = new Set(records.map(({ id }) => id));
    for (const begun of running) if (!ended.has(begun.id ?? "")) this.running.set(begun.stage, begun);
  }

  stageNamed(id: string): Stage {
    const stage = this.#stages.get(id);
    if (stage) return stage;
    throw refusal("unknown_stage", `Unknown stage "${id}"`, {
      hint: `The stages are: ${clip([...this.#stages.keys()].join(", "), 400)}`,
    });
  }

  attemptsAt({ id }: Pick<Stage, "id">): readonly Attempt[] {
    return this.#attempts.get(id) ?? [];
  }

  outcomeOf(stage: Pick<Stage, "id">): AttemptOutcome | "pending" | "running" {
    return this.running.has(stage.id) ? "running" : this.attemptsAt(stage).at(-1)?.outcome ?? "pending";
  }

  /**
   * Whether the stage has a result, right or wrong. `trial exec` never runs such a stage again, since retrying wrong
   * answers would make every arm look perfect.
   */
  hasVerdict(stage: Stage): boolean {
    return this.attemptsAt(stage).some(isVerdict);
  }

  /** An id that sorts after all others, even if the clock has gone back. */
  nextId(): string {
    return attemptId(Math.max(Date.now(), parseInt(this.records.at(-1)?.id ?? "0") + 1));
  }

  add(record: AttemptRecord): void {
    const stage = this.stageNamed(record.stage);
    this.records.push(record);
    this.running.delete(stage.id);
    // By hand, a stage may be tried again after a wrong answer. `trial exec` never does that.
    const isSettled = this.outcomeOf(stage) === "succeeded" ||
      (this.hasVerdict(stage) && (record.run !== undefined || record.outcome === "skipped"));
    if (isSettled) {
      this.duplicates.push(record);
      return;
    }
    this.#attempts.set(stage.id, [...this.attemptsAt(stage), record]);
    this.#updateCircuit(stage, record);
  }

  /** Why this arm may not start this stage now. `retry` overlooks an open circuit. */
  obstacleTo(stage: Stage, arm: string, retry = false): CocktailError | undefined {
    if (arm !== stage.arm && !stage.fallbackArms.includes(arm)) {
      return refusal("wrong_arm", `Arm "${arm}" is neither assigned to stage ${stage.id} nor a fallback for it`);
    }
    const waitsFor = stage.dependsOn.filter((id) => this.outcomeOf({ id }) !== "succeeded");
    if (waitsFor.length) {
      return refusal("dependency", `Stage ${stage.id} has a dependency that has not succeeded: ${waitsFor.join(", ")}`);
    }
    const key = circuitKey(stage, arm);
    const circuit = this.circuits[key];
    const coolsAt = Date.parse(circuit?.updated_at ?? "") + COOL_MS;
    if (circuit?.state === "open" && !retry && coolsAt > Date.now()) {
      return refusal(
        "circuit_open",
        `The circuit ${key} is open after ${circuit.consecutive_failures} failures in a row`,
        {
          hint: `Fix the arm and pass --retry, or wait until ${timestamp(coolsAt)}`,
        },
      );
    }
    const outcome = this.outcomeOf(stage);
    if (outcome === "running") {
      return refusal("stage_running", `Stage ${stage.id} is already running`, { hint: "Finish it first" });
    }
    if (outcome === "succeeded") return refusal("stage_succeeded", `Stage ${stage.id} has already succeeded`);
  }

  #updateCircuit(stage: Stage, attempt: Attempt): void {
    const key = circuitKey(stage, attempt.arm);
    // The circuit counts only breakdowns. An arm that ran to the end and gave a wrong answer is working.
    const worked = attempt.outcome === "succeeded" || attempt.run?.fault === null;
    const known = this.circuits[key];
    if (known && !worked && attempt.outcome !== "failed") return;
    const failures = worked ? 0 : (known?.consecutive_failures ?? 0) + Number(attempt.outcome === "failed");
    this.circuits[key] = {
      arm: attempt.arm,
      capability: stage.capability,
      state: failures >= FAILURES_TO_OPEN ? "open" : "closed",
      consecutive_failures: failures,
      last_outcome: observedOutcome(attempt),
      updated_at: attempt.finished_at,
    };
  }
}

/** The trial's progress by the attempts that can be read, and the files that cannot. */
export function readProgress(trial: Trial): { progress: Progress; problems: Problem[] } {
  // In this order, an attempt that ends meanwhile is seen in at least one of the two.
  const running = readRunning(trial);
  const { records, problems } = readAttempts(trial.folder, trial.plan);
  return { progress: new Progress(trial.plan, records, running), problems };
}

/**
 * Like `readProgress`, but refuses if any attempt cannot be read. Use it before adding attempts: the unread file may
 * hold the verdict of a stage, which would then be run again.
 */
export function wholeProgress(trial: Trial): Progress {
  const { progress, problems: [problem] } = readProgress(trial);
  if (!problem) return progress;
  throw refusal("invalid_trial", problem.message, {
    at: problem.at,
    hint: "Restore that file or the plan from git, or delete the attempt to run its stage again",
  });
}

/** The name that an arm's attempt at a stage is scored under. */
export function contenderOf(stage: Stage, arm: string): string {
  return arm === stage.arm ? stage.contender : arm;
}

/** The outcome as doctor and the circuits name it: succeeded, cancelled, timed_out or failed. */
export function observedOutcome({ outcome, error, run }: Ending): string {
  if (outcome === "succeeded") return outcome;
  if (outcome === "skipped") return "cancelled";
  return (run ? run.fault === "timeout" : /time[ds]?[ _-]?out/i.test(error ?? "")) ? "timed_out" : "failed";
}

const circuitKey = (stage: Stage, arm: string) => `${contenderOf(stage, arm)}:${stage.capability}`;

function isVerdict({ outcome, verified, run }: Attempt): boolean {
  return outcome === "succeeded" || verified !== undefined || run?.fault === null;
}
