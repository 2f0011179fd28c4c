// Reads and writes attempts. Each finished attempt is a file of its own, which never changes. Those still running are
// listed in a file beside the lease, which git ignores.
import { join } from "node:path";
import * as z from "zod";
import { LEASE_FOLDER } from "../compat/lease.ts";
import { CocktailError, type Problem } from "../sys/errors.ts";
import { namesIn } from "../sys/read.ts";
import { jsonFileText } from "../sys/values.ts";
import type { Plan } from "./plan/plan.ts";
import { readTrialFile } from "./refusal.ts";
import { type AttemptRecord, recordSchema, type Running, runningSchema } from "./schema.ts";
import type { Trial } from "./store.ts";

export const ATTEMPTS_FOLDER = "attempts";

/** The name uses only characters that every file system and CI artifact store allows. The id makes it unique. */
export function fileNameOf({ stage, id }: AttemptRecord): string {
  return `${stage.replace(/^\.|[^\w.-]/g, "_")}.${id}.json`;
}

export function attemptFilesIn(folder: string): string[] {
  return namesIn(join(folder, ATTEMPTS_FOLDER)).filter((name) => /^[^.].*\.json$/.test(name));
}

/** Makes a test of whether an attempt belongs to this plan. */
function acceptedBy({ isEditable, digest, stages }: Plan): (attempt: Pick<Running, "plan" | "stage">) => boolean {
  const ids = new Set(stages.map(({ id }) => id));
  return ({ plan, stage }) => ids.has(stage) && (plan === digest || isEditable);
}

/** The attempts in a trial's folder, oldest first, and the files there that are no attempts under this plan. */
export function readAttempts(folder: string, plan: Plan): { records: AttemptRecord[]; problems: Problem[] } {
  const belongs = acceptedBy(plan);
  const records = new Map(plan.history.copies.filter(belongs).map((record) => [record.id, record]));
  const problems: Problem[] = [];
  for (const at of attemptFilesIn(folder).map((name) => join(folder, ATTEMPTS_FOLDER, name))) {
    try {
      const record = readTrialFile(at, recordSchema);
      if (record && belongs(record)) records.set(record.id, record);
      else problems.push({ at, message: "This attempt was made under another plan" });
    } catch (error) {
      if (!(error instanceof CocktailError)) throw error;
      problems.push({ at: error.at ?? at, message: `This attempt cannot be read. ${error.message}` });
    }
  }
  return { records: [...records.values()].sort((a, b) => a.id < b.id ? -1 : 1), problems };
}

/**
 * Parsing puts the keys in a fixed order, so that an attempt that `trial merge` copies has the same bytes as its
 * original.
 */
export function writeAttempt(trial: Trial, record: AttemptRecord): void {
  placeAttemptFile(trial, fileNameOf(record), jsonFileText(recordSchema.parse(record)));
}

/**
 * Call it inside `withTrialLock`, or while holding the lease. The file is written in the trial's folder and then moved:
 * an atomic write searches its folder for leftover drafts, which would get slower with every attempt.
 */
export function placeAttemptFile({ folder, files }: Trial, name: string, text: string): void {
  const draft = join(folder, ".attempt.draft");
  files.write(draft, text);
  files.makeFolder(join(folder, ATTEMPTS_FOLDER));
  files.rename(draft, join(folder, ATTEMPTS_FOLDER, name));
}

const runningFileOf = ({ workspace, id }: Trial) => join(workspace.root, LEASE_FOLDER, "running", `${id}.json`);

export function readRunning(trial: Trial): Running[] {
  const running = readTrialFile(runningFileOf(trial), z.array(runningSchema)) ?? [];
  return running.filter(acceptedBy(trial.plan));
}

/** Records the attempt that is running at a stage, or with undefined, that none is. Call it inside `withTrialLock`. */
export function writeRunning(trial: Trial, stage: string, running: Running | undefined): void {
  const all = [...readRunning(trial).filter((other) => other.stage !== stage), ...running ? [running] : []];
  if (all.length) trial.files.writeJson(runningFileOf(trial), all);
  else trial.files.remove(runningFileOf(trial));
}
