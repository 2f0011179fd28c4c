// Takes out of a project what `setup` put there. Whatever a person has written or changed stays.
import { basename, dirname, join } from "node:path";
import { PRESETS } from "../../presets/mod.ts";
import { INBOX_FILE } from "../compat/inbox.ts";
import { configuredServers } from "../harness/configured-servers.ts";
import { IGNORED } from "../rules/edit.ts";
import { userRulesFile } from "../rules/layers.ts";
import { loadRules } from "../rules/load.ts";
import { isPreset } from "../rules/packs.ts";
import { armsNamedIn, idOf, ruleFolderOf, standsAlone } from "../rules/rule-file.ts";
import { editJsonc, parseJsonc, readJsonc, replaceInJsonc } from "../sys/jsonc.ts";
import { isWithin } from "../sys/paths.ts";
import { ProjectFiles } from "../sys/project-files.ts";
import { exists, namesIn, readText } from "../sys/read.ts";
import { plural } from "../sys/text.ts";
import { canonicalJson, listOf, recordOf, tryParseJson } from "../sys/values.ts";
import { withoutLines } from "../workspace/git-files.ts";
import { stateDir, type Workspace } from "../workspace/locate.ts";
import { emptyFiles, SCHEMA_KINDS, schemaFileOf } from "./create.ts";
import { armsAsWritten } from "./manifest/edit-arms.ts";
import { fitToServers, presetArms, usableServers } from "./manifest/recognise.ts";
import { editedRuleFile, ruleFileToEdit } from "./packs/edit-rule-file.ts";
import { scriptFile } from "./presets/apply.ts";
import { installedSkills } from "./skill.ts";

/** What is taken out of a file, or left in it. */
export interface Trace {
  file: string;
  what: string;
}

export interface Removal {
  /** `after` is the file's new text. Without it, the file is deleted. */
  removed: (Trace & { after?: string })[];
  left: Trace[];
}

const SCHEMA = /\/schemas\/(?:manifest|traps)\.schema\.json$/;
/** What notes, accepted proposals and trials have written. */
const DOCUMENTS = [INBOX_FILE, "DOMAIN-NOTES.md", "docs/trials", "docs/upstream"];

/** Only looks. Throws if a file cannot be read, or lies outside the project. */
export async function planRemoval(workspace: Workspace): Promise<Removal> {
  const { root } = workspace;
  const loaded = loadRules(workspace);
  const layers = loaded.files.filter(({ pack }) => !pack).map(({ layer, file }) => ({ layer, file: file.file }));
  const own = loaded.entries.filter(({ origin }) => !isPreset(origin.pack ?? "") && !origin.changedIn);
  const manifest = await fromManifest(workspace, own.flatMap(({ definition }) => armsNamedIn(definition)));
  const parts = [
    fromRuleFile(root, loaded.file),
    manifest,
    scripts(workspace, manifest.remaining),
    skills(workspace),
    fromGitignore(root, layers.some(({ layer }) => layer.kind === "local")),
  ];
  const schemas = SCHEMA_KINDS.map((kind) => schemaFileOf(root, kind)).filter(exists);
  const others = [
    ...layers.filter(({ file }) => file !== loaded.file).map(({ layer, file }) => (
      { file, what: file === userRulesFile() ? "your rules for every project" : `${layer.kind} rules` }
    )),
    { file: ruleFolderOf(loaded.file), what: "saved rules and pinned packs" },
    ...DOCUMENTS.map((name) => ({ file: join(root, name), what: "your notes and results" })),
    { file: stateDir(root), what: "your lessons and journal, outside the project" },
  ];
  const removed = [...parts.flatMap(({ removed }) => removed), ...schemas.map((file) => ({ file, what: "a schema" }))];
  for (const { file } of removed) new ProjectFiles(root).confine(file);
  return { removed, left: [...parts.flatMap(({ left }) => left), ...others.filter(({ file }) => exists(file))] };
}

/** Also removes the folders that this, or the removal of the files `alsoGone`, has left empty. */
export function carryOut({ root }: Workspace, { removed }: Removal, alsoGone: readonly string[]): void {
  const project = new ProjectFiles(root);
  for (const { file, after } of removed) after === undefined ? project.remove(file) : project.write(file, after);
  for (const file of [...removed.map(({ file }) => file), ...alsoGone]) {
    const isEmpty = (folder: string) => folder !== root && isWithin(root, folder) && namesIn(folder).length === 0;
    for (let folder = dirname(file); isEmpty(folder); folder = dirname(folder)) project.remove(folder);
  }
}

