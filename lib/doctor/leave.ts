// Finds the probes that need the user's permission. A cloned project's manifest can name any command. By running
// `doctor` or `trial exec`, the user asks for those commands to be run, but every other command must ask first.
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

/**
 * The probes that need permission: every one that starts or contacts something, except that of an arm which is exactly
 * as a trusted preset defines it.
 */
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
    if (actions.length === 0 || (altered?.length === 0 && isIndependentOfProject(arm, root, servers))) return [];
    const notes = (altered ?? []).map((file) => `where ${file} is not the preset's script`);
    return { arm: arm.id, actions: [...actions, ...notes] };
  });
}

/** Every field that affects what the arm's probe does, as one text to compare with a preset's. */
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
 * Whether nothing in the project can change what a preset's arm runs. A harness's entry can, even one in the user's own
 * settings: it starts with the project's settings, and `npx` prefers the project's copy of a package. So can a PATH
 * that finds the program inside the project.
 */
function isIndependentOfProject(arm: Arm, root: string, servers: readonly ServerEntry[]): boolean {
  const program = "command" in arm && arm.command[0] && which(arm.command[0], { cwd: root });
  return entriesFor(arm, servers).length === 0 && !(program && isWithin(root, program));
}
