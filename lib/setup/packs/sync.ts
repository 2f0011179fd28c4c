// Brings a workspace's packs up to date. Everything is fetched and checked before anything is written.
import { dirname } from "node:path";
import { PRESETS } from "../../../presets/mod.ts";
import type { ExampleFailure } from "../../rules/examples.ts";
import { amendRule, ignoreLocalRules, writerFor } from "../../rules/edit.ts";
import { Inputs } from "../../rules/inputs.ts";
import { loadRules, ruleFileOf } from "../../rules/load.ts";
import type { Loosening } from "../../rules/loosening.ts";
import { isPreset, pinnedIn, pinnedSource, pinOf, pinsFolderOf, readExtended } from "../../rules/packs.ts";
import type { RuleFile } from "../../rules/rule-file.ts";
import type { StackedRule } from "../../rules/stack.ts";
import { type Problem, usageError } from "../../sys/errors.ts";
import { isWithin } from "../../sys/paths.ts";
import { namesIn } from "../../sys/read.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { renewSchemas } from "../create.ts";
import { editedRuleFile, ruleFileToEdit } from "./edit-rule-file.ts";
import { fetchPack } from "./fetch.ts";
import { previewPulls } from "./preview.ts";
import { isEditedPin, type PlannedPull, planPack, planPreset, type RuleChanges } from "./pull.ts";
import { packSourceOf, pathName, presetFolder } from "./source.ts";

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

/** What pulls do to the rules that were in force. */
export interface PullEffects {
  /** Every change by which a call may now pass that did not before. */
  loosened: Loosening[];
  /** The team's denies that were packs' rules. The pull would have loosened them, so they are now the team's own. */
  made_own: string[];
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
  /** What was written or removed. */
  files: string[];
}

export async function sync(workspace: Workspace, options: SyncOptions): Promise<Sync> {
  const own = ruleFileToEdit(ruleFileOf(workspace));
  const plans = await planSync(workspace, own, options);
  const report = {
    packs: plans.map(({ name, commit, pin, changes }) => ({ name, commit, pin: pin?.file, ...changes })),
    skipped: plans.flatMap(({ skipped = [] }) => skipped),
    examples: plans.reduce((sum, { examples = 0 }) => sum + examples, 0),
    problems: plans.flatMap(({ problems = [] }) => problems),
    failures: plans.flatMap(({ failures = [] }) => failures),
  };
  if (report.problems.length + report.failures.length) {
    return { ...report, packs: [], loosened: [], made_own: [], files: [] };
  }
  const { files, ...effects } = await takeIn(workspace, plans, options.dryRun);
  if (files.length) files.push(...renewSchemas(workspace));
  const all = (outcome: keyof RuleChanges) => plans.flatMap(({ changes }) => changes[outcome]);
  return {
    file: own.file,
    added: all("added"),
    replaced: all("replaced"),
    kept: all("kept"),
    unchanged: all("unchanged"),
    removed: all("removed"),
    ...report,
    ...effects,
    files,
  };
}

/** Carries out pulls, and keeps the team's denies as they are. Gives the files that it wrote or removed. */
export async function takeIn(
  workspace: Workspace,
  plans: readonly PlannedPull[],
  dryRun?: boolean,
): Promise<PullEffects & { files: string[] }> {
  const { loosened, endangered } = previewPulls(workspace, plans);
  const files: string[] = [];
  if (!dryRun) {
    for (const entry of endangered) files.push(await makeOwn(workspace, entry));
    files.push(...await applyPulls(workspace, plans));
  }
  return { loosened, made_own: endangered.map(({ rule }) => rule.id), files: [...new Set(files)] };
}

/** Writes a pack's rule out whole where it was made a deny, so that it no longer follows the pack. Gives that file. */
async function makeOwn(workspace: Workspace, entry: StackedRule): Promise<string> {
  const { enabled: _, ...fields } = Object.assign({}, ...[entry.written, ...entry.changes].map(({ value }) => value));
  return (await amendRule(workspace, entry.rule.id, fields, entry.layerFile)).file;
}

async function planSync(workspace: Workspace, own: RuleFile, options: SyncOptions): Promise<PlannedPull[]> {
  const { from, cwd, domain, fallback } = options;
  const preset = (name: string) => planPreset(own, name);
  if (from) return [planPack(workspace, own, await fetchPack(workspace, packSourceOf(from, cwd), domain))];
  if (domain && isPreset(domain)) return [preset(domain)];
  if (domain) return [planPack(workspace, own, await fetchPack(workspace, presetFolder(domain, cwd)))];

  const extended = own.head.extends.filter((name) => typeof name === "string");
  const plans = [...[...new Set(extended)].filter(isPreset).map(preset), ...await planPinned(workspace)];
  const usual = [own.head.domain, fallback].find((name) => name && isPreset(name));
  if (plans.length + extended.length > 0) return plans;
  if (usual) return [preset(usual)];
  throw usageError("Nothing to pull from", `Give --from, or --domain with one of ${Object.keys(PRESETS).join(", ")}`);
}

/** Fetches every pack that some layer has pinned or has yet to. Throws if one that is read in place is missing. */
async function planPinned(workspace: Workspace): Promise<PlannedPull[]> {
  const plans: PlannedPull[] = [];
  const writable = loadRules(workspace).files.filter(({ pack }) => !pack || isWithin(workspace.root, pack.key));
  for (const { file, layer, pack } of writable) {
    for (const [index, name] of file.head.extends.entries()) {
      const source = typeof name === "string" && pinnedSource(name, file.file);
      if (source) {
        const fetched = await fetchPack(workspace, packSourceOf(source, dirname(file.file)));
        plans.push({ ...planPack(workspace, file, fetched, source), layer: pack ? "project" : layer.kind });
      } else readExtended(file, index, new Inputs());
    }
  }
  return plans;
}

async function applyPulls(workspace: Workspace, plans: readonly PlannedPull[]): Promise<string[]> {
  const writerOf = ({ file, layer = "project" }: Pick<PlannedPull, "file" | "layer">) =>
    writerFor(workspace, { kind: layer, file });
  for (const plan of plans) [plan.file, plan.pin?.file ?? plan.file].forEach((path) => writerOf(plan).confine(path));
  const changed = new Set<string>();
  for (const plan of plans) {
    const { file, layer, edit, pin } = plan;
    if (layer === "local") await ignoreLocalRules(workspace);
    // The copy comes first, so that no hook meets a pack that has not been fetched.
    if (pin && await writerOf(plan).update(pin.file, () => pin.text)) changed.add(pin.file);
    if (await writerOf(plan).update(file, (text = "") => editedRuleFile(text, file, edit))) changed.add(file);
  }
  for (const plan of new Map([{ file: ruleFileOf(workspace) }, ...plans].map((plan) => [plan.file, plan])).values()) {
    for (const pin of unusedPins(ruleFileToEdit(plan.file))) if (writerOf(plan).remove(pin)) changed.add(pin);
  }
  return [...changed];
}

/** The pinned copies of packs that the rule file no longer extends. */
function unusedPins({ file, head }: RuleFile): string[] {
  const folder = pinsFolderOf(file);
  const used = head.extends.map((name) => typeof name === "string" && pinnedSource(name, file))
    .map((source) => source && pinOf(file, source));
  return namesIn(folder).map((name) => `${folder}/${name}`).filter((pin) => {
    const source = pinnedSource(pathName(pin, file), file);
    return source !== undefined && pin === pinOf(file, source) && !used.includes(pin) &&
      !isEditedPin(pinnedIn(pin));
  });
}