function skills(workspace: Workspace): Removal {
  const found = installedSkills(workspace);
  return {
    removed: found.filter(({ edited }) => !edited).map(({ file }) => ({
      file,
      what: "the skill for writing rules",
    })),
    left: found.filter(({ edited }) => edited).map(({ file }) => ({
      file,
      what: "a skill that differs from cocktail's",
    })),
  };
}

function fromRuleFile(root: string, file: string): Removal {
  const before = readText(file);
  if (before === undefined) return { removed: [], left: [] };
  const own = ruleFileToEdit(file);
  // A preset stays while the file changes one of its rules, since that change would otherwise be a fault.
  const changed = new Set(own.rules.filter(({ value }) => !standsAlone(value)).map(idOf));
  const presets = own.head.extends.filter((name) => typeof name === "string").filter(isPreset)
    .filter((name) => !PRESETS[name]?.traps.rules.some(({ id }) => changed.has(id)));
  const after = editedRuleFile(before, file, { unextend: presets });
  const taken = presets.length ? [`the preset${presets.length > 1 ? "s" : ""} ${presets.join(", ")}`] : [];
  const [rules, packs] = [own.rules.length, own.head.extends.length - presets.length];
  const kept = [...rules ? [plural(rules, "rule")] : [], ...packs ? [plural(packs, "pack")] : []];
  return outcome(root, file, before, after, taken, kept);
}

/** `needed` are the arms that the user's own rules name. */
async function fromManifest(workspace: Workspace, needed: readonly string[]): Promise<Removal & { remaining: string }> {
  const document = readJsonc(workspace.manifestFile);
  if (!document) return { removed: [], left: [], remaining: "" };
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
  const { file, text } = document;
  return {
    ...outcome(workspace.root, file, text, after, countOf(ours, "arm"), countOf(theirs, "arm")),
    remaining: after,
  };
}

/** A file goes once it holds nothing of anyone's: no entry, setting or comment, and no name but its folder's. */
function outcome(
  root: string,
  file: string,
  before: string,
  emptied: string,
  taken: string[],
  kept: string[],
): Removal {
  const fields = recordOf(parseJsonc(emptied, file).value);
  const { manifest, traps } = emptyFiles(basename(root));
  const hasOurSchema = SCHEMA.test(String(fields.$schema));
  const asCreated: Record<string, unknown> = { ...manifest, ...traps, ...hasOurSchema && { $schema: fields.$schema } };
  const isBare = kept.length === 0 && tryParseJson(emptied) !== undefined &&
    Object.entries(fields).every(([key, value]) =>
      value === asCreated[key] || value === "" || listOf(value).length === 0
    );
  if (isBare) return { removed: [{ file, what: taken.join(", ") || "no entries" }], left: [] };
  const after = hasOurSchema ? editJsonc(emptied, ["$schema"], undefined) : emptied;
  return {
    removed: after === before ? [] : [{ file, what: taken.join(", ") || "the link to its schema", after }],
    left: [{ file, what: `your ${kept.join(" and ") || "settings"}` }],
  };
}

/** `manifest` is the text that stays, whose arms may still need a script. */
function scripts(workspace: Workspace, manifest: string): Removal {
  const removal: Removal = { removed: [], left: [] };
  for (const [name, text] of Object.values(PRESETS).flatMap(({ tools = {} }) => Object.entries(tools))) {
    const file = scriptFile(workspace, name);
    if (!exists(file)) continue;
    if (readText(file) !== text) removal.left.push({ file, what: "a script that differs from the preset's" });
    else if (manifest.includes(name)) removal.left.push({ file, what: "a script that one of your arms uses" });
    else removal.removed.push({ file, what: "a preset's script" });
  }
  return removal;
}

function fromGitignore(root: string, hasLocalRules: boolean): Removal {
  const file = join(root, ".gitignore");
  const before = readText(file) ?? "";
  const after = withoutLines(before, IGNORED);
  const trace = { file, what: "the lines for local rules" };
  if (after === before) return { removed: [], left: [] };
  return hasLocalRules
    ? { removed: [], left: [trace] }
    : { removed: [{ ...trace, after: after || undefined }], left: [] };
}

function countOf(items: readonly unknown[], noun: string): string[] {
  return items.length ? [plural(items.length, noun)] : [];
}
