// The built-in presets. They are imported, not read, so that they are part of a compiled executable.
import type { Preset } from "../lib/workspace/presets.ts";
import gitManifest from "./git/manifest.json" with { type: "json" };
import gitTraps from "./git/traps.json" with { type: "json" };

export const PRESETS: Readonly<Record<string, Preset>> = {
  git: { manifest: gitManifest, traps: gitTraps },
};
