// An attempt at a stage, as it is stored.
import { createHash } from "node:crypto";
import * as z from "zod";

export const OUTCOMES = ["succeeded", "partial", "failed", "skipped"] as const;
export type AttemptOutcome = typeof OUTCOMES[number];

export const filledText = z.string().refine((text) => text.trim() !== "", "It must not be blank");
const optional = z.string().nullable().default(null);

/** A stage's id becomes part of file names. */
export const stageIdSchema = z.string().regex(/^[^\\/\p{Cc}]{1,150}$/u, "It cannot be part of a file name");

export const evidenceSchema = z.strictObject({
  kind: filledText,
  summary: filledText,
  uri: optional,
  observed_at: optional,
  verifier_arm: optional,
});

export const artifactSchema = z.strictObject({
  uri: filledText,
  kind: z.string().default("file"),
  digest: optional,
  producer_arm: optional,
});

/** What `trial exec` saw of an attempt. Null means that it could not see. */
const runSchema = z.looseObject({
  adapter: z.string(),
  ms: z.number(),
  fault: z.enum(["launch", "timeout"]).nullable(),
  claimed: z.enum(OUTCOMES).nullable(),
  tokens: z.number().nullable(),
  cost_usd: z.number().nullable(),
  calls: z.number().nullable(),
  /** A rule's id for each time that it fired. */
  traps: z.array(z.string()).nullable(),
  used_arm: z.boolean().nullable(),
  other_arms: z.array(z.string()),
  /** Verify timed out or could not start a program. That may be the agent's doing, or a fault in the command. */
  check_in_doubt: z.boolean().optional(),
  /** Whether the hook or the proxy ran. It is looked for only where a suite turns the guard on. */
  guard_ran: z.boolean().optional(),
});

export const attemptSchema = z.looseObject({
  arm: z.string(),
  outcome: z.enum(OUTCOMES),
  started_at: optional,
  finished_at: optional,
  error: optional,
  evidence: z.array(z.looseObject({ kind: z.string(), summary: z.string(), uri: optional })).default([]),
  artifacts: z.array(z.looseObject({ uri: z.string() })).default([]),
  /** Whether the task's verify command passed. Absent when it did not run. */
  verified: z.boolean().optional(),
  run: runSchema.optional(),
});

export const attemptIdSchema = z.string().regex(/^\d{13}-[\da-f]{8}$/);

/** An attempt in a file of its own. */
export const recordSchema = z.looseObject({
  /** Milliseconds since the epoch and then random digits, so that ids sort by time and differ between machines. */
  id: attemptIdSchema,
  /** The digest of the plan that it was made under. */
  plan: z.string(),
  stage: z.string(),
  /** As in `--shard 2/3`. */
  shard: z.string().optional(),
  ...attemptSchema.shape,
});

/** An attempt that has begun and not ended. One that an older version began has no id yet. */
export const runningSchema = recordSchema.pick({ plan: true, stage: true, arm: true, shard: true }).extend({
  id: attemptIdSchema.optional(),
  started_at: z.string(),
  attempt_index: z.int(),
  lease_owner: optional,
  /**
   * A hash of the lease's token, which identifies the lease without revealing the token. Null for a stage that needs no
   * lease.
   */
  lease_digest: optional,
});

export type AttemptEvidence = z.output<typeof evidenceSchema>;
export type AgentRun = z.output<typeof runSchema>;
export type Attempt = z.output<typeof attemptSchema>;
export type AttemptRecord = z.output<typeof recordSchema>;
export type Running = z.output<typeof runningSchema>;
export type Ending = Pick<Attempt, "outcome" | "error" | "evidence" | "artifacts" | "verified" | "run">;

export const skipped = (error: string): Ending => ({ outcome: "skipped", error, evidence: [], artifacts: [] });

export function attemptId(ms: number, digits = randomId()): string {
  return `${String(ms).padStart(13, "0")}-${digits.slice(0, 8)}`;
}

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

export function timestamp(ms = Date.now()): string {
  return new Date(ms).toISOString().replace(/\.\d+/, "");
}

export function randomId(): string {
  return crypto.getRandomValues(new Uint8Array(16)).toHex();
}
