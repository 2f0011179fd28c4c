// A preset as `setup` takes it in: built in, or from a folder.
import { basename, join } from "node:path";
import { type Preset, PRESETS } from "../../../presets/mod.ts";
import { parseManifest } from "../../arms/manifest.ts";
import { Inputs } from "../../rules/inputs.ts";
import { isPreset, readPack } from "../../rules/packs.ts";
import type { RuleFile } from "../../rules/rule-file.ts";
import { CocktailError, type Problem } from "../../sys/errors.ts";
import { isWithin } from "../../sys/paths.ts";
import { namesIn, readText, statOf } from "../../sys/read.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { checkoutOf } from "../../workspace/repository.ts";
import { armsAsWritten } from "../manifest/edit-arms.ts";
import type { NewArm } from "../manifest/merge-arms.ts";
import { fetchPack } from "../packs/fetch.ts";
import { type PlannedPull, planPack, planPreset } from "../packs/pull.ts";
import { presetFolder } from "../packs/source.ts";

export interface ChosenPreset extends Pick<Preset, "manifest" | "tools"> {
  /** How the rule file takes in its rules. */
  pull: PlannedPull;
  /** Its folder came with the project, and so deserves no more trust than the manifest. */
  isProjectsOwn?: boolean;
}

/** A built-in preset, or else a folder that holds one. */
export async function presetNamed(
  workspace: Workspace,
  into: RuleFile,
  name: string,
  cwd: string,
): Promise<ChosenPreset> {
  const builtIn = isPreset(name) ? PRESETS[name] : undefined;
  if (builtIn) return { ...builtIn, pull: planPreset(into, name) };
  const source = presetFolder(name, cwd);
  const pack = readPack(source.address, name, new Inputs());
  if (!pack) throw broken({ at: source.address, message: "It has neither a manifest.json nor a traps.json" });
  const { description, problems } = parseManifest(pack.manifest);
  const pull = planPack(workspace, into, await fetchPack(workspace, source));
  const [problem] = [...problems, ...pull.problems ?? []];
  if (problem) throw broken(problem);
  const tools = join(source.address, "tools");
  const scripts = namesIn(tools).filter((name) => statOf(join(tools, name))?.isFile);
  return {
    manifest: { name: basename(source.address), description, arms: armsAsWritten(pack.manifest.value) as NewArm[] },
    tools: Object.fromEntries(scripts.map((name) => [name, readText(join(tools, name)) ?? ""])),
    pull,
    isProjectsOwn: isWithin(checkoutOf(workspace.root)?.root ?? workspace.root, source.address),
  };
}

function broken({ at, message }: Problem): CocktailError {
  return new CocktailError("invalid_preset", `The preset is broken. ${message}`, { at, exit: 2 });
}
