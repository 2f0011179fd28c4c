// Takes out of a project what `setup` put there. Whatever a person has written or changed stays.
import { basename, join } from "node:path";
import { PRESETS } from "../../presets/mod.ts";
import { INBOX_FILE } from "../compat/inbox.ts";
import { configuredServers } from "../harness/configured-servers.ts";
import { IGNORED } from "../rules/edit.ts";
import { userRulesFile } from "../rules/layers.ts";
import { loadRules } from "../rules/load.ts";
import { isPreset } from "../rules/packs.ts";
import { armsNamedIn, idOf, ruleFolderOf, standsAlone } from "../rules/rule-file.ts";
import type { ChangePlan } from "../sys/change-plan.ts";
import { editJsonc, parseJsonc, readJsonc, replaceInJsonc } from "../sys/jsonc.ts";
import { exists, readText } from "../sys/read.ts";
import { plural } from "../sys/text.ts";
import { canonicalJson, listOf, recordOf, tryParseJson } from "../sys/values.ts";
import { withoutLines } from "../workspace/git-files.ts";
import type { Workspace } from "../workspace/locate.ts";
import { stateDir } from "../workspace/state-dir.ts";
import { emptyFiles, IGNORED_LINES, SCHEMA_KINDS, schemaFileOf } from "./create.ts";
import { armsAsWritten } from "./manifest/edit-arms.ts";
import { fitToServers, presetArms, usableServers } from "./manifest/recognise.ts";
import { editedRuleFile, ruleFileToEdit } from "./packs/edit-rule-file.ts";
import { scriptFile } from "./presets/apply.ts";
import { planSkillRemoval } from "./skill.ts";

/** What is left in a file. */
export interface Trace {
  file: string;
  what: string;
}

const SCHEMA = /\/schemas\/(?:manifest|traps)\.schema\.json$/;
/** What notes, accepted proposals and trials have written. */
const DOCUMENTS = [INBOX_FILE, "DOMAIN-NOTES.md", "docs/trials", "docs/upstream"];

/** Gives what stays. */
export async function planRemoval(plan: ChangePlan, workspace: Workspace): Promise<Trace[]> {
  const { root } = workspace;
  const loaded = loadRules(workspace);
  const layers = loaded.files.filter(({ pack }) => !pack).map(({ layer, file }) => ({ layer, file: file.file }));
  const own = loaded.entries.filter(({ origin }) => !isPreset(origin.pack ?? "") && !origin.changedIn);
  const left = [
    ...fromRuleFile(plan, root, loaded.file),
    ...await fromManifest(plan, workspace, own.flatMap(({ definition }) => armsNamedIn(definition))),
    ...scripts(plan, workspace),
    ...planSkillRemoval(plan, workspace).map((file) => ({ file, what: "a skill that differs from cocktail's" })),
    ...fromGitignore(plan, root, layers.some(({ layer }) => layer.kind === "local")),
  ];
  for (const file of SCHEMA_KINDS.map((kind) => schemaFileOf(root, kind)).filter(exists)) plan.remove(file, "a schema");
  const others = [
    ...layers.filter(({ file }) => file !== loaded.file).map(({ layer, file }) => (
      { file, what: file === userRulesFile() ? "your rules for every project" : `${layer.kind} rules` }
    )),
    { file: ruleFolderOf(loaded.file), what: "saved rules and pinned packs" },
    ...DOCUMENTS.map((name) => ({ file: join(root, name), what: "your notes and results" })),
    { file: stateDir(root), what: "your lessons and journal, outside the project" },
  ];
  return [...left, ...others.filter(({ file }) => exists(file))];
}

