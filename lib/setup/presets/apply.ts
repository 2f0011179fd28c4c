// Adds a preset to a workspace. Whatever the user already has stays as it is.
import { join } from "node:path";
import type { ServerEntry } from "../../arms/server.ts";
import type { ChangePlan } from "../../sys/change-plan.ts";
import type { Workspace } from "../../workspace/locate.ts";
import type { RuleChanges } from "../packs/pull.ts";
import { type PullEffects, takeIn } from "../packs/take-in.ts";
import { type MergedArms, mergePresetArms } from "./arms.ts";
import type { ChosenPreset } from "./choose.ts";

export interface AppliedPreset extends MergedArms {
  name: string;
  rules: RuleChanges & PullEffects & { file: string; pin?: string };
  scripts: { file: string; added: boolean }[];
}

export function applyPreset(
  plan: ChangePlan,
  workspace: Workspace,
  { manifest, pull, tools = {} }: ChosenPreset,
  servers: readonly ServerEntry[],
): AppliedPreset {
  const { arms, bound } = mergePresetArms(plan, workspace, manifest, servers);
  const rules = { file: pull.file, pin: pull.pin?.file, ...pull.changes, ...takeIn(plan, workspace, [pull]) };
  const scripts = Object.entries(tools).map(([name, text]) => {
    const file = scriptFile(workspace, name);
    const added = !plan.has(file);
    if (added) plan.write(file, text, "a preset's script", { mode: text.startsWith("#!") ? 0o755 : undefined });
    return { file, added };
  });
  return { name: manifest.name, arms, rules, scripts, bound };
}

export function scriptFile({ root }: Workspace, name: string): string {
  return join(root, "tools", name);
}
