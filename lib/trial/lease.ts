// The lease: one holder at a time may change the workspace, across all trials.
import { join } from "node:path";
import * as z from "zod";
import { CocktailError } from "../sys/errors.ts";
import { readText } from "../sys/read.ts";
import { tryParseJson } from "../sys/values.ts";
import { openToWrite } from "../sys/write.ts";
import { LEASE_FILE, LEASE_FOLDER, LEASED_RESOURCE } from "../compat/lease.ts";
import { randomId, timestamp } from "./schema.ts";
import { refusal } from "./refusal.ts";
import { keepOutOfGit, type Trial } from "./store.ts";

export const DEFAULT_TTL = 600;
const MAX_TTL = 366 * 86_400;

const leaseSchema = z.looseObject({
  trial_id: z.string(),
  owner: z.string(),
  token: z.string().min(1),
  expires_at_epoch: z.number().min(0).max(1e12),
  ttl_seconds: z.number().min(1).max(MAX_TTL).optional(),
});

export type Lease = z.output<typeof leaseSchema>;

export interface Holder {
  owner: string;
  token: string;
}

const folderOf = ({ workspace }: Trial) => join(workspace.root, LEASE_FOLDER);
const fileOf = ({ workspace }: Trial) => join(workspace.root, LEASE_FILE);
const now = () => Date.now() / 1000;

export const hasExpired = (lease: Lease) => lease.expires_at_epoch <= now();

/** Undefined when the workspace is free. A file that cannot be read may be someone's, so it counts as held. */
function readLease(trial: Trial): Lease | "corrupt" | undefined {
  try {
    const text = readText(fileOf(trial));
    return text === undefined ? undefined : leaseSchema.safeParse(tryParseJson(text)).data ?? "corrupt";
  } catch (error) {
    if (error instanceof CocktailError) return "corrupt";
    throw error;
  }
}

/** The lease, if there is one that can be read. */
export function currentLease(trial: Trial): Lease | undefined {
  const lease = readLease(trial);
  return lease === "corrupt" ? undefined : lease;
}

/** The lease as anyone may see it. */
export function publicLease(trial: Trial) {
  const lease = readLease(trial);
  if (!lease) return null;
  if (lease === "corrupt") return { resource: LEASED_RESOURCE, corrupt: true };
  const { token: _, ...rest } = lease;
  return { ...rest, expired: hasExpired(lease) };
}

/**
 * Runs `work` under a short file lock, so that no other process changes the lease or any trial's attempts meanwhile.
 */
export function withTrialLock<T>(trial: Trial, work: () => T | Promise<T>): Promise<T> {
  keepOutOfGit(trial.files, folderOf(trial), "*");
  return trial.files.withLock(`${fileOf(trial)}.guard`, work);
}

function save(trial: Trial, lease: Lease): Lease {
  trial.files.writeJson(fileOf(trial), lease, { mode: 0o600 });
  return lease;
}

function lasting(ttl: number): Pick<Lease, "expires_at_epoch" | "ttl_seconds"> {
  if (ttl >= 1 && ttl <= MAX_TTL) return { expires_at_epoch: now() + ttl, ttl_seconds: ttl };
  throw refusal("invalid_ttl", `--ttl must be at least 1 second and at most a year, not ${ttl}`);
}

function unreadable(trial: Trial): CocktailError {
  return refusal("lease_held", "The lease file cannot be read, and counts as held", {
    at: fileOf(trial),
    hint: `Run "cocktail trial recover ${trial.id} --token unreadable"`,
  });
}

/**
 * Takes the lock that an execution holds for as long as it runs. The system frees it when the process ends, even after
 * a crash. Undefined if another process has it.
 */
export function tryExecLock(trial: Trial): Disposable | undefined {
  keepOutOfGit(trial.files, folderOf(trial), "*");
  const file = openToWrite(trial.files.confine(join(folderOf(trial), "exec.lock")));
  if (file.tryLockSync(true)) return file;
  file.close();
}

