// Runs a schedule's jobs, one at a time, and records an attempt for each.
import { join } from "node:path";
import type { Arm } from "../../arms/arm.ts";
import { LEASE_FOLDER } from "../../compat/lease.ts";
import { CocktailError, messageOf } from "../../sys/errors.ts";
import { unlessAborted } from "../../sys/promises.ts";
import { ATTEMPTS_FOLDER } from "../attempts.ts";
import { usesHandOffFiles } from "../hand-off/plan-files.ts";
import { updateStateFile } from "../hand-off/state-file.ts";
import { type Delta, deltaOf, saveAfter, saveBefore, skippedFolders, takeInventory } from "../inventory.ts";
import { heldBy, type Holder, withTrialLock } from "../lease.ts";
import { shardName } from "../plan/shard.ts";
import { type Progress, wholeProgress } from "../progress.ts";
import { beginAttempt, endAbandoned, endAttempt } from "../record.ts";
import { refusal } from "../refusal.ts";
import { type Ending, type Running, skipped } from "../schema.ts";
import { attempt } from "./attempt.ts";
import { Spending, type Stop } from "./caps.ts";
import { forgetTrialLessons } from "./guard-state.ts";
import { EXEC_TTL, holdWorkspace, isLeftByDeadExecution } from "./hold.ts";
import { TrialBackup } from "./backup.ts";
import type { Job, Schedule } from "./schedule.ts";
import { type ActiveJob, committable, outputTail, runCheck } from "./step.ts";

const MAX_FILES_SHOWN = 50;
/** The state file grows with each attempt. With more stages than this, it is written only when the execution ends. */
const MAX_STAGES_FOLLOWED = 200;

export interface ExecuteOptions {
  signal: AbortSignal;
  ttl?: number;
  /** Run an arm even though its circuit is open. */
  retry?: boolean;
  /** Doctor's reason, if it finds the arm down. */
  whyDown(arm: Arm): Promise<string | undefined>;
  onStart?(job: Job): void;
  onResult?(result: StageResult): void;
}

/** `blocked`: it was not begun, because of its circuit or a dependency. */
export type StageResult =
  & { stage: string; task: string; arm: string }
  & (Ending | { outcome: "blocked"; error: string });

export interface Execution {
  results: StageResult[];
  spent: Spending["total"];
  /** The cap that ended it early, and how many stages that left. */
  stopped: (Stop & { stages_left: number }) | null;
}

export async function execute(schedule: Schedule, options: ExecuteOptions): Promise<Execution> {
  const { trial, jobs } = schedule;
  const spending = new Spending(schedule.caps, schedule.earlierRuns);
  const execution: Execution = { results: [], spent: spending.total, stopped: null };
  // Even with no jobs, go on if an earlier execution died after its last attempt: its lease must be freed, and the
  // state file updated.
  if (schedule.isDryRun || (jobs.length === 0 && !isLeftByDeadExecution(trial))) return execution;
  const { holder, lost, release } = await holdWorkspace(trial, options.ttl ?? EXEC_TTL, options.signal);
  try {
    await using runner = await Runner.start(schedule, holder, {
      ...options,
      signal: AbortSignal.any([options.signal, lost]),
    });
    for (const [index, job] of jobs.entries()) {
      const stop = spending.stop();
      if (stop) {
        execution.stopped = { ...stop, stages_left: jobs.length - index };
        break;
      }
      const result = await runner.run(job);
      if (!result) continue;
      if (result.outcome !== "blocked" && result.run) spending.add(result.run);
      execution.results.push(result);
      options.onResult?.(result);
    }
  } catch (error) {
    // Report the original error, not a failure to release. The next execution takes over a lease that is left.
    await release().catch(() => {});
    if (!(error instanceof CocktailError && ["no_lease", "other_token"].includes(error.code))) throw error;
    throw refusal("lease_lost", "The lease was removed or recovered while the trial ran", {
      hint: `A reset or an agent must spare ${LEASE_FOLDER}, as "git clean -x" does not. Run this again to resume`,
    });
  }
  await release();
  return execution;
}

/**
 * Runs jobs one by one. It reads the trial's attempts once and then updates its progress in memory, so it does not slow
 * down as they grow.
 */
class Runner implements AsyncDisposable {
  readonly #backup: TrialBackup;
  readonly #skippedFolders: string[];

  static start(schedule: Schedule, holder: Holder, options: ExecuteOptions): Promise<Runner> {
    const { trial } = schedule;
    // Check that attempts may be written there, before any money is spent on an agent.
    trial.files.confine(join(trial.folder, ATTEMPTS_FOLDER));
    return withTrialLock(trial, () => {
      const progress = wholeProgress(trial);
      if (progress.records.length === 0) forgetTrialLessons(trial);
      endAbandoned(trial, progress, holder);
      return new Runner(schedule, holder, options, progress);
    });
  }

