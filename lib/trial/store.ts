// A trial's folder: finding it, and opening its plan.
import { join } from "node:path";
import { TRIAL_FILES } from "../compat/trial-files.ts";
import { ProjectFiles } from "../sys/project-files.ts";
import { exists, readText } from "../sys/read.ts";
import type { Workspace } from "../workspace/locate.ts";
import { readHandOffPlan } from "./hand-off/plan-files.ts";
import { type Plan, PLAN_FILE, readPlanFile, TRIALS_FOLDER } from "./plan/plan.ts";
import { refusal } from "./refusal.ts";

export interface TrialFolder {
  id: string;
  workspace: Workspace;
  folder: string;
  files: ProjectFiles;
}

export interface Trial extends TrialFolder {
  plan: Plan;
}

/** Where the trial is, or would be. */
export function trialAt(workspace: Workspace, id: string): TrialFolder {
  if (/^[A-Za-z0-9][\w-]{0,127}$/.test(id)) return folderNamed(workspace, id);
  throw refusal("invalid_trial_id", `${JSON.stringify(id)} cannot be a trial's ID`, {
    hint: "Use up to 128 letters, digits, - and _, starting with a letter or digit",
  });
}

/** Like `trialAt`, without checking the ID. Use it for a name that was read from the trials' folder. */
export function folderNamed(workspace: Workspace, id: string): TrialFolder {
  return { id, workspace, folder: join(workspace.root, TRIALS_FOLDER, id), files: new ProjectFiles(workspace.root) };
}

/** The files that hold the plan in this folder. There are none unless it was planned to the end. */
export function planFilesIn(folder: string): string[] {
  if (exists(join(folder, PLAN_FILE))) return [PLAN_FILE];
  return exists(join(folder, TRIAL_FILES.complete)) ? Object.values(TRIAL_FILES) : [];
}

export function readPlan(folder: string, id: string): Plan {
  return readPlanFile(folder) ?? readHandOffPlan(folder, id);
}

/** A trial that was planned to the end, and whose plan can be read. */
export function openTrial(workspace: Workspace, id: string): Trial {
  const trial = trialAt(workspace, id);
  const { folder } = trial;
  const names = planFilesIn(folder);
  if (names.length === 0) {
    throw refusal("no_trial", `There is no planned trial "${id}"`, {
      at: folder,
      hint: `Run "cocktail plan --suite FILE" or "cocktail plan ${id} TASK"`,
    });
  }
  const lost = names.find((name) => !exists(join(folder, name)));
  if (lost) throw refusal("invalid_trial", `The trial has no ${lost}`, { at: folder, hint: "Restore it from git" });
  return { ...trial, plan: readPlan(folder, id) };
}

/**
 * Adds a pattern to the folder's `.gitignore`. A new one also ignores itself, so that it does not show up in `git
 * status`.
 */
export function keepOutOfGit(files: ProjectFiles, folder: string, pattern: string): void {
  const file = join(folder, ".gitignore");
  const lines = readText(file)?.trimEnd().split(/\r?\n/) ?? [".gitignore"];
  if (!lines.includes(pattern)) files.write(file, [...lines, pattern, ""].join("\n"));
}
