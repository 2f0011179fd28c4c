// Takes the lease for `trial exec` and keeps renewing it. A lease that a dead execution left is taken over.
import { setTimeout as delay } from "node:timers/promises";
import {
  acquire,
  currentLease,
  drop,
  hasExpired,
  heldBy,
  type Holder,
  renew,
  tryExecLock,
  withTrialLock,
} from "../lease.ts";
import { refusal } from "../refusal.ts";
import type { Trial } from "../store.ts";
import { WATCHDOG_MS } from "./step.ts";

/** Short, since after a crash other harnesses can recover the lease only once it has expired. */
export const EXEC_TTL = 30;
const OWNER = "cocktail-exec";
const MAX_RENEWAL_SECONDS = 60;

export interface Hold {
  holder: Holder;
  /** Aborts if the lease is lost. Without it, the agent may be sharing the workspace. */
  lost: AbortSignal;
  release(): Promise<void>;
}

export async function holdWorkspace(trial: Trial, ttl: number, signal: AbortSignal): Promise<Hold> {
  const lock = tryExecLock(trial);
  if (!lock) {
    throw refusal("lease_held", `The lease is held by "${OWNER}": another execution is running in this checkout`, {
      hint: "Wait for it to end. To run shards at the same time, give each a clone of its own",
    });
  }
  let holder: Holder;
  try {
    await clearDeadExecution(trial, signal);
    holder = { owner: OWNER, token: (await acquire(trial, OWNER, ttl)).token };
  } catch (error) {
    lock[Symbol.dispose]();
    throw error;
  }
  const lost = new AbortController();
  let renewal: Promise<unknown> = Promise.resolve();
  const heartbeat = setInterval(() => {
    renewal = renew(trial, holder).catch((error) => lost.abort(error));
  }, Math.min(ttl / 3, MAX_RENEWAL_SECONDS) * 1000);
  return {
    holder,
    lost: lost.signal,
    async release() {
      using _ = lock;
      clearInterval(heartbeat);
      await renewal;
      await withTrialLock(trial, () => {
        heldBy(trial, holder);
        drop(trial);
      });
    },
  };
}

/** Whether the lease is that of an execution that has died. */
export function isLeftByDeadExecution(trial: Trial): boolean {
  if (currentLease(trial)?.owner !== OWNER) return false;
  const lock = tryExecLock(trial);
  lock?.[Symbol.dispose]();
  return lock !== undefined;
}

/**
 * Drops a lease that another execution left. Call it with the exec lock held: a live execution would have that lock, so
 * the lease's owner must be dead.
 */
async function clearDeadExecution(trial: Trial, signal: AbortSignal): Promise<void> {
  const left = currentLease(trial);
  if (left?.owner !== OWNER) return;
  // It may have died a moment ago, and its agent must be gone before the next one starts.
  if (!hasExpired(left)) await delay(WATCHDOG_MS, undefined, { signal });
  await withTrialLock(trial, () => {
    if (currentLease(trial)?.token === left.token) drop(trial);
  });
}
