// Writes a trial's folder. It starts no agent.
import { dirname, join } from "node:path";
import { type Arm, findArm } from "../../arms/arm.ts";
import { taskCapabilities } from "../../arms/check.ts";
import { armsNamed, type LoadedManifest, loadManifest, noArmsError } from "../../arms/manifest.ts";
import {
  briefFileOf,
  sceneStrategyOf,
  slotOf,
  stageIdOf,
  TRIAL_FILES,
  trialFilesOf,
  UNNAMED_CAPABILITY,
} from "../../compat/trial-files.ts";
import { exists } from "../../sys/read.ts";
import { holdsSecret } from "../../sys/secrets/shapes.ts";
import { jsonFileText } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { refusal } from "../refusal.ts";
import { randomId, stageIdSchema, timestamp } from "../schema.ts";
import { trialAt, type TrialFolder } from "../store.ts";
import { briefByHand, briefInSuite } from "./brief.ts";
import { MAX_STAGES, type Plan, PLAN_FILE, planOfSuite, readPlan, roundsOf, type SuitePlan } from "./plan.ts";
import type { Suite } from "./suite.ts";

/** A one-task trial has a brief for each stage. A suite has none, and can be far larger. */
const MAX_REPEAT = 200;

export interface PlanOptions {
  arms?: readonly string[];
  capability?: string;
  sceneStrategy?: string;
  verify?: string;
  reset?: string;
  repeat?: number;
}

export interface Planned {
  id: string;
  folder: string;
  /** The file that lists the work, with each brief. */
  tasks_file: string;
  /** `holds_secret`: its verify or reset command seems to, so the trial's folder is kept out of git. */
  tasks: { id: string; is_verified: boolean; holds_secret: boolean }[];
  arms: string[];
  stages: string[];
  briefs: string[];
  /** False when this very suite had been planned before. */
  created: boolean;
}

export function planTask(workspace: Workspace, id: string, task: string, options: PlanOptions = {}): Planned {
  const { verify, reset, repeat = 1 } = options;
  const trial = trialAt(workspace, id);
  refuseBlank({ "The task": task, "--verify": verify, "--reset": reset });
  if (repeat > MAX_REPEAT) {
    throw refusal("invalid_arguments", `--repeat is at most ${MAX_REPEAT}`, { hint: "A suite may have more" });
  }
  const manifest = loadManifest(workspace);
  const arms = chooseArms(workspace, manifest, options);
  const { concurrency, timeout_seconds: timeoutSeconds, scene_strategy } = manifest.trial_defaults;
  const strategy = sceneStrategyOf(options.sceneStrategy, scene_strategy);
  // The arms take turns, so that whatever drifts during a trial costs them all alike.
  const stages = roundsOf(repeat).flatMap((round) =>
    arms.map((arm) => {
      const stage = stageIdOf(round > 1 ? `${arm.id}-r${round}` : arm.id);
      const brief = briefByHand(arm, { trial: id, slot: slotOf(stage), task, strategy }, stage);
      return { id: stage, arm, capability: capabilityOf(arm, options.capability), brief };
    })
  );
  const unfit = stages.find(({ id }) => !stageIdSchema.safeParse(id).success) ?? stages[firstRepeat(stages)];
  if (unfit) throw unfitArm(unfit.arm.id);
  const limits = { repeat, concurrency, strategy, timeoutSeconds };
  const files = trialFilesOf({ id, task, verify, reset, ...limits, createdAt: timestamp(), stages });
  publish(trial, { ...files, ...ignoredIfSecret([{ verify, reset }]) });
  return {
    ...summaryOf(trial, readPlan(trial.folder, id), TRIAL_FILES.tasks),
    briefs: stages.map(({ id }) => briefFileOf(id)),
  };
}

