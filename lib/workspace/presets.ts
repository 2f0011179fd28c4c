import { PRESETS } from "../../presets/mod.ts";
import { CocktailError } from "../sys/errors.ts";
import { type Entry, type Merge, mergeEntries } from "./entries.ts";
import type { Workspace } from "./locate.ts";

export interface Preset {
  manifest: { name: string; description: string; arms: Entry[] };
  traps: { domain: string; rules: Entry[] };
}

export function presetNamed(name: string): Preset {
  const preset = Object.hasOwn(PRESETS, name) ? PRESETS[name] : undefined;
  if (preset) return preset;
  throw new CocktailError("unknown_preset", `There is no preset "${name}"`, {
    hint: `Choose from ${Object.keys(PRESETS).join(", ")}`,
  });
}

/** Adds a preset's arms and rules. Those whose ids the workspace already has stay as they are. */
export async function applyPreset(workspace: Workspace, preset: Preset): Promise<{ arms: Merge; rules: Merge }> {
  return {
    arms: await mergeEntries(workspace, "arms", preset.manifest.arms),
    rules: await mergeEntries(workspace, "rules", preset.traps.rules),
  };
}
