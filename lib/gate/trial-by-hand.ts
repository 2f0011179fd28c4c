import { LEASE_FILE } from "../compat/lease.ts";
import { readText } from "../sys/read.ts";
import { recordOf, tryParseJson } from "../sys/values.ts";
import type { Workspace } from "../workspace/locate.ts";
import { attemptStateDir } from "../workspace/state-dir.ts";

/**
 * Whether a trial has leased the workspace, and this agent may be running one of its stages with the user's own state
 * folder. The agent then gets no briefing, since what that state says of the arms would bias the trial.
 */
export function mayBeInTrialByHand({ root }: Workspace, now: number): boolean {
  try {
    const { expires_at_epoch } = recordOf(tryParseJson(readText(`${root}/${LEASE_FILE}`) ?? ""));
    return Number(expires_at_epoch) * 1000 > now && !attemptStateDir();
  } catch {
    return false;
  }
}
