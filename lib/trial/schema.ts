// A trial's files, as mcp-cocktail 0.4.0 wrote them. Keys that cocktail does not know are kept.
import { createHash } from "node:crypto";
import { z } from "zod";
import { observationSchema } from "../workspace/observations.ts";

export const OUTCOMES = ["succeeded", "partial", "failed", "skipped"] as const;
export type Outcome = typeof OUTCOMES[number];

const filled = z.string().refine((text) => text.trim() !== "", "It must not be blank");
const optional = z.string().nullable().default(null);

export const evidenceSchema = z.strictObject({
  kind: filled,
  summary: filled,
  uri: optional,
  observed_at: optional,
  verifier_arm: optional,
});

export const artifactSchema = z.strictObject({
  uri: filled,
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
});

const attemptSchema = z.looseObject({
  arm: z.string(),
  outcome: z.enum(OUTCOMES),
  started_at: optional,
  finished_at: optional,
  error: optional,
  evidence: z.array(z.looseObject({ kind: z.string(), summary: z.string(), uri: optional })).default([]),
  artifacts: z.array(z.looseObject({ uri: z.string() })).default([]),
  /** Whether the trial's verify command passed. Absent when it did not run. */
  verified: z.boolean().optional(),
  run: runSchema.optional(),
});

const runningSchema = z.looseObject({
  arm: z.string(),
  started_at: z.string(),
  attempt_index: z.int(),
  lease_owner: optional,
  lease_token: optional,
  /** Tells the lease apart without giving it away. Null for a stage that needs none. */
  lease_digest: optional,
}).transform((running) => ({
  ...running,
  lease_token: null,
  lease_digest: running.lease_token ? digestOf(running.lease_token) : running.lease_digest,
  // A finish is one write here, so a mark that a crashed 0.4.0 left means nothing.
  finishing: false,
}));

/** It becomes part of file names. */
export const stageIdSchema = z.string().regex(/^[^\\/\p{Cc}]{1,150}$/u, "It cannot be part of a file name");

const stageSchema = z.looseObject({
  id: stageIdSchema,
  capability: z.string(),
  assigned_arm: z.string(),
  fallback_arms: z.array(z.string()).default([]),
  depends_on: z.array(z.string()).default([]),
  outcome: z.enum(["pending", "running", ...OUTCOMES]),
  attempts: z.array(attemptSchema).default([]),
  running: runningSchema.nullish(),
});

const circuitSchema = z.looseObject({
  arm: z.string(),
  capability: z.string(),
  state: z.string(),
  consecutive_failures: z.int(),
  last_outcome: optional,
  updated_at: optional,
});

export const stateSchema = z.looseObject({
  schema_version: z.literal(1, "Only schema_version 1 is supported"),
  trial_id: z.string(),
  updated_at: optional,
  stages: z.array(stageSchema),
  observations: z.array(observationSchema).default([]),
  journal_pending: z.array(observationSchema).default([]),
  circuits: z.record(z.string(), circuitSchema).default({}),
});

export const metaSchema = z.looseObject({ task_description: z.string(), verify: optional, reset: optional });

export const tasksSchema = z.array(z.looseObject({
  stage_id: z.string(),
  requires_mutation_lease: z.boolean().default(true),
  timeout_seconds: z.number().positive().max(86_400).default(300),
  task: z.string().default(""),
}));

export type Evidence = z.output<typeof evidenceSchema>;
export type Artifact = z.output<typeof artifactSchema>;
export type Run = z.output<typeof runSchema>;
export type Attempt = z.output<typeof attemptSchema>;
export type Running = z.output<typeof runningSchema>;
export type Stage = z.output<typeof stageSchema>;
export type State = z.output<typeof stateSchema>;

export function digestOf(token: string): string {
  return createHash("sha256").update(token).digest("hex").slice(0, 16);
}

export function timestamp(ms = Date.now()): string {
  return new Date(ms).toISOString().replace(/\.\d+/, "");
}

export function randomId(): string {
  return crypto.getRandomValues(new Uint8Array(16)).toHex();
}
