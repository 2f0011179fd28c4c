// Adds a preset to a workspace. Whatever the user already has stays as it is.
import { join } from "node:path";
import type { ServerEntry } from "../../arms/server.ts";
import { ProjectFiles } from "../../sys/project-files.ts";
import { exists } from "../../sys/read.ts";
import type { Workspace } from "../../workspace/locate.ts";
import type { NewArm } from "../manifest/merge-arms.ts";
import type { RuleChanges } from "../packs/pull.ts";
import { type PullEffects, takeIn } from "../packs/sync.ts";
import { type MergedArms, mergePresetArms } from "./arms.ts";
import type { ChosenPreset } from "./choose.ts";

export interface AppliedPreset extends MergedArms {
  name: string;
  rules: RuleChanges & PullEffects & { file: string; pin?: string };
  scripts: { file: string; added: boolean }[];
}

export async function applyPreset(
  workspace: Workspace,
  { manifest, pull, tools = {} }: ChosenPreset,
  servers: readonly ServerEntry[],
  dryRun?: boolean,
): Promise<AppliedPreset & { changed: NewArm[] }> {
  const project = new ProjectFiles(workspace.root);
  const { arms, bound, changed } = await mergePresetArms(workspace, manifest, servers, dryRun);
  const { loosened, made_own } = await takeIn(workspace, [pull], dryRun);
  const scripts = Object.entries(tools).map(([name, text]) => {
    const file = scriptFile(workspace, name);
    const added = !exists(file);
    if (added) project.confine(file);
    if (added && !dryRun) project.write(file, text, { mode: text.startsWith("#!") ? 0o755 : undefined });
    return { file, added };
  });
  return {
    name: manifest.name,
    arms,
    rules: { file: pull.file, pin: pull.pin?.file, ...pull.changes, loosened, made_own },
    scripts,
    bound,
    changed,
  };
}

export function scriptFile({ root }: Workspace, name: string): string {
  return join(root, "tools", name);
}
