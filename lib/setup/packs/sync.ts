// Brings a workspace's packs up to date. Everything is fetched and checked before anything is written.
import { dirname } from "node:path";
import { PRESETS } from "../../../presets/mod.ts";
import type { ExampleFailure } from "../../rules/examples.ts";
import { Inputs } from "../../rules/inputs.ts";
import { loadRules, ruleFileOf } from "../../rules/load.ts";
import { isPreset, pinnedSource, readExtended } from "../../rules/packs.ts";
import type { RuleFile } from "../../rules/rule-file.ts";
import { type Change, changeFiles } from "../../sys/change-plan.ts";
import { type Problem, usageError } from "../../sys/errors.ts";
import { isWithin } from "../../sys/paths.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { renewSchemas } from "../create.ts";
import { ruleFileToEdit } from "./edit-rule-file.ts";
import { fetchPack } from "./fetch.ts";
import { type PlannedPull, planPack, planPreset, type RuleChanges } from "./pull.ts";
import { packSourceOf, presetFolder } from "./source.ts";
import { type PullEffects, takeIn } from "./take-in.ts";

export interface SyncOptions {
  /** A new source, as the user typed it in the folder `cwd`. */
  from?: string;
  cwd: string;
  /** A preset, or with `from`, a folder of that source. */
  domain?: string;
  /** The preset to take when the workspace has no pack at all. */
  fallback?: string;
  dryRun?: boolean;
}

export interface Sync extends Partial<RuleChanges>, PullEffects {
  /** The workspace's rule file. Absent, like the changes, when the incoming rules do not pass. */
  file?: string;
  packs: ({ name: string; commit?: string; pin?: string } & RuleChanges)[];
  /** Rules for an arm that the manifest does not have. */
  skipped: { id: string; arm: string }[];
  examples: number;
  problems: Problem[];
  failures: ExampleFailure[];
  /** The files of `changes`. */
  files: string[];
  changes: Change[];
}

export async function sync(workspace: Workspace, options: SyncOptions): Promise<Sync> {
  const own = ruleFileToEdit(ruleFileOf(workspace));
  const pulls = await planSync(workspace, own, options);
  const report = {
    packs: pulls.map(({ name, commit, pin, changes }) => ({ name, commit, pin: pin?.file, ...changes })),
    skipped: pulls.flatMap(({ skipped = [] }) => skipped),
    examples: pulls.reduce((sum, { examples = 0 }) => sum + examples, 0),
    problems: pulls.flatMap(({ problems = [] }) => problems),
    failures: pulls.flatMap(({ failures = [] }) => failures),
  };
  if (report.problems.length + report.failures.length) {
    return { ...report, packs: [], loosened: [], made_own: [], files: [], changes: [] };
  }
  const { report: effects, changes } = await changeFiles(workspace.root, (plan) => {
    const effects = takeIn(plan, workspace, pulls);
    if (plan.steps.length) renewSchemas(plan, workspace);
    return effects;
  }, options);
  const all = (outcome: keyof RuleChanges) => pulls.flatMap(({ changes }) => changes[outcome]);
  return {
    file: own.file,
    added: all("added"),
    replaced: all("replaced"),
    kept: all("kept"),
    unchanged: all("unchanged"),
    removed: all("removed"),
    ...report,
    ...effects,
    files: changes.map(({ file }) => file),
    changes,
  };
}

async function planSync(workspace: Workspace, own: RuleFile, options: SyncOptions): Promise<PlannedPull[]> {
  const { from, cwd, domain, fallback } = options;
  const preset = (name: string) => planPreset(own, name);
  if (from) return [planPack(workspace, own, await fetchPack(workspace, packSourceOf(from, cwd), domain))];
  if (domain && isPreset(domain)) return [preset(domain)];
  if (domain) return [planPack(workspace, own, await fetchPack(workspace, presetFolder(domain, cwd)))];

  const extended = own.head.extends.filter((name) => typeof name === "string");
  const pulls = [...[...new Set(extended)].filter(isPreset).map(preset), ...await planPinned(workspace)];
  const usual = [own.head.domain, fallback].find((name) => name && isPreset(name));
  if (pulls.length + extended.length > 0) return pulls;
  if (usual) return [preset(usual)];
  throw usageError("Nothing to pull from", `Give --from, or --domain with one of ${Object.keys(PRESETS).join(", ")}`);
}

/** Fetches every pack that some layer has pinned or has yet to. Throws if one that is read in place is missing. */
async function planPinned(workspace: Workspace): Promise<PlannedPull[]> {
  const pulls: PlannedPull[] = [];
  const writable = loadRules(workspace).files.filter(({ pack }) => !pack || isWithin(workspace.root, pack.key));
  for (const { file, layer, pack } of writable) {
    for (const [index, name] of file.head.extends.entries()) {
      const source = typeof name === "string" && pinnedSource(name, file.file);
      if (source) {
        const fetched = await fetchPack(workspace, packSourceOf(source, dirname(file.file)));
        pulls.push({ ...planPack(workspace, file, fetched, source), layer: pack ? "project" : layer.kind });
      } else readExtended(file, index, new Inputs());
    }
  }
  return pulls;
}
