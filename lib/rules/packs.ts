// Finds and reads what a rule file extends. Nothing here uses the network: a remote pack is read from its pinned copy.
import { basename, dirname, join, resolve } from "node:path";
import { PRESETS } from "../../presets/mod.ts";
import { parseManifest } from "../arms/manifest.ts";
import { CocktailError } from "../sys/errors.ts";
import { homeDir } from "../sys/home.ts";
import { type JsonDocument, parseJsonc, readJsonc } from "../sys/jsonc.ts";
import { didYouMeanClause } from "../sys/nearest.ts";
import { fingerprint } from "../sys/text.ts";
import { isRecord } from "../sys/values.ts";
import { MANIFESTS, RULE_FILES } from "../workspace/site.ts";
import type { Inputs } from "./inputs.ts";
import { readRuleFile, type RuleFile, ruleFileFrom, ruleFolderOf } from "./rule-file.ts";

export interface Pack extends RuleFile {
  /** As `extends` has it. */
  name: string;
  /** The same for one pack, however it was named. */
  key: string;
  builtIn: boolean;
  /** Holds the arms that its rules name, for a project whose manifest lacks them. */
  manifest: Pick<JsonDocument, "value" | "locate">;
}

export const PACK_MANIFEST = "manifest.json";

const GIT_ADDRESS = /^(?:git\+|git:|ssh:|file:|[\w.-]+@[\w.-]+:)|\.git\/?(?:#.*)?$/;

export const isPreset = (name: string): boolean => Object.hasOwn(PRESETS, name);
export const isGitAddress = (name: string): boolean => GIT_ADDRESS.test(name);
export const isRemote = (name: string): boolean => isGitAddress(name) || /^https?:\/\//.test(name);

export function pinsFolderOf(ruleFile: string): string {
  return `${ruleFolderOf(ruleFile)}/packs`;
}

/** Where a rule file keeps its copy of the pack from this source, whichever version of it that names. */
export function pinOf(ruleFile: string, source: string): string {
  const name = basename(source.replace(/[#?].*/, "")).replace(/\.(?:git|json)$/, "").replace(/[^\w-]+/g, "-");
  const pack = isRemote(source) ? source.replace(/#[^:]*/, "") : source;
  return `${pinsFolderOf(ruleFile)}/${name.slice(0, 40)}-${fingerprint(pack).slice(0, 6)}.json`;
}

/** The pack that is `extends[index]` of a rule file. Throws when it cannot be read. */
export function readExtended(from: RuleFile | Pack, index: number, inputs: Inputs): Pack {
  const name = from.head.extends[index] ?? "";
  const at = () => from.locate(["extends", index]);
  if (typeof name !== "string") {
    const held = ruleFileFrom({ ...from, value: name, locate: (path) => from.locate(["extends", index, ...path]) });
    return packOf(held, "name" in from ? from.name : from.file, `${"key" in from ? from.key : from.file} ${index}`);
  }
  if (isPreset(name)) return presetPack(name, from.file);
  const pack = (isRemote(name) ? [pinOf(from.file, name)] : pathsFor(name, from.file)).values()
    .map((path) => readPack(path, name, inputs)).find((pack) => pack !== undefined);
  if (pack && isEmptyPack(pack)) throw new CocktailError("invalid_rules", `"${name}" is empty`, { at: pack.file });
  if (pack && isRemote(name) && pack.head.source !== name) {
    const message = `The pack "${name}" is still in force as it was pinned at another version; run "cocktail sync"`;
    return { ...pack, problems: [...pack.problems, { at: at(), message }] };
  }
  if (pack) return pack;
  if (isRemote(name)) {
    throw new CocktailError("unknown_pack", `"${name}" has not been fetched yet; run "cocktail sync"`, { at: at() });
  }
  const meant = didYouMeanClause(name, Object.keys(PRESETS));
  const why = `"${name}" is neither a preset, nor a path with a traps.json${meant}`;
  throw new CocktailError("unknown_pack", why, { at: at() });
}

/** A file that was emptied, or cut off as it was saved, reads as a pack that says nothing at all. */
export function isEmptyPack(pack: Pack): boolean {
  const { listsRules, rules, head } = pack;
  const saysMore = head.extends.length > 0 || head.programs || head.errors || pack.problems.length > 0;
  return !listsRules && rules.length === 0 && !saysMore && armsOf(pack).length === 0;
}

/** A path counts from the rule file. From one in `.agents`, it may count from the project too. */
function pathsFor(name: string, ruleFile: string): string[] {
  const path = name.replaceAll("\\", "/").replace(/^~(?=\/)/, () => homeDir() ?? "~");
  const beside = dirname(ruleFile);
  return [beside, ...basename(beside) === ".agents" ? [dirname(beside)] : []].map((folder) => resolve(folder, path));
}

/** `file` is the rule file that extends it. */
export function presetPack(name: string, file: string): Pack {
  const locate = (path: readonly PropertyKey[]) => `the preset ${name}: ${path.join(".")}`;
  const { traps, manifest } = PRESETS[name] ?? {};
  const pack = packOf(ruleFileFrom({ file, value: traps, locate }), name, `preset ${name}`);
  return { ...pack, builtIn: true, manifest: { value: manifest, locate } };
}

/** The pack in a file or a folder, or undefined if there is none. */
export function readPack(path: string, name: string, inputs: Inputs): Pack | undefined {
  const kind = inputs.kind(path);
  if (kind === "absent") return undefined;
  const first = (names: readonly string[]) =>
    kind === "folder" ? names.map((name) => join(path, name)).find((file) => inputs.kind(file) === "file") : undefined;
  const [file, manifestFile] = [kind === "file" ? path : first(RULE_FILES), first([PACK_MANIFEST, ...MANIFESTS])];
  const manifest = manifestFile && parseJsonc(inputs.text(manifestFile) ?? "", manifestFile);
  const rules = file ? readRuleFile(file, inputs) : manifest && ruleFileFrom({ ...manifest, value: {} });
  return rules ? { ...packOf(rules, name, rules.file), ...manifest && { manifest } } : undefined;
}

/** A pack that is one file has its arms beside its rules. */
function packOf(rules: RuleFile, name: string, key: string): Pack {
  return { ...rules, name, key, builtIn: false, manifest: { value: { arms: rules.head.arms }, locate: rules.locate } };
}

export function armsOf({ manifest }: Pack) {
  return parseManifest(manifest).arms;
}

/** The source that a pack was pinned from, if this entry of `extends` names a pinned one. */
export function pinnedSource(name: string, ruleFile: string): string | undefined {
  if (isRemote(name)) return name;
  const path = `${dirname(ruleFile)}/${name}`;
  const pin = !isPreset(name) && /\/packs\/[^/]+\.json$/.test(name) && pinnedIn(path);
  return isRecord(pin) && typeof pin.source === "string" ? pin.source : undefined;
}

/** What a pinned copy holds. One that cannot be read, as after a merge conflict, counts as none, and so is replaced. */
export function pinnedIn(file: string): unknown {
  try {
    return readJsonc(file)?.value;
  } catch (error) {
    if (error instanceof CocktailError && error.code === "invalid_json") return undefined;
    throw error;
  }
}