export function acquire(trial: Trial, owner: string, ttl = DEFAULT_TTL): Promise<Lease> {
  return withTrialLock(trial, () => {
    const term = lasting(ttl);
    const held = readLease(trial);
    if (held === "corrupt") throw unreadable(trial);
    if (held) {
      const when = `${hasExpired(held) ? "expired" : "expires"} at ${timestamp(held.expires_at_epoch * 1000)}`;
      throw refusal("lease_held", `The lease is held by "${held.owner}" for trial ${held.trial_id}; it ${when}`, {
        at: fileOf(trial),
        hint: `Once it has expired, run "cocktail trial recover ${trial.id} --token TOKEN" with that file's token`,
      });
    }
    return save(trial, {
      schema_version: 1,
      resource: LEASED_RESOURCE,
      trial_id: trial.id,
      owner,
      token: randomId(),
      pid: Deno.pid,
      host: Deno.hostname(),
      acquired_at: timestamp(),
      ...term,
    });
  });
}

function leaseWith(trial: Trial, token: string): Lease {
  const lease = readLease(trial);
  if (!lease) throw refusal("no_lease", "No lease is held", { hint: `Run "cocktail trial acquire ${trial.id}"` });
  if (lease === "corrupt") throw unreadable(trial);
  if (lease.token === token) return lease;
  throw refusal("other_token", "The token is not the lease's", {
    at: fileOf(trial),
    hint: "That file holds the token",
  });
}

/** Refuses all but the holder. Expiry does not matter: until someone recovers the lease, its holder may carry on. */
export function heldBy(trial: Trial, { owner, token }: Holder): Lease {
  const lease = leaseWith(trial, token);
  if (lease.owner !== owner) {
    throw refusal("other_owner", `The lease's owner is "${lease.owner}", not "${owner}"`, {
      hint: "Pass it as --owner",
    });
  }
  if (lease.trial_id !== trial.id) {
    throw refusal("other_trial", `The lease is for trial ${lease.trial_id}, not ${trial.id}`);
  }
  return lease;
}

/** Call it inside `withTrialLock`. */
export function extend(trial: Trial, lease: Lease, ttl?: number): Lease {
  // mcp-cocktail did not store `ttl_seconds`, so for its leases the time that is left is used, or the default if that
  // is longer.
  const term = ttl ?? lease.ttl_seconds ?? Math.min(Math.max(DEFAULT_TTL, lease.expires_at_epoch - now()), MAX_TTL);
  return save(trial, { ...lease, ...lasting(term), renewed_at: timestamp() });
}

export function renew(trial: Trial, holder: Holder, ttl?: number): Promise<Lease> {
  return withTrialLock(trial, () => extend(trial, heldBy(trial, holder), ttl));
}

/** Call it inside `withTrialLock`. */
export function drop(trial: Trial): void {
  trial.files.remove(fileOf(trial));
}

/** Call it inside `withTrialLock`. Drops a lease that has expired or cannot be read, and gives its entry in the audit log. */
export async function dropStale(trial: Trial, { owner, token }: Holder) {
  const lease = readLease(trial) === "corrupt" ? undefined : leaseWith(trial, token);
  if (lease && !hasExpired(lease)) {
    throw refusal(
      "not_expired",
      `The lease has not expired: it has ${Math.ceil(lease.expires_at_epoch - now())} s left`,
      {
        hint: "Wait, or have its holder release it",
      },
    );
  }
  const record = {
    schema_version: 1,
    action: "stale_recovery",
    observed_at: timestamp(),
    resource: LEASED_RESOURCE,
    trial_id: lease?.trial_id ?? null,
    owner: lease?.owner ?? null,
    expected_token: lease?.token ?? null,
    expired_at_epoch: lease?.expires_at_epoch ?? null,
    recovered_by: owner,
  };
  const audit = join(folderOf(trial), "audit.jsonl");
  await trial.files.update(audit, (before = "") => `${before}${JSON.stringify(record)}\n`, { mode: 0o600 });
  drop(trial);
  return record;
}