function fromRuleFile(plan: ChangePlan, root: string, file: string): Trace[] {
  const before = plan.text(file);
  if (before === undefined) return [];
  const own = ruleFileToEdit(file);
  // A preset stays while the file changes one of its rules, since that change would otherwise be a fault.
  const changed = new Set(own.rules.filter(({ value }) => !standsAlone(value)).map(idOf));
  const presets = own.head.extends.filter((name) => typeof name === "string").filter(isPreset)
    .filter((name) => !PRESETS[name]?.traps.rules.some(({ id }) => changed.has(id)));
  const after = editedRuleFile(before, file, { unextend: presets });
  const taken = presets.length ? [`the preset${presets.length > 1 ? "s" : ""} ${presets.join(", ")}`] : [];
  const [rules, packs] = [own.rules.length, own.head.extends.length - presets.length];
  const kept = [...rules ? [plural(rules, "rule")] : [], ...packs ? [plural(packs, "pack")] : []];
  return trimOrRemove(plan, root, file, after, taken, kept);
}

/** `needed` are the arms that the user's own rules name. */
async function fromManifest(plan: ChangePlan, workspace: Workspace, needed: readonly string[]): Promise<Trace[]> {
  const document = readJsonc(workspace.manifestFile);
  if (!document) return [];
  const servers = usableServers((await configuredServers(workspace)).servers);
  const asSetUp = new Set(
    Object.values(PRESETS).flatMap(({ manifest }) =>
      presetArms(manifest).filter(({ id }) => !needed.includes(id)).flatMap(({ id, written }) => {
        const given = manifest.arms.find((arm) => arm.id === id);
        return [given, { ...given, ...fitToServers(written, servers) }].map(canonicalJson);
      })
    ),
  );
  const arms = [...armsAsWritten(document.value).entries()];
  const { ours = [], theirs = [] } = Object.groupBy(
    arms,
    ([, arm]) => asSetUp.has(canonicalJson(arm)) ? "ours" : "theirs",
  );
  const after = replaceInJsonc(document.text, ["arms"], new Map(ours.map(([index]) => [index, undefined])));
  return trimOrRemove(plan, workspace.root, document.file, after, countOf(ours, "arm"), countOf(theirs, "arm"));
}

/**
 * Deletes the file if nothing of the user's is left in it: no entry, setting, comment or name of their own. Otherwise
 * writes it back without cocktail's parts.
 */
function trimOrRemove(
  plan: ChangePlan,
  root: string,
  file: string,
  emptied: string,
  taken: string[],
  kept: string[],
): Trace[] {
  const fields = recordOf(parseJsonc(emptied, file).value);
  const { manifest, traps } = emptyFiles(basename(root));
  const hasOurSchema = SCHEMA.test(String(fields.$schema));
  const asCreated: Record<string, unknown> = { ...manifest, ...traps, ...hasOurSchema && { $schema: fields.$schema } };
  const isBare = kept.length === 0 && tryParseJson(emptied) !== undefined &&
    Object.entries(fields).every(([key, value]) =>
      value === asCreated[key] || value === "" || listOf(value).length === 0
    );
  const after = isBare ? undefined : hasOurSchema ? editJsonc(emptied, ["$schema"], undefined) : emptied;
  plan.edit(file, taken.join(", ") || (isBare ? "no entries" : "the link to its schema"), () => after);
  return isBare ? [] : [{ file, what: `your ${kept.join(" and ") || "settings"}` }];
}

function scripts(plan: ChangePlan, workspace: Workspace): Trace[] {
  const manifest = plan.text(workspace.manifestFile) ?? "";
  const left: Trace[] = [];
  for (const [name, text] of Object.values(PRESETS).flatMap(({ tools = {} }) => Object.entries(tools))) {
    const file = scriptFile(workspace, name);
    if (!exists(file)) continue;
    if (readText(file) !== text) left.push({ file, what: "a script that differs from the preset's" });
    else if (manifest.includes(name)) left.push({ file, what: "a script that one of your arms uses" });
    else plan.remove(file, "a preset's script");
  }
  return left;
}

function fromGitignore(plan: ChangePlan, root: string, hasLocalRules: boolean): Trace[] {
  const file = join(root, ".gitignore");
  const before = plan.text(file) ?? "";
  const after = withoutLines(before, IGNORED);
  if (after === before) return [];
  if (hasLocalRules) return [{ file, what: IGNORED_LINES }];
  plan.edit(file, IGNORED_LINES, () => after || undefined);
  return [];
}

function countOf(items: readonly unknown[], noun: string): string[] {
  return items.length ? [plural(items.length, noun)] : [];
}
