// Reads every trial's attempts, and decides whether each counts as verified, as self-reported, or not at all.
import { join } from "node:path";
import { CocktailError, type Problem } from "../../sys/errors.ts";
import { namesIn, statOf } from "../../sys/read.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { reportedRuns } from "../hand-off/reports.ts";
import { type Plan, type Stage, TRIALS_FOLDER } from "../plan/plan.ts";
import { contenderOf, type Progress, readProgress } from "../progress.ts";
import type { Attempt, Ending } from "../schema.ts";
import { type Missing, missingFrom } from "../status.ts";
import { folderNamed, openTrial, readPlan, type Trial } from "../store.ts";

export interface Result extends Ending, Partial<Pick<Attempt, "finished_at">> {
  trial: string;
  task: string;
  stage: string;
  /** The name that it is scored under. */
  arm: string;
  /** `uncounted` says nothing about the arm: it was skipped, did not start, or did the work some other way. */
  basis: "verified" | "self_reported" | "uncounted";
  /** Its stage already had a verdict from another checkout. */
  duplicate?: true;
}

export interface TrialResults {
  id: string;
  plan: Plan;
  attempts: Result[];
  missing: Missing;
  /** How many attempts were made before the plan's files were last edited. */
  beforeEdit: number;
}

/**
 * The results of the trials in `only`, or of all if it is empty. A trial that cannot be read is listed as a problem,
 * and the others still count.
 */
export function readResults(workspace: Workspace, arms: readonly string[], only: readonly string[]) {
  const trials: TrialResults[] = [];
  const problems: Problem[] = [];
  const parent = join(workspace.root, TRIALS_FOLDER);
  const ids = only.length
    ? [...new Set(only)].map((id) => openTrial(workspace, id).id)
    : namesIn(parent).filter((name) => !name.startsWith(".") && statOf(join(parent, name))?.isDirectory).sort();
  for (const id of ids) {
    try {
      const place = folderNamed(workspace, id);
      const trial = { ...place, plan: readPlan(place.folder, id) };
      const { progress, problems: unread } = readProgress(trial);
      trials.push({
        id,
        plan: trial.plan,
        attempts: resultsOf(trial, progress, arms),
        missing: missingFrom(trial, progress),
        beforeEdit: progress.records.filter(({ plan }) => plan !== trial.plan.digest).length,
      });
      for (const { at, message } of unread) {
        const file = `${TRIALS_FOLDER}${at.slice(parent.length)}`;
        problems.push({ at: file, message: `${file} was left out. ${message}` });
      }
    } catch (error) {
      if (!(error instanceof CocktailError)) throw error;
      problems.push({ at: `${TRIALS_FOLDER}/${id}`, message: `Trial ${id} was left out. ${error.message}` });
    }
  }
  return { trials, problems };
}

function resultsOf(trial: Trial, progress: Progress, arms: readonly string[]): Result[] {
  const { stages } = trial.plan;
  const resultOf = (stage: Stage, attempt: Attempt): Result => ({
    ...attempt,
    trial: trial.id,
    task: stage.task.id,
    stage: stage.id,
    arm: contenderOf(stage, attempt.arm),
    basis: basisOf(attempt, stage.task.verify),
  });
  return [
    ...stages.flatMap((stage) => progress.attemptsAt(stage).map((attempt) => resultOf(stage, attempt))),
    ...progress.duplicates.map((record): Result => ({
      ...resultOf(progress.stageNamed(record.stage), record),
      basis: "uncounted",
      duplicate: true,
    })),
    ...reportedRuns(trial, progress, arms).map((run) => ({ ...run, trial: trial.id, basis: basisOf(run, null) })),
  ];
}

function basisOf({ outcome, verified, run }: Ending, verify: string | null): Result["basis"] {
  if (outcome === "skipped" || run?.fault === "launch") return "uncounted";
  // An agent that hangs has failed, even before its first call. Leaving it out would reward hanging.
  if (run?.fault === "timeout") return verify ? "verified" : "self_reported";
  if (run?.used_arm === false || run?.other_arms.length) return "uncounted";
  if (verified !== undefined) return "verified";
  return run?.claimed === null ? "uncounted" : "self_reported";
}
