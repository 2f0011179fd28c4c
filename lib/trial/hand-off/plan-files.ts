// The hand-off files are mcp-cocktail's way to store a suite of one task: a brief for each stage and three JSON files,
// which other harnesses read and users may edit. This turns a suite into those files, and the files into a plan.
import assert from "node:assert";
import { join } from "node:path";
import type * as z from "zod";
import {
  metaSchema,
  slotOf,
  stageIdOf,
  stateSchemaWith,
  tasksSchema,
  TRIAL_FILES,
  trialFilesOf,
} from "../../compat/trial-files.ts";
import { exists } from "../../sys/read.ts";
import { shellQuote } from "../../sys/text.ts";
import { canonicalJson } from "../../sys/values.ts";
import { briefOf } from "../plan/brief.ts";
import { type History, NO_HISTORY, type Plan, PLAN_FILE, roundsOf, type Stage, TRIALS_FOLDER } from "../plan/plan.ts";
import { refuseUnfitNames, type ResolvedSuite } from "../plan/resolve.ts";
import { readTrialFile, refusal } from "../refusal.ts";
import { attemptIdSchema, attemptSchema, digestOf, recordSchema, stageIdSchema, timestamp } from "../schema.ts";

/** Each stage gets a file for its brief, and the state file lists them all. */
const MAX_REPEAT = 200;

export const usesHandOffFiles = (folder: string) => !exists(join(folder, PLAN_FILE));

/** The text of each file, by name. */
export function handOffFilesOf(id: string, suite: ResolvedSuite): Record<string, string> {
  const { repeat, contenders, tasks: [only], strategy, concurrency } = suite;
  assert(only && suite.tasks.length === 1, "Hand-off files hold one task");
  if (repeat > MAX_REPEAT) {
    throw refusal("invalid_arguments", `--repeat is at most ${MAX_REPEAT}`, { hint: "A suite may have more" });
  }
  const stages = roundsOf(repeat).flatMap((round) =>
    contenders.map(({ arm, capability }) => {
      const slot = round > 1 ? `${arm.id}-r${round}` : arm.id;
      const stage = stageIdOf(slot);
      const brief = briefOf(arm, { trial: id, slot, task: only.task, strategy }) + byHandSection(id, stage, arm.id);
      return { id: stage, arm, capability, brief };
    })
  );
  refuseUnfitNames(stages, ({ arm }) => arm.id);
  return trialFilesOf({ ...only, id, repeat, concurrency, strategy, createdAt: timestamp(), stages });
}

/** A stored brief may be handed to any agent, so it also says how to take the lease and where to leave a report. */
function byHandSection(trial: string, stage: string, arm: string): string {
  const turn = `${trial} --stage ${shellQuote(stage)} --arm ${shellQuote(arm)} --owner NAME --token TOKEN`;
  return `
## Lease and report file

Hold the workspace's lease while you work. Nothing is rolled back for you.

    cocktail trial acquire ${trial} --owner NAME
    cocktail trial begin ${turn}
    cocktail trial finish ${turn} --outcome OUTCOME --evidence '{"kind":"read-back","summary":"..."}'
    cocktail trial release ${trial} --owner NAME --token TOKEN

Also write your report to \`${TRIALS_FOLDER}/${trial}/${slotOf(stage)}.md\`, with your calls in order, the number of \
steps and retries, and the verdict.
`;
}

const LEASE_IS_HELD = "\n## This run\n\n`cocktail trial exec` started you and holds the lease, so skip the " +
  "lease commands. Give your report as your last message, not as a file, with the answer and the verdict in it.\n";

/**
 * `trial exec` holds the lease itself, so its agent gets the brief without `section`. An older or edited brief speaks
 * of the lease in other words, which cannot be cut out, so a note overrides them.
 */
function briefForExec(stored: string, section: string): string {
  if (stored.includes(section)) return stored.replace(section, "");
  return /\blease\b/i.test(stored) ? stored + LEASE_IS_HELD : stored;
}

const stateSchema = stateSchemaWith(stageIdSchema, attemptSchema);

/** A folder without these files gives a plan with no stages. The earliest trials were only folders of reports. */
export function readHandOffPlan(folder: string, trial: string): Plan {
  const meta = readTrialFile(join(folder, TRIAL_FILES.meta), metaSchema);
  const state = readTrialFile(join(folder, TRIAL_FILES.state), stateSchema);
  const rows = new Map(readTrialFile(join(folder, TRIAL_FILES.tasks), tasksSchema)?.map((row) => [row.stage_id, row]));
  const { task_description: text = "", verify = null, reset = null } = meta ?? {};
  // The task only borrows the trial's id, so the id is no part of its key.
  const task = { id: trial, text, verify, reset, key: JSON.stringify([text, verify]) };
  const rounds = new Map<string, number>();
  const stages = (state?.stages ?? []).map(({ id, assigned_arm: arm, capability, ...stored }): Stage => {
    const round = (rounds.get(arm) ?? 0) + 1;
    rounds.set(arm, round);
    const { task: brief = "", timeout_seconds = 0, requires_mutation_lease = true } = rows.get(id) ?? {};
    return {
      id,
      task,
      round,
      arm,
      contender: arm,
      capability,
      brief: briefForExec(brief, byHandSection(trial, id, arm)),
      timeoutSeconds: timeout_seconds,
      needsLease: requires_mutation_lease,
      fallbackArms: stored.fallback_arms,
      dependsOn: stored.depends_on,
    };
  });
  // Stored attempts record this digest, so what goes into it must never change.
  const work = stages.map(({ id, arm, timeoutSeconds }) => [id, arm, rows.get(id)?.task ?? "", timeoutSeconds]);
  const digest = digestOf(canonicalJson([{ id: trial, text, verify, reset }, work]));
  const history = state ? historyIn(state, digest) : NO_HISTORY;
  return { description: "", tasks: [task], stages, digest, isEditable: true, history };
}

/** The state file holds what older versions recorded, which has no attempt id, and copies of what was recorded since. */
function historyIn({ stages, ...state }: z.output<typeof stateSchema>, digest: string): History {
  const isAttemptId = (id: unknown) => attemptIdSchema.safeParse(id).success;
  return {
    attempts: new Map(stages.map(({ id, attempts }) => [id, attempts.filter(({ id }) => !isAttemptId(id))])),
    copies: stages.flatMap(({ attempts }) => attempts.flatMap((one) => recordSchema.safeParse(one).data ?? [])),
    running: stages.flatMap(({ id: stage, running }) => {
      // A running attempt with an id is a copy, perhaps from another checkout. The real one is kept beside the lease.
      if (!running || running.id) return [];
      const { lease_token, lease_digest, ...rest } = running;
      return { ...rest, plan: digest, stage, lease_digest: lease_token ? digestOf(lease_token) : lease_digest };
    }),
    circuits: state.inherited_circuits ?? state.circuits,
    observations: state.observations.filter(({ observation_id }) => !isAttemptId(observation_id)),
    updatedAt: state.updated_at,
  };
}
