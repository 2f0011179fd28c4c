// Copies in the attempts that other checkouts made under the same plan. An attempt never changes, so merging only adds
// files.
import { basename, dirname, join, sep } from "node:path";
import { statOf } from "../sys/read.ts";
import { canonicalJson } from "../sys/values.ts";
import { attemptFilesIn, ATTEMPTS_FOLDER, readAttempts, writeAttempt } from "./attempts.ts";
import { updateStateFile } from "./hand-off/state-file.ts";
import { currentLease, hasExpired, withTrialLock } from "./lease.ts";
import { NO_HISTORY, type Plan } from "./plan/plan.ts";
import { wholeProgress } from "./progress.ts";
import { refusal } from "./refusal.ts";
import { attemptId, type AttemptRecord, digestOf } from "./schema.ts";
import { missingFrom } from "./status.ts";
import { planFilesIn, readPlan, type Trial } from "./store.ts";

export interface Merged {
  trial_id: string;
  sources: { folder: string; attempts: number; added: number }[];
  added: number;
  /** The stages that were run in more than one checkout. Only the first verdict of each counts. */
  duplicated: string[];
  complete: boolean;
  missing: string[];
  missing_shards: string[];
}

/** Every folder is read and checked before anything is written. */
export async function merge(trial: Trial, folders: readonly string[]): Promise<Merged> {
  const offers = folders.map((folder) => ({ folder, records: attemptsToMerge(trial, trialFolderIn(trial, folder)) }));
  return await withTrialLock(trial, () => {
    const lease = currentLease(trial);
    if (lease?.trial_id === trial.id && !hasExpired(lease)) {
      throw refusal("lease_held", `Trial ${trial.id} is being run here, by "${lease.owner}"`, {
        hint: "Merge once that has ended",
      });
    }
    const known = new Map(wholeProgress(trial).records.map((record) => [record.id, record]));
    const fresh: AttemptRecord[] = [];
    const sources = offers.map(({ folder, records }) => {
      const differing = records.find((record) =>
        canonicalJson(known.get(record.id) ?? record) !== canonicalJson(record)
      );
      if (differing) {
        throw refusal("conflicting_attempt", `Two copies of attempt ${differing.id} at ${differing.stage} differ`, {
          at: folder,
          hint: "An attempt's file is never edited. Restore or delete the copy that was. Nothing was merged",
        });
      }
      const added = records.filter(({ id }) => !known.has(id));
      for (const record of added) known.set(record.id, record);
      fresh.push(...added);
      return { folder, attempts: records.length, added: added.length };
    });
    for (const record of fresh) writeAttempt(trial, record);
    const progress = wholeProgress(trial);
    updateStateFile(trial, progress);
    const { stages: missing, shards: missing_shards } = missingFrom(trial, progress);
    const duplicated = [...new Set(progress.duplicates.filter(({ run }) => run).map(({ stage }) => stage))];
    return {
      trial_id: trial.id,
      sources,
      added: fresh.length,
      duplicated,
      complete: missing.length === 0,
      missing,
      missing_shards,
    };
  });
}

/** `given` may be a checkout, the trial's own folder, its `attempts`, or any folder on the way between. */
function trialFolderIn({ id, folder: own }: Trial, given: string): string {
  if (!statOf(given)?.isDirectory) {
    throw refusal("no_results", "There is no such folder", {
      at: given,
      hint: "Name another checkout of this project",
    });
  }
  const steps = own.split(sep);
  const below = steps.map((_, index) => join(given, ...steps.slice(index)));
  const candidates = [...below, given, ...basename(given) === ATTEMPTS_FOLDER ? [dirname(given)] : []];
  const found = candidates.find((folder) => planFilesIn(folder).length + attemptFilesIn(folder).length > 0);
  if (found) return found;
  throw refusal("no_results", `That folder holds no trial "${id}"`, {
    at: given,
    hint: "Name another checkout of this project, or a copy of the trial's own folder",
  });
}

function attemptsToMerge({ id, plan }: Trial, folder: string): AttemptRecord[] {
  const hint = "Every checkout needs the same suite, manifest and version of cocktail, or a committed plan. " +
    "Nothing was merged";
  const hasPlan = planFilesIn(folder).length > 0;
  const theirs = hasPlan ? readPlan(folder, id) : { ...plan, history: NO_HISTORY };
  const { records, problems: [problem] } = readAttempts(folder, theirs);
  const digests = hasPlan ? [theirs.digest] : records.map((record) => record.plan);
  if (digests.some((digest) => digest !== plan.digest)) {
    throw refusal("other_plan", `That folder holds the results of another plan than this trial ${id}`, {
      at: folder,
      hint,
    });
  }
  if (problem) throw refusal("other_plan", problem.message, { at: problem.at, hint });
  return [...olderAttemptsOnlyIn(theirs, plan), ...records];
}

/**
 * The attempts that an older version stored in their state file, and that ours lacks. Each gets an id made from its
 * content, so that merging again adds nothing.
 */
function olderAttemptsOnlyIn(theirs: Plan, ours: Plan): AttemptRecord[] {
  return [...theirs.history.attempts].flatMap(([stage, attempts]) => {
    const known = new Set(ours.history.attempts.get(stage)?.map(canonicalJson));
    return attempts.filter((attempt) => !known.has(canonicalJson(attempt))).map((attempt) => {
      const id = attemptId(Date.parse(attempt.started_at ?? "") || 0, digestOf(canonicalJson([stage, attempt])));
      return { id, plan: ours.digest, stage, ...attempt };
    });
  });
}
