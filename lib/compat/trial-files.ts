// The format of a trial's hand-off files, which is mcp-cocktail 0.4.0's. Other harnesses read them, so `plan ID TASK`
// still writes them. 0.4.0 and cocktail 0.1.0 kept attempts only in the state file. Now each attempt has a file of its
// own, and the state file gets a copy.
import * as z from "zod";
import { jsonFileText } from "../sys/values.ts";
import { LEASE_FOLDER, LEASED_RESOURCE } from "./lease.ts";

export const TRIAL_FILES = {
  state: "trial-state.json",
  meta: "trial-meta.json",
  tasks: "trial-tasks.json",
  complete: ".plan-complete",
};
export const SCENE_STRATEGIES = ["auto", "instant_reload", "temp_scene"] as const;
/** The capability of an arm that declares none. */
export const UNNAMED_CAPABILITY = "benchmark-task";

/** Matches the table that 0.4.0 wrote in docs/tooling-scorecard.md, unless someone has edited a row of it. */
export const OLD_SCORECARD =
  /^\| Arm ID \| Arm Name \| Trials \|.*\r?\n[|-]+(?:\r?\n\| `.*\| [\d.]+% \| [\d.]+ \| \d+ \| (?:Recommended|Use with Caution|Not Recommended) \|)+(?=\r?\n\r?\n|\s*$(?![^]))/m;

const optional = z.string().nullable().default(null);

export const stageIdOf = (slot: string) => `arm-${slot}`;

/** What a stage's brief and report are named after: its arm, and from the second repeat on, the round too. */
export const slotOf = (stageId: string) => stageId.replace(/^arm-/, "");

export const briefFileOf = (stageId: string) => `brief-${slotOf(stageId)}.md`;

/** The first that is not "auto": what the user asked for, then the manifest's default. */
export function sceneStrategyOf(...choices: (string | undefined)[]): string {
  return choices.find((choice) => choice && choice !== "auto") ?? "instant_reload";
}

export const metaSchema = z.looseObject({ task_description: z.string(), verify: optional, reset: optional });

export const tasksSchema = z.array(z.looseObject({
  stage_id: z.string(),
  requires_mutation_lease: z.boolean().default(true),
  timeout_seconds: z.number().positive().max(86_400).default(300),
  task: z.string().default(""),
}));

const circuitSchema = z.looseObject({
  arm: z.string(),
  capability: z.string(),
  state: z.string(),
  consecutive_failures: z.int(),
  last_outcome: optional,
  updated_at: optional,
});

export type Circuit = z.output<typeof circuitSchema>;

const runningSchema = z.object({
  /** Absent if mcp-cocktail or cocktail 0.1.0 began the attempt. */
  id: z.string().optional(),
  arm: z.string(),
  started_at: z.string(),
  attempt_index: z.int(),
  lease_owner: optional,
  /** 0.4.0 wrote the token itself, and cocktail 0.1.0 its digest. */
  lease_token: optional,
  lease_digest: optional,
});

/** The state file, around the caller's own schemas for a stage's id and for an attempt. */
export function stateSchemaWith<Attempt>(id: z.ZodType<string>, attempt: z.ZodType<Attempt>) {
  return z.object({
    schema_version: z.literal(1, "Only schema_version 1 is supported"),
    updated_at: optional,
    stages: z.array(z.object({
      id,
      capability: z.string(),
      assigned_arm: z.string(),
      fallback_arms: z.array(z.string()).default([]),
      depends_on: z.array(z.string()).default([]),
      attempts: z.array(attempt).default([]),
      running: runningSchema.nullish(),
    })),
    observations: z.array(z.looseObject({})).default([]),
    circuits: z.record(z.string(), circuitSchema).default({}),
    inherited_circuits: z.record(z.string(), circuitSchema).optional(),
  });
}

interface StageState {
  id: string;
  arm: string;
  capability: string;
  fallbackArms?: readonly string[];
  dependsOn?: readonly string[];
  outcome?: string;
  attempts?: readonly object[];
  running?: object;
}

interface TrialState {
  id: string;
  updatedAt: string | null;
  stages: readonly StageState[];
  observations?: readonly object[];
  circuits?: Readonly<Record<string, Circuit>>;
}

/** A trial's state as 0.4.0 stored it, and as `trial status`, `begin` and `finish` still answer. */
export function stateOf({ id, updatedAt, stages, observations = [], circuits = {} }: TrialState) {
  return {
    schema_version: 1,
    trial_id: id,
    updated_at: updatedAt,
    stages: stages.map((stage) => ({
      id: stage.id,
      capability: stage.capability,
      assigned_arm: stage.arm,
      fallback_arms: stage.fallbackArms ?? [],
      depends_on: stage.dependsOn ?? [],
      outcome: stage.outcome ?? "pending",
      attempts: stage.attempts ?? [],
      running: stage.running && { ...stage.running, lease_token: null, finishing: false },
    })),
    observations,
    journal_pending: [],
    circuits,
  };
}

/** Reads the state file without dropping unknown keys, so that it can be written back. */
export const revisableStateSchema = z.looseObject({ stages: z.array(z.looseObject({ id: z.string() })) });

/**
 * The stored state, brought up to date. `inheritedCircuits` are the circuits before any attempt that has a file of its
 * own. They are saved too, or reading those attempts again would count their failures twice.
 */
export function revisedState(
  stored: z.output<typeof revisableStateSchema>,
  { updated_at, stages, observations, circuits }: ReturnType<typeof stateOf>,
  inheritedCircuits: Readonly<Record<string, Circuit>>,
) {
  const byId = new Map(stages.map((stage) => [stage.id, stage]));
  return {
    ...stored,
    updated_at,
    stages: stored.stages.map((stage) => {
      const { outcome, attempts, running } = byId.get(stage.id) ?? stage;
      return { ...stage, outcome, attempts, running };
    }),
    observations,
    circuits,
    inherited_circuits: inheritedCircuits,
  };
}

interface NewTrial {
  id: string;
  task: string;
  verify: string | null;
  reset: string | null;
  repeat: number;
  concurrency: string;
  strategy: string;
  timeout_seconds: number;
  createdAt: string;
  stages: readonly {
    id: string;
    arm: { id: string; kind: string; type: string; description: string; capabilities: readonly string[] };
    capability: string;
    brief: string;
  }[];
}

/** The text of each file of a new trial, by name. */
export function trialFilesOf(trial: NewTrial): Record<string, string> {
  const { id, verify, reset, repeat, concurrency, stages } = trial;
  const limits = { scene_strategy: trial.strategy, timeout_seconds: trial.timeout_seconds };
  const meta = {
    id,
    task_description: trial.task,
    arms: [...new Set(stages.map(({ arm }) => arm.id))],
    concurrency,
    ...limits,
    created_at: trial.createdAt,
    lifecycle: {
      phase: "planned",
      executed: false,
      executor: null,
      note: "Planning started no agent and reset nothing.",
    },
    execution_contract: {
      requested_concurrency: concurrency,
      lease_directory: LEASE_FOLDER,
      state_file: TRIAL_FILES.state,
      note: "A harness must hold each task's shared_resources while it runs the task.",
    },
    verify: verify ?? undefined,
    reset: reset ?? undefined,
    repeat: repeat > 1 ? repeat : undefined,
  };
  const tasks = stages.map(({ id: stage_id, arm, capability, brief }) => ({
    name: `Trial_${id}_${slotOf(stage_id).replaceAll("-", "_")}`,
    arm: arm.id,
    stage_id,
    description: arm.description,
    arm_type: arm.type,
    capabilities: arm.capabilities,
    evidence_capability: capability,
    requires_exclusive_input: arm.kind === "gui",
    shared_resources: [LEASED_RESOURCE],
    requires_mutation_lease: true,
    requested_concurrency: concurrency,
    timeout_seconds: limits.timeout_seconds,
    scene_strategy: limits.scene_strategy,
    task: brief,
  }));
  const pending = stages.map((stage) => ({ ...stage, arm: stage.arm.id }));

  return {
    ...Object.fromEntries(stages.map(({ id, brief }) => [briefFileOf(id), brief])),
    [TRIAL_FILES.meta]: jsonFileText(meta),
    [TRIAL_FILES.tasks]: jsonFileText(tasks),
    [TRIAL_FILES.state]: jsonFileText(stateOf({ id, updatedAt: trial.createdAt, stages: pending })),
    [TRIAL_FILES.complete]: "schema_version=1\n",
  };
}
