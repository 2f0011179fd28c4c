// Scripts and other harnesses follow a trial through its `trial-state.json`, so each attempt is copied into that file.
import { join } from "node:path";
import { revisableStateSchema, revisedState, TRIAL_FILES } from "../../compat/trial-files.ts";
import { canonicalJson } from "../../sys/values.ts";
import { type Progress, readProgress } from "../progress.ts";
import { readTrialFile } from "../refusal.ts";
import { stateReport } from "../status.ts";
import type { Trial } from "../store.ts";
import { usesHandOffFiles } from "./plan-files.ts";

/**
 * Gives the file's name, or undefined for a trial that has no such file. Without `progress`, the
 * attempts are read from disk. Call it inside `withTrialLock`.
 */
export function updateStateFile(trial: Trial, progress?: Progress): string | undefined {
  const file = join(trial.folder, TRIAL_FILES.state);
  const stored = usesHandOffFiles(trial.folder) && readTrialFile(file, revisableStateSchema);
  if (!stored) return undefined;
  // The file is committed, so "." stands for the path of this checkout.
  const report = stateReport(trial, progress ?? readProgress(trial).progress, ".");
  const revised = revisedState(stored, report, trial.plan.history.circuits);
  if (canonicalJson(revised) !== canonicalJson(stored)) trial.files.writeJson(file, revised);
  return TRIAL_FILES.state;
}
