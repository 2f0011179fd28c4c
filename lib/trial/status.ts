// Where a trial stands, for a person and for a harness.
import { stateOf } from "../compat/trial-files.ts";
import { publicLease } from "./lease.ts";
import type { Stage } from "./plan/plan.ts";
import { dealShards, shardIn, shardName } from "./plan/shard.ts";
import { type Progress, wholeProgress } from "./progress.ts";
import { observationOf } from "./record.ts";
import type { Trial } from "./store.ts";

export function status(trial: Trial) {
  const progress = wholeProgress(trial);
  const rows = [...Map.groupBy(trial.plan.stages, ({ task }) => task.id)].flatMap(([task, stages]) =>
    [...Map.groupBy(stages, ({ contender }) => contender)].map(([arm, own]) => {
      const standings = own.map((stage) => stageStateOf(stage, progress));
      const count = (wanted: StageState) => standings.filter((standing) => standing === wanted).length;
      return {
        task,
        arm,
        passed: count("passed"),
        failed: count("failed"),
        running: count("running"),
        to_run: count("to_run"),
      };
    })
  );
  return { trial_id: trial.id, state: stateReport(trial, progress), lease: publicLease(trial), rows };
}

type StageState = "passed" | "failed" | "running" | "to_run";

function stageStateOf(stage: Stage, progress: Progress): StageState {
  const outcome = progress.outcomeOf(stage);
  if (outcome === "running") return outcome;
  if (outcome === "succeeded") return "passed";
  const failedByHand = progress.attemptsAt(stage).some(({ outcome, run }) => !run && outcome !== "skipped");
  return progress.hasVerdict(stage) || failedByHand ? "failed" : "to_run";
}

export function stateReport(trial: Trial, progress: Progress, project = trial.workspace.root) {
  const { stages, history } = trial.plan;
  const { records, circuits, running } = progress;
  return stateOf({
    id: trial.id,
    updatedAt: records.at(-1)?.finished_at ?? history.updatedAt,
    stages: stages.map((stage) => ({
      ...stage,
      outcome: progress.outcomeOf(stage),
      attempts: progress.attemptsAt(stage),
      running: running.get(stage.id),
    })),
    observations: [
      ...history.observations,
      ...records.map((record) => observationOf(project, progress, record)),
    ],
    circuits,
  });
}

export interface Missing {
  /** The stages that have no result yet. */
  stages: string[];
  /** The shards that those stages belong to, if the trial has been run in shards. */
  shards: string[];
}

export function missingFrom({ plan }: Trial, progress: Progress): Missing {
  const stages = plan.stages.filter((stage) => ["running", "to_run"].includes(stageStateOf(stage, progress)));
  const count = shardIn(progress.records.findLast(({ shard }) => shard)?.shard ?? "")?.count;
  const indexes = count ? [...new Set(stages.map(dealShards(plan, count)))].sort((a, b) => a - b) : [];
  return {
    stages: stages.map(({ id }) => id),
    shards: indexes.map((index) => shardName({ index, count: count ?? 0 })),
  };
}