/** `options` take the place of the suite's own settings. Planning the same suite again changes nothing. */
export function planSuite(workspace: Workspace, written: Suite, options: PlanOptions & { id?: string } = {}): Planned {
  refuseBlank({ "--verify": options.verify, "--reset": options.reset });
  const suite = withOptions(written, options);
  const { id = suite.id } = options;
  if (id === undefined) throw suite.fault(["id"], "The suite has no id", 'Add "id", or give one before --suite');
  const trial = trialAt(workspace, id);
  const manifest = loadManifest(workspace);
  const arms = chooseArms(workspace, manifest, { ...suite, arms: suite.arms?.map(({ arm }) => arm) });
  const contenders = contendersOf(suite, arms);
  const twice = firstRepeat(suite.tasks);
  if (twice >= 0) throw suite.fault(["tasks", twice, "id"], "Two tasks have this id", "Give each an id of its own");
  const size = suite.tasks.length * contenders.length * suite.repeat;
  if (size > MAX_STAGES) {
    throw suite.fault(["repeat"], `That is ${size} stages, and a trial has at most ${MAX_STAGES}`, "Split the suite");
  }
  const { timeout_seconds, scene_strategy } = manifest.trial_defaults;
  const strategy = sceneStrategyOf(options.sceneStrategy, scene_strategy);
  const tasks = suite.tasks.map((own) => {
    const { id: name, task, ...settings } = { ...suite, ...own };
    const briefOf = (arm: Arm) => briefInSuite(arm, { trial: id, slot: `${name}-${arm.id}`, task, strategy });
    return {
      id: name,
      task,
      verify: settings.verify ?? null,
      reset: settings.reset ?? null,
      timeout_seconds: settings.timeout_seconds ?? timeout_seconds,
      briefs: Object.fromEntries(arms.map((arm) => [arm.id, briefOf(arm)])),
    };
  });
  const stored: SuitePlan = { format: 1, id, description: suite.description, repeat: suite.repeat, contenders, tasks };
  const plan = planOfSuite(stored);
  const clash = plan.stages[firstRepeat(plan.stages)];
  if (clash) throw suite.fault(["tasks"], `Two stages would be named ${clash.id}`, "Use ids without dots");
  const created = !exists(join(trial.folder, PLAN_FILE)) || readPlan(trial.folder, id).digest !== plan.digest;
  if (created) publish(trial, { [PLAN_FILE]: jsonFileText(stored), ...ignoredIfSecret(tasks) });
  return { ...summaryOf(trial, plan, PLAN_FILE), created };
}

/** An empty command exits 0, and would verify anything. */
function refuseBlank(texts: Record<string, string | undefined>): void {
  const [name] = Object.entries(texts).find(([, text]) => text?.trim() === "") ?? [];
  if (name) throw refusal("invalid_arguments", `${name} is blank`);
}

function withOptions(suite: Suite, options: PlanOptions): Suite {
  const { verify = suite.verify, reset = suite.reset, repeat = suite.repeat, capability = suite.capability } = options;
  const arms = options.arms?.length ? options.arms.map((arm) => ({ arm })) : suite.arms;
  return { ...suite, arms, verify, reset, repeat, capability };
}

function contendersOf(suite: Suite, arms: readonly Arm[]): SuitePlan["contenders"] {
  const entries: NonNullable<Suite["arms"]> = suite.arms ?? arms.map(({ id }) => ({ arm: id }));
  const unguarded = entries.filter(({ guard }) => guard === false).map(({ arm }) => findArm(arms, arm));
  const contenders = entries.flatMap(({ arm: name, id, guard }) => {
    const arm = findArm(arms, name);
    return !arm ? [] : {
      id: id ?? (guard === false ? `${arm.id}-unguarded` : arm.id),
      arm: arm.id,
      // Beside a run without the guard, the same arm's other runs are the ones with it.
      guard: guard ?? (unguarded.includes(arm) || undefined),
      capability: capabilityOf(arm, suite.capability),
    };
  });
  const twice = firstRepeat(contenders);
  if (twice >= 0) throw suite.fault(["arms", twice], "This arm is there twice", 'Remove one, or give it another "id"');
  const unfit = contenders.find(({ id }) => !stageIdSchema.safeParse(id).success);
  if (unfit) throw unfitArm(unfit.id);
  return contenders;
}

