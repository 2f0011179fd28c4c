// What a trial is to run. Every trial is a suite: each of its arms runs each of its tasks, in one or more rounds.
// A plan is stored as `plan.json`, or as the files that `../hand-off/` reads and writes.
import { join } from "node:path";
import * as z from "zod";
import type { Circuit } from "../../compat/trial-files.ts";
import { canonicalJson } from "../../sys/values.ts";
import { readTrialFile } from "../refusal.ts";
import { type Attempt, type AttemptRecord, digestOf, type Running, stageIdSchema } from "../schema.ts";

export const TRIALS_FOLDER = "docs/trials";
export const PLAN_FILE = "plan.json";
export const MAX_STAGES = 20_000;
export const MAX_TIMEOUT_SECONDS = 86_400;

export interface Task {
  id: string;
  text: string;
  verify: string | null;
  reset: string | null;
  /** The scorecard takes tasks of different trials to be one task if they have the same key. */
  key: string;
}

/** One run of one task by one arm. */
export interface Stage {
  id: string;
  task: Task;
  /** Which repeat it is, from 1. */
  round: number;
  arm: string;
  /** The name that it is scored under. A suite can enter one arm twice, with the guard on and off. */
  contender: string;
  /** Turns the guard on or off for this stage. Undefined leaves it as the user has set it. */
  guard?: boolean;
  capability: string;
  /** The prompt that `trial exec` gives the agent. */
  brief: string;
  timeoutSeconds: number;
  /** This and the next two have other values than true, [] and [] only where a user has edited the hand-off files. */
  needsLease: boolean;
  fallbackArms: string[];
  dependsOn: string[];
}

/** Results that are stored inside the plan's own files. New attempts follow on from them. */
export interface History {
  /** By stage, the attempts of mcp-cocktail and cocktail 0.1.0, which gave an attempt neither an id nor a file. */
  attempts: ReadonlyMap<string, readonly Attempt[]>;
  /** Copies of attempts that have files of their own. A checkout may have been given only the copies. */
  copies: readonly AttemptRecord[];
  running: readonly Running[];
  circuits: Readonly<Record<string, Circuit>>;
  observations: readonly object[];
  updatedAt: string | null;
}

export const NO_HISTORY: History = {
  attempts: new Map(),
  copies: [],
  running: [],
  circuits: {},
  observations: [],
  updatedAt: null,
};

export interface Plan {
  description: string;
  tasks: Task[];
  /** In the order in which they run. */
  stages: Stage[];
  /** A hash of the work, the same wherever and whenever it was planned. Each attempt records its plan's digest. */
  digest: string;
  /** Whether users may edit the plan between runs. If so, attempts that record an earlier digest still count. */
  isEditable: boolean;
  history: History;
}

const suitePlanSchema = z.object({
  format: z.literal(1, "Only format 1 is supported"),
  id: z.string(),
  description: z.string(),
  repeat: z.int().min(1),
  contenders: z.array(
    z.object({ id: stageIdSchema, arm: z.string(), guard: z.boolean().optional(), capability: z.string() }),
  ),
  tasks: z.array(z.object({
    id: stageIdSchema,
    task: z.string(),
    verify: z.string().nullable(),
    reset: z.string().nullable(),
    timeout_seconds: z.number().positive().max(MAX_TIMEOUT_SECONDS),
    /** By arm. */
    briefs: z.record(z.string(), z.string()),
  })),
}).refine(
  ({ repeat, contenders, tasks }) => repeat * Math.max(1, contenders.length * tasks.length) <= MAX_STAGES,
  `A trial has at most ${MAX_STAGES} stages`,
);

/** The content of `plan.json`. */
export type SuitePlan = z.output<typeof suitePlanSchema>;

/** Undefined if the folder has no `plan.json`. */
export function readPlanFile(folder: string): Plan | undefined {
  const suite = readTrialFile(join(folder, PLAN_FILE), suitePlanSchema);
  return suite && planOfSuite(suite);
}

/** The arms take turns at each task, so that a change during the trial, such as a slower network, affects all alike. */
export function planOfSuite(suite: SuitePlan): Plan {
  const entries = suite.tasks.map(({ id, task: text, verify, reset, ...rest }) => ({
    task: { id, text, verify, reset, key: JSON.stringify([id, text, verify]) },
    ...rest,
  }));
  const stages = roundsOf(suite.repeat).flatMap((round) =>
    entries.flatMap(({ task, briefs, timeout_seconds }) =>
      suite.contenders.map(({ id, arm, guard, capability }): Stage => ({
        id: `${task.id}.${id}.${round}`,
        task,
        round,
        arm,
        contender: id,
        guard,
        capability,
        brief: briefs[arm] ?? "",
        timeoutSeconds: timeout_seconds,
        needsLease: true,
        fallbackArms: [],
        dependsOn: [],
      }))
    )
  );
  const tasks = entries.map(({ task }) => task);
  const digest = digestOf(canonicalJson(suite));
  return { description: suite.description, tasks, stages, digest, isEditable: false, history: NO_HISTORY };
}

export const roundsOf = (repeat: number) => Array.from({ length: repeat }, (_, index) => index + 1);

export const contendersIn = ({ stages }: Plan) => [...new Set(stages.map(({ contender }) => contender))];

/** Undefined if the plan has several tasks. */
export const onlyTaskOf = ({ tasks }: Plan) => tasks.length === 1 ? tasks[0] : undefined;
