// A project's files may be a stranger's. `doctor` and `trial exec` are requests to run what they name, and any other
// command needs the user's leave for that.
import { type Preset, PRESETS } from "../../presets/mod.ts";
import type { Arm } from "../arms/arm.ts";
import { entriesFor } from "../arms/launch.ts";
import type { ServerEntry } from "../arms/server.ts";
import { serversFor } from "../harness/configured-servers.ts";
import { presetArms } from "../setup/manifest/recognise.ts";
import { scriptFile } from "../setup/presets/apply.ts";
import { isWithin } from "../sys/paths.ts";
import { exists, readText } from "../sys/read.ts";
import { canonicalJson } from "../sys/values.ts";
import { which } from "../sys/which.ts";
import type { Workspace } from "../workspace/locate.ts";
import { actionsOf } from "./actions.ts";

/** What the project's own files would have cocktail do for one arm. */
export interface OwnProbe {
  arm: string;
  actions: string[];
}

export type TrustedPreset = Pick<Preset, "manifest" | "tools">;

/** The probes that need leave: all that start or contact something, but for a trusted preset's arm that is unaltered. */
export async function ownProbes(
  workspace: Workspace,
  arms: readonly Arm[],
  trusted: readonly TrustedPreset[] = Object.values(PRESETS),
): Promise<OwnProbe[]> {
  const { root } = workspace;
  const { servers } = await serversFor(workspace, arms);
  const known = trusted.flatMap(({ manifest, tools }) => {
    const altered = alteredScripts(workspace, tools);
    return presetArms(manifest).map((arm) => ({ probe: probeOf(arm), altered }));
  });
  return arms.flatMap((arm) => {
    const actions = actionsOf(arm, root, servers);
    const altered = known.find(({ probe }) => probe === probeOf(arm))?.altered;
    if (actions.length === 0 || (altered?.length === 0 && standsAlone(arm, root, servers))) return [];
    const notes = (altered ?? []).map((file) => `where ${file} is not the preset's script`);
    return { arm: arm.id, actions: [...actions, ...notes] };
  });
}

/** All that decides when an arm is probed, and what the probe does. */
function probeOf({ id, probing: { check }, written, usage }: Arm): string {
  const { command, args, cwd, env, headers, api, fixed_port } = written;
  return canonicalJson([
    id,
    check,
    command ?? usage.servers,
    args,
    cwd,
    env,
    headers,
    api,
    fixed_port,
    written.health_check,
  ]);
}

function alteredScripts(workspace: Workspace, tools: TrustedPreset["tools"] = {}): string[] {
  return Object.entries(tools).map(([name, text]) => [scriptFile(workspace, name), text] as const)
    .filter(([file, text]) => {
      try {
        return exists(file) && readText(file) !== text;
      } catch {
        return true;
      }
    }).map(([file]) => file);
}

/**
 * Even the user's own server starts with the project's harness settings, and `npx` would prefer the project's copy of
 * it. So would a PATH that leads into the project.
 */
function standsAlone(arm: Arm, root: string, servers: readonly ServerEntry[]): boolean {
  const program = "command" in arm && arm.command[0] && which(arm.command[0], { cwd: root });
  return entriesFor(arm, servers).length === 0 && !(program && isWithin(root, program));
}