/** In the manifest's order. */
function chooseArms(
  workspace: Workspace,
  manifest: LoadedManifest,
  { arms = [], capability }: Pick<PlanOptions, "arms" | "capability">,
): Arm[] {
  const [problem] = manifest.problems;
  // A broken arm would drop out of the comparison unseen.
  if (problem && arms.length === 0) {
    throw refusal("invalid_manifest", problem.message, { at: problem.at, hint: "Fix that arm, or name the others" });
  }
  if (manifest.arms.length === 0) throw noArmsError(workspace);
  const able = (arm: Arm) => capability === undefined || arm.capabilities.includes(capability);
  const named = armsNamed(manifest, arms);
  const unable = named.filter((arm) => !able(arm)).map(({ id }) => id);
  const chosen = manifest.arms.filter((arm) => named.length ? named.includes(arm) : able(arm));
  if (chosen.length && unable.length === 0) return chosen;
  throw refusal("unknown_capability", `"${capability}" is not declared by ${unable.join(", ") || "any arm"}`, {
    at: workspace.manifestFile,
    hint: "Check the arms' capabilities",
  });
}

function capabilityOf(arm: Arm, asked: string | undefined): string {
  return asked ?? taskCapabilities(arm)[0] ?? arm.capabilities[0] ?? UNNAMED_CAPABILITY;
}

/** The index of the first id that repeats an earlier one, or -1. Some file systems ignore case. */
function firstRepeat(items: readonly { id: string }[]): number {
  const seen = new Set<string>();
  for (const [index, { id }] of items.entries()) if (seen.add(id.toLowerCase()).size <= index) return index;
  return -1;
}

function unfitArm(id: string): Error {
  return refusal("invalid_arm_id", `The arm ${JSON.stringify(id)} cannot have files of its own`, {
    hint: "Give it a short id without slashes, unlike any other arm's",
  });
}

function summaryOf({ id, folder }: TrialFolder, { tasks, stages }: Plan, file: string): Planned {
  return {
    id,
    folder,
    tasks_file: join(folder, file),
    tasks: tasks.map(({ id, verify, reset }) => ({
      id,
      is_verified: verify !== null,
      holds_secret: hasSecret({ verify, reset }),
    })),
    arms: [...new Set(stages.map(({ contender }) => contender))],
    stages: stages.map(({ id }) => id),
    briefs: [],
    created: true,
  };
}

type Commands = Partial<Record<"verify" | "reset", string | null>>;

function hasSecret({ verify, reset }: Commands): boolean {
  return [verify, reset].some((command) => command && holdsSecret(command));
}

/** The plan needs its commands whole, so one with a secret must not be committed. */
function ignoredIfSecret(tasks: readonly Commands[]): Record<string, string> {
  return tasks.some(hasSecret) ? { ".gitignore": "# A verify or reset command seems to hold a secret.\n*\n" } : {};
}

/** The folder appears whole or not at all, and of several planners only one can rename theirs into place. */
function publish({ id, folder, files }: TrialFolder, texts: Record<string, string>): void {
  const taken = () =>
    refusal("trial_exists", `Trial ${id} already exists, and a plan never changes`, {
      at: folder,
      hint: "Choose another ID, or delete that folder with its results",
    });
  if (exists(folder)) throw taken();
  const staging = join(dirname(folder), `.${id}.${randomId().slice(0, 8)}.staging`);
  files.makeFolder(staging);
  try {
    for (const [name, text] of Object.entries(texts)) files.write(join(staging, name), text);
    files.rename(staging, folder);
  } catch (error) {
    files.remove(staging);
    throw exists(folder) ? taken() : error;
  }
}
