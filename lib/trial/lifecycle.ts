// The commands with which a harness runs a trial's stages itself. A crash at any point leaves a state that the trial
// can continue from.
import { CocktailError } from "../sys/errors.ts";
import { redactValue, Secrets } from "../sys/secrets/mod.ts";
import { updateStateFile } from "./hand-off/state-file.ts";
import {
  deltaOf,
  inventoryFile,
  readInventory,
  saveAfter,
  saveBefore,
  skippedFolders,
  takeInventory,
} from "./inventory.ts";
import { drop, dropStale, extend, heldBy, type Holder, withTrialLock } from "./lease.ts";
import { type Progress, readProgress, wholeProgress } from "./progress.ts";
import { beginAttempt, endAbandoned, endAttempt } from "./record.ts";
import { refusal } from "./refusal.ts";
import { digestOf, type Ending } from "./schema.ts";
import { stateReport } from "./status.ts";
import { openTrial, type Trial } from "./store.ts";

export interface Turn extends Holder {
  stage: string;
  arm: string;
}

export function release(trial: Trial, holder: Holder): Promise<{ released: true }> {
  return withTrialLock(trial, () => {
    heldBy(trial, holder);
    refuseWhileRunning(readProgress(trial).progress, holder);
    drop(trial);
    return { released: true };
  });
}

export function recover(trial: Trial, holder: Holder) {
  return withTrialLock(trial, async () => {
    const record = await dropStale(trial, holder);
    try {
      const interrupted = openTrial(trial.workspace, record.trial_id ?? trial.id);
      const progress = wholeProgress(interrupted);
      endAbandoned(interrupted, progress);
      updateStateFile(interrupted, progress);
    } catch (error) {
      // The trial that held the lease may be deleted or broken. If it is restored, its next `begin` ends the abandoned
      // attempts.
      if (!(error instanceof CocktailError)) throw error;
    }
    return record;
  });
}

export async function begin(trial: Trial, turn: Turn, retry: boolean) {
  const admit = () => {
    const progress = wholeProgress(trial);
    const stage = progress.stageNamed(turn.stage);
    const lease = stage.needsLease ? heldBy(trial, turn) : undefined;
    if (lease) endAbandoned(trial, progress, lease);
    const obstacle = progress.obstacleTo(stage, turn.arm, retry);
    if (obstacle) throw obstacle;
    if (lease) refuseWhileRunning(progress, turn);
    return { progress, stage, lease };
  };
  // An inventory can take minutes, so it is taken between two checks and outside the lock.
  await withTrialLock(trial, admit);
  const before = await takeInventory(trial.workspace.root, skippedFolders(trial.workspace));
  return await withTrialLock(trial, () => {
    const { progress, stage, lease } = admit();
    const running = beginAttempt(trial, progress, { stage, arm: turn.arm, holder: lease });
    saveBefore(trial, running, before);
    updateStateFile(trial, progress);
    if (lease) extend(trial, lease);
    return stateReport(trial, progress);
  });
}

export async function finish(trial: Trial, turn: Turn, ending: Ending) {
  const admit = () => {
    const progress = wholeProgress(trial);
    const stage = progress.stageNamed(turn.stage);
    const lease = stage.needsLease ? heldBy(trial, turn) : undefined;
    if (ending.outcome === "succeeded" && ending.evidence.length === 0) {
      throw refusal("no_evidence", "A success needs evidence", {
        hint: `Add --evidence '{"kind":"read-back","summary":"WHAT YOU SAW"}'`,
      });
    }
    const running = progress.running.get(stage.id);
    const hint = `Run "cocktail trial begin" for it`;
    if (running?.arm !== turn.arm) {
      throw refusal("not_running", `Stage ${stage.id} is not running under arm "${turn.arm}"`, { hint });
    }
    if (lease && running.lease_digest !== digestOf(lease.token)) {
      throw refusal("other_token", `Stage ${stage.id} was begun under another token`, { hint });
    }
    return { progress, lease, running };
  };
  const { running, lease } = admit();
  const beforeFile = inventoryFile(trial, "before", running);
  const before = readInventory(beforeFile);
  if (!before && ending.outcome !== "skipped") {
    throw refusal("no_inventory", "The inventory from before the attempt is gone", {
      at: beforeFile,
      hint: "Finish with --outcome skipped, then begin again",
    });
  }
  const after = before && await takeInventory(trial.workspace.root, before.skipped ?? skippedFolders(trial.workspace));
  const delta = before && after ? deltaOf(before, after) : null;
  const clean = redactValue(ending, new Secrets().add(lease ? [lease.token] : []).redact) as Ending;
  return await withTrialLock(trial, () => {
    const now = admit();
    if (now.running.attempt_index !== running.attempt_index) {
      throw refusal("not_running", `Another call has finished this attempt at stage ${turn.stage}`);
    }
    if (after && delta) saveAfter(trial, running, after, delta);
    endAttempt(trial, now.progress, running, clean);
    updateStateFile(trial, now.progress);
    if (now.lease) extend(trial, now.lease);
    return { state: stateReport(trial, now.progress), workspace_delta: delta };
  });
}

function refuseWhileRunning({ running }: Progress, { token }: Holder): void {
  const busy = [...running.values()].filter(({ lease_digest }) => lease_digest === digestOf(token));
  if (busy.length === 0) return;
  throw refusal("stage_running", `Still running under this lease: ${busy.map(({ stage }) => stage).join(", ")}`, {
    hint: 'Run "cocktail trial finish" first; --outcome skipped gives an attempt up',
  });
}
