// The reports that agents leave in a trial's folder, as a hand-off brief asks them to: `ARM.md`, `ARM-r2.md` and so on.
import { join } from "node:path";
import { slotOf, stageIdOf } from "../../compat/trial-files.ts";
import { messageOf } from "../../sys/errors.ts";
import { readText, statOf } from "../../sys/read.ts";
import { scrub } from "../../sys/secrets/mod.ts";
import { claimIn } from "../plan/brief.ts";
import { TRIALS_FOLDER } from "../plan/plan.ts";
import type { Progress } from "../progress.ts";
import type { Ending } from "../schema.ts";
import type { Trial } from "../store.ts";
import { usesHandOffFiles } from "./plan-files.ts";

const MAX_REPORT_SHOWN = 4000;

/** The stage's report. An agent wrote it, so it may be unreadable, and that must not stop the trial or the scorecard. */
export function readReport(
  { folder }: Trial,
  stage: string,
): { name: string; text: string; error?: string } | undefined {
  for (const name of [`${slotOf(stage)}.md`, `${stage}.md`]) {
    try {
      if (statOf(join(folder, name))?.isFile) return { name, text: readText(join(folder, name)) ?? "" };
    } catch (error) {
      return { name, text: "", error: messageOf(error) };
    }
  }
}

/**
 * The runs that are known only from a report. `arms` are those of the manifest: the earliest trials had no plan, and
 * were only folders of reports, each named after its arm.
 */
export function reportedRuns(trial: Trial, progress: Progress, arms: readonly string[]) {
  if (!usesHandOffFiles(trial.folder)) return [];
  const armsBySlot = new Map(arms.map((arm) => [arm, arm]));
  for (const stage of trial.plan.stages) {
    // Where a stage has an attempt, its report describes that same run, which must not count twice.
    const hasAttempt = progress.attemptsAt(stage).some(({ outcome }) => outcome !== "skipped");
    if (hasAttempt || progress.running.has(stage.id)) armsBySlot.delete(slotOf(stage.id));
    else armsBySlot.set(slotOf(stage.id), stage.arm);
  }
  return [...armsBySlot].flatMap(([slot, arm]) => {
    const report = readReport(trial, stageIdOf(slot));
    if (!report) return [];
    const claim = claimIn(report.text);
    const summary = scrub(report.text.slice(0, 10 * MAX_REPORT_SHOWN)).slice(0, MAX_REPORT_SHOWN);
    const ending: Ending = {
      outcome: claim ?? "skipped",
      error: claim ? null : report.error ?? "The report gives no verdict",
      evidence: [{ kind: "report", summary, uri: `${TRIALS_FOLDER}/${trial.id}/${report.name}` }],
      artifacts: [],
    };
    return { ...ending, task: trial.id, stage: stageIdOf(slot), arm };
  });
}
