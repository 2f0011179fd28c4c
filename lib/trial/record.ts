// Begins and ends attempts, for `trial exec` and for a harness that runs the stages itself. Call each of these inside
// `withTrialLock`.
import { addObservation, type Observation } from "../gate/health.ts";
import { storeOf } from "../store/store.ts";
import { redact } from "../sys/secrets/mod.ts";
import { writeAttempt, writeRunning } from "./attempts.ts";
import type { Holder } from "./lease.ts";
import type { Stage } from "./plan/plan.ts";
import { observedOutcome, type Progress } from "./progress.ts";
import { attemptId, type AttemptRecord, digestOf, type Ending, type Running, skipped, timestamp } from "./schema.ts";
import type { Trial } from "./store.ts";

export interface Start {
  stage: Stage;
  arm: string;
  /** Undefined for a stage that runs without the lease. */
  holder: Holder | undefined;
  shard?: string;
}

export function beginAttempt(trial: Trial, progress: Progress, { stage, arm, holder, shard }: Start): Running {
  const running: Running = {
    id: progress.nextId(),
    plan: trial.plan.digest,
    stage: stage.id,
    arm,
    shard,
    started_at: timestamp(),
    attempt_index: progress.attemptsAt(stage).length + 1,
    lease_owner: holder?.owner ?? null,
    lease_digest: holder ? digestOf(holder.token) : null,
  };
  writeRunning(trial, stage.id, running);
  progress.running.set(stage.id, running);
  return running;
}

/** Writes the attempt's file, and lets doctor know how the arm fared. */
export function endAttempt(trial: Trial, progress: Progress, running: Running, ending: Ending): AttemptRecord {
  const record = store(trial, progress, running, ending);
  const observation = observationOf(trial.workspace.root, progress, record);
  addObservation(storeOf(trial.workspace), {
    ...observation,
    detail: observation.detail && redact(observation.detail),
  });
  return record;
}

/** Ends the attempts that were begun under any lease but this holder's, so that they can be begun again. */
export function endAbandoned(trial: Trial, progress: Progress, holder?: Holder): void {
  const current = holder && digestOf(holder.token);
  for (const running of [...progress.running.values()]) {
    if (!running.lease_digest || running.lease_digest === current) continue;
    store(trial, progress, running, skipped("Interrupted: its lease was lost before it finished"));
  }
}

function store(trial: Trial, progress: Progress, running: Running, ending: Ending): AttemptRecord {
  const { id = attemptId(0), plan, stage, arm, shard, started_at } = running;
  const record = { id, plan, stage, arm, shard, started_at, finished_at: timestamp(), ...ending };
  writeAttempt(trial, record);
  writeRunning(trial, stage, undefined);
  progress.add(record);
  return record;
}

export function observationOf(project: string, progress: Progress, record: AttemptRecord): Observation {
  return {
    observation_id: record.id,
    arm: record.arm,
    capability: progress.stageNamed(record.stage).capability,
    layer: "target_operation",
    operation: record.stage,
    outcome: observedOutcome(record),
    observed_at: record.finished_at ?? "",
    latency_ms: record.run?.ms ?? null,
    project_identity: project,
    classification: "execution_adapter_report",
    detail: record.error,
  };
}