  private constructor(
    private schedule: Schedule,
    private holder: Holder,
    private options: ExecuteOptions,
    private progress: Progress,
  ) {
    this.#backup = new TrialBackup(schedule.trial, holder.token, schedule.jobs.map(({ stage }) => stage));
    this.#skippedFolders = skippedFolders(schedule.trial.workspace);
  }

  /** Undefined for a stage that someone else has settled since the schedule was made. */
  async run(job: Job): Promise<StageResult | undefined> {
    const { schedule, options: { signal, retry, onStart } } = this;
    const { stage, launch } = job;
    signal.throwIfAborted();
    if (!stage.needsLease || stage.dependsOn.length) this.progress = wholeProgress(schedule.trial);
    if (this.progress.hasVerdict(stage)) return undefined;
    const place = { stage: stage.id, task: stage.task.id, arm: stage.contender };
    const obstacle = this.progress.obstacleTo(stage, stage.arm, retry);
    if (obstacle) {
      return { ...place, outcome: "blocked", error: [obstacle.message, obstacle.hint].filter(Boolean).join(". ") };
    }

    onStart?.(job);
    const current = { schedule, job, backup: this.#backup, signal };
    const down = await this.#whyNot(job);
    if (!down) await reset(current);
    const shard = schedule.shard && shardName(schedule.shard);
    const start = { stage, arm: stage.arm, holder: this.holder, shard };
    const running = await this.#record(() => beginAttempt(schedule.trial, this.progress, start));
    const end = (ending: Ending) =>
      this.#record(() => this.#backup.keep(endAttempt(schedule.trial, this.progress, running, ending)));
    let ending: Ending;
    try {
      ending = launch && !down
        ? await this.#withChanges(running, async () => attempt(current, await launch.renewed()))
        : skipped(committable(schedule, down ?? ""));
    } catch (error) {
      await end(skipped(`Interrupted: ${outputTail(schedule, messageOf(error))}`));
      throw error;
    }
    await end(ending);
    return { ...place, ...ending };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const { trial, shard } = this.schedule;
    this.#backup.restore();
    if (trial.plan.stages.every((stage) => this.progress.hasVerdict(stage))) forgetTrialLessons(trial);
    if (!shard) await withTrialLock(trial, () => updateStateFile(trial));
  }

  async #whyNot({ arm, launch }: Job): Promise<string | undefined> {
    // After Ctrl-C there is little time to free the lease, so do not wait for the probe to finish.
    if (launch) return await unlessAborted(this.options.whyDown(arm), this.options.signal);
    if (arm.unverified) return 'It is unverified: review it, then remove its "probe"';
    return `The ${this.schedule.adapter} adapter has no way to run this arm`;
  }

  /** Changes the trial's records, provided that the lease is still held. */
  #record<T>(change: () => T): Promise<T> {
    const { trial, shard } = this.schedule;
    return withTrialLock(trial, () => {
      heldBy(trial, this.holder);
      const result = change();
      // A shard leaves the state file to `trial merge`, so that the shards' branches merge in git without conflict.
      const stateFile = !shard && trial.plan.stages.length <= MAX_STAGES_FOLLOWED &&
        updateStateFile(trial, this.progress);
      if (stateFile) this.#backup.keepPlanFile(stateFile);
      return result;
    });
  }

  /** Adds the files that the attempt changed to its evidence. Hand-off files include the full inventories too. */
  async #withChanges(running: Running, work: () => Promise<Ending>): Promise<Ending> {
    const { trial } = this.schedule;
    const { root } = trial.workspace;
    const savesInventories = usesHandOffFiles(trial.folder);
    const before = await takeInventory(root, this.#skippedFolders, this.options.signal);
    if (savesInventories) saveBefore(trial, running, before);
    const ending = await work();
    // No abort signal here: the agent has already run, so even after Ctrl-C its result is recorded.
    const after = await takeInventory(root, this.#skippedFolders);
    const delta = deltaOf(before, after);
    if (savesInventories) saveAfter(trial, running, after, delta);
    const changes = describeChanges(delta);
    if (changes) ending.evidence.push({ kind: "files", summary: committable(this.schedule, changes), uri: null });
    return ending;
  }
}

async function reset(current: ActiveJob): Promise<void> {
  const { id, task } = current.job.stage;
  if (!task.reset) return;
  const { failure, output } = await runCheck(current, task.reset);
  if (!failure) return;
  throw new CocktailError("reset_failed", `The reset command ${failure}, so ${id} was not started\n${output}`.trim(), {
    hint: "Fix the cause and run this again; it resumes here",
  });
}

function describeChanges(delta: Delta): string {
  const lines = Object.entries(delta).flatMap(([change, paths]) => paths.map((path) => `${change} ${path}`));
  const more = lines.length - MAX_FILES_SHOWN;
  return [...lines.slice(0, MAX_FILES_SHOWN), ...more > 0 ? [`and ${more} more`] : []].join("\n");
}
