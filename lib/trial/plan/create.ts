// Writes a trial's folder. It starts no agent.
import { dirname, join } from "node:path";
import { briefFileOf, TRIAL_FILES } from "../../compat/trial-files.ts";
import { exists } from "../../sys/read.ts";
import { holdsSecret } from "../../sys/secrets/shapes.ts";
import { jsonFileText } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { handOffFilesOf } from "../hand-off/plan-files.ts";
import { refusal } from "../refusal.ts";
import { randomId } from "../schema.ts";
import { readPlan, trialAt, type TrialFolder } from "../store.ts";
import { briefOf } from "./brief.ts";
import { contendersIn, type Plan, PLAN_FILE, planOfSuite, readPlanFile, type SuitePlan } from "./plan.ts";
import { firstRepeat, type PlanOptions, refuseBlank, resolveSuite } from "./resolve.ts";
import { type Suite, suiteOfOne } from "./suite.ts";

export interface Planned {
  id: string;
  folder: string;
  /** The file that lists the work, with each brief. */
  tasks_file: string;
  /** `holds_secret`: its verify or reset command seems to hold a secret, so the trial's folder is kept out of git. */
  tasks: { id: string; is_verified: boolean; holds_secret: boolean }[];
  arms: string[];
  stages: string[];
  briefs: string[];
  /** False when this very suite had been planned before. */
  created: boolean;
}

/** Plans a suite of one task, and stores it as hand-off files, which other harnesses can read. */
export function planTask(workspace: Workspace, id: string, task: string, options: PlanOptions = {}): Planned {
  const trial = trialAt(workspace, id);
  refuseBlank({ "The task": task });
  const suite = resolveSuite(workspace, suiteOfOne(id, task), options);
  publish(trial, { ...handOffFilesOf(id, suite), ...ignoredIfSecret(suite.tasks) });
  const planned = summaryOf(trial, readPlan(trial.folder, id), TRIAL_FILES.tasks);
  return { ...planned, briefs: planned.stages.map(briefFileOf) };
}

/** Plans a suite, and stores it as `plan.json`. Planning the same suite again changes nothing. */
export function planSuite(workspace: Workspace, written: Suite, options: PlanOptions & { id?: string } = {}): Planned {
  const { id = written.id } = options;
  if (id === undefined) throw written.fault(["id"], "The suite has no id", 'Add "id", or give one before --suite');
  const trial = trialAt(workspace, id);
  const { repeat, contenders, tasks, strategy } = resolveSuite(workspace, written, options);
  const stored: SuitePlan = {
    format: 1,
    id,
    description: written.description,
    repeat,
    contenders: contenders.map((contender) => ({ ...contender, arm: contender.arm.id })),
    tasks: tasks.map((task) => ({
      ...task,
      briefs: Object.fromEntries(contenders.map((
        { arm },
      ) => [arm.id, briefOf(arm, { trial: id, slot: `${task.id}-${arm.id}`, task: task.task, strategy })])),
    })),
  };
  const plan = planOfSuite(stored);
  const clash = plan.stages[firstRepeat(plan.stages)];
  if (clash) throw written.fault(["tasks"], `Two stages would be named ${clash.id}`, "Use ids without dots");
  const created = readPlanFile(trial.folder)?.digest !== plan.digest;
  if (created) publish(trial, { [PLAN_FILE]: jsonFileText(stored), ...ignoredIfSecret(tasks) });
  return { ...summaryOf(trial, plan, PLAN_FILE), created };
}

function summaryOf({ id, folder }: TrialFolder, plan: Plan, file: string): Planned {
  return {
    id,
    folder,
    tasks_file: join(folder, file),
    tasks: plan.tasks.map(({ id, verify, reset }) => ({
      id,
      is_verified: verify !== null,
      holds_secret: hasSecret({ verify, reset }),
    })),
    arms: contendersIn(plan),
    stages: plan.stages.map(({ id }) => id),
    briefs: [],
    created: true,
  };
}

type Commands = Record<"verify" | "reset", string | null>;

function hasSecret({ verify, reset }: Commands): boolean {
  return [verify, reset].some((command) => command && holdsSecret(command));
}

/** A secret in a command cannot be masked, since the command has to run. So the whole folder is kept out of git. */
function ignoredIfSecret(tasks: readonly Commands[]): Record<string, string> {
  return tasks.some(hasSecret) ? { ".gitignore": "# A verify or reset command seems to hold a secret.\n*\n" } : {};
}

/**
 * Writes the files to a hidden folder, and renames that into place. So a trial never appears half written, and if two
 * processes plan the same ID, only one succeeds.
 */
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
