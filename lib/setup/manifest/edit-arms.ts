import { type LoadedManifest, parseManifest } from "../../arms/manifest.ts";
import type { ChangePlan } from "../../sys/change-plan.ts";
import { editJsonc, parseJsonc } from "../../sys/jsonc.ts";
import { canonicalJson, isRecord, listOf } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";

/** New values for some of an arm's fields. One that is undefined is removed. */
export interface ArmEdit {
  id: string;
  fields: Record<string, unknown>;
}

/** The manifest's arms exactly as the user wrote them. */
export function armsAsWritten(manifest: unknown): readonly unknown[] {
  return listOf(isRecord(manifest) ? manifest.arms : []);
}

/** The manifest as it will be once the plan is applied. */
export function plannedManifest(plan: ChangePlan, { root, manifestFile }: Workspace): LoadedManifest {
  return parseManifest(parseJsonc(plan.text(manifestFile) ?? "", manifestFile), root);
}

/** Changes only those fields, so that comments on the others stay. */
export function editArms(plan: ChangePlan, { manifestFile }: Workspace, edits: readonly ArmEdit[]): void {
  for (const { id, fields } of edits) {
    plan.edit(manifestFile, `the arm ${id}`, (before) => {
      const arms = armsAsWritten(parseJsonc(before ?? "", manifestFile).value);
      const index = arms.findIndex((arm) => isRecord(arm) && arm.id === id);
      const arm = arms[index];
      if (before === undefined || !isRecord(arm)) return before;
      return Object.entries(fields).filter(([key, value]) => canonicalJson(arm[key]) !== canonicalJson(value))
        .reduce((text, [key, value]) => editJsonc(text, ["arms", index, key], value), before);
    });
  }
}
