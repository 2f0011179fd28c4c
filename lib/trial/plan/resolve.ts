// Checks a suite against the manifest, and fills in what the suite leaves to it: the arms and the defaults.
import { type Arm, findArm } from "../../arms/arm.ts";
import { taskCapabilities } from "../../arms/check.ts";
import { armsNamed, type LoadedManifest, loadManifest, noArmsError } from "../../arms/manifest.ts";
import { sceneStrategyOf, UNNAMED_CAPABILITY } from "../../compat/trial-files.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { refusal } from "../refusal.ts";
import { stageIdSchema } from "../schema.ts";
import { MAX_STAGES, type SuitePlan } from "./plan.ts";
import type { Suite } from "./suite.ts";

/** The flags of `cocktail plan`. Each takes the place of the suite's own setting. */
export interface PlanOptions {
  arms?: readonly string[];
  capability?: string;
  sceneStrategy?: string;
  verify?: string;
  reset?: string;
  repeat?: number;
}

/** An arm as a suite enters it. One arm can be entered twice under different ids, with the guard on and off. */
interface Contender {
  id: string;
  arm: Arm;
  guard: boolean | undefined;
  capability: string;
}

export interface ResolvedSuite {
  repeat: number;
  contenders: Contender[];
  tasks: Omit<SuitePlan["tasks"][number], "briefs">[];
  /** Which of an arm's `scene_briefs` applies. */
  strategy: string;
  /** The manifest's wish, passed on to other harnesses. `trial exec` always runs one stage at a time. */
  concurrency: string;
}

export function resolveSuite(workspace: Workspace, written: Suite, options: PlanOptions): ResolvedSuite {
  refuseBlank({ "--verify": options.verify, "--reset": options.reset });
  const suite = withOptions(written, options);
  const manifest = loadManifest(workspace);
  const contenders = contendersOf(suite, chooseArms(workspace, manifest, suite));
  const twice = firstRepeat(suite.tasks);
  if (twice >= 0) throw suite.fault(["tasks", twice, "id"], "Two tasks have this id", "Give each an id of its own");
  const size = suite.tasks.length * contenders.length * suite.repeat;
  if (size > MAX_STAGES) {
    throw suite.fault(["repeat"], `That is ${size} stages, and a trial has at most ${MAX_STAGES}`, "Split the suite");
  }
  const defaults = manifest.trial_defaults;
  const tasks = suite.tasks.map((own) => {
    const { id, task, verify = null, reset = null, timeout_seconds = defaults.timeout_seconds } = { ...suite, ...own };
    return { id, task, verify, reset, timeout_seconds };
  });
  const strategy = sceneStrategyOf(options.sceneStrategy, defaults.scene_strategy);
  return { repeat: suite.repeat, contenders, tasks, strategy, concurrency: defaults.concurrency };
}

/** A blank command exits 0, so as a verify command it would pass every run. */
export function refuseBlank(texts: Record<string, string | undefined>): void {
  const [name] = Object.entries(texts).find(([, text]) => text?.trim() === "") ?? [];
  if (name) throw refusal("invalid_arguments", `${name} is blank`);
}

function withOptions(suite: Suite, options: PlanOptions): Suite {
  const { verify = suite.verify, reset = suite.reset, repeat = suite.repeat, capability = suite.capability } = options;
  const arms = options.arms?.length ? options.arms.map((arm) => ({ arm })) : suite.arms;
  return { ...suite, arms, verify, reset, repeat, capability };
}

/** The arms that the suite names, or else all that have its capability, in the manifest's order. */
function chooseArms(workspace: Workspace, manifest: LoadedManifest, { arms = [], capability }: Suite): Arm[] {
  const [problem] = manifest.problems;
  // With "all arms", one that the manifest fails to define would be left out of the trial without a word.
  if (problem && arms.length === 0) {
    throw refusal("invalid_manifest", problem.message, { at: problem.at, hint: "Fix that arm, or name the others" });
  }
  if (manifest.arms.length === 0) throw noArmsError(workspace);
  const able = (arm: Arm) => capability === undefined || arm.capabilities.includes(capability);
  const named = armsNamed(manifest, arms.map(({ arm }) => arm));
  const unable = named.filter((arm) => !able(arm)).map(({ id }) => id);
  const chosen = manifest.arms.filter((arm) => named.length ? named.includes(arm) : able(arm));
  if (chosen.length && unable.length === 0) return chosen;
  throw refusal("unknown_capability", `"${capability}" is not declared by ${unable.join(", ") || "any arm"}`, {
    at: workspace.manifestFile,
    hint: "Check the arms' capabilities",
  });
}

function contendersOf(suite: Suite, arms: readonly Arm[]): Contender[] {
  const listed = suite.usesManifestOrder ? undefined : suite.arms;
  const entries: NonNullable<Suite["arms"]> = listed ?? arms.map(({ id }) => ({ arm: id }));
  const unguarded = entries.filter(({ guard }) => guard === false).map(({ arm }) => findArm(arms, arm));
  const contenders = entries.flatMap(({ arm: name, id, guard }) => {
    const arm = findArm(arms, name);
    return !arm ? [] : {
      id: id ?? (guard === false ? `${arm.id}-unguarded` : arm.id),
      arm,
      // If an arm is also entered with the guard off, its other entries are taken to have the guard on.
      guard: guard ?? (unguarded.includes(arm) || undefined),
      capability: suite.capability ?? taskCapabilities(arm)[0] ?? arm.capabilities[0] ?? UNNAMED_CAPABILITY,
    };
  });
  const twice = firstRepeat(contenders);
  if (listed && twice >= 0) {
    throw suite.fault(["arms", twice], "This arm is there twice", 'Remove one, or give it another "id"');
  }
  refuseUnfitNames(contenders, ({ id }) => id);
  return contenders;
}

/** Each item's id becomes part of a file name, so it must be valid in one and differ from the others. */
export function refuseUnfitNames<Item extends { id: string }>(items: readonly Item[], armOf: (item: Item) => string) {
  const unfit = items.find(({ id }) => !stageIdSchema.safeParse(id).success) ?? items[firstRepeat(items)];
  if (!unfit) return;
  throw refusal("invalid_arm_id", `The arm ${JSON.stringify(armOf(unfit))} cannot have files of its own`, {
    hint: "Give it a short id without slashes, unlike any other arm's",
  });
}

/** The index of the first id that repeats an earlier one, or -1. Case is ignored, as some file systems ignore it. */
export function firstRepeat(items: readonly { id: string }[]): number {
  const seen = new Set<string>();
  for (const [index, { id }] of items.entries()) if (seen.add(id.toLowerCase()).size <= index) return index;
  return -1;
}
