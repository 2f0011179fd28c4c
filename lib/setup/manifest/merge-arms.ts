// Adds arms to a manifest, leaving the rest of the text as the user wrote it.
import type { ChangePlan } from "../../sys/change-plan.ts";
import { CocktailError } from "../../sys/errors.ts";
import { appendJsonc, editJsonc, parseJsonc, replaceInJsonc } from "../../sys/jsonc.ts";
import { canonicalJson, isRecord, recordOf } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";

export interface NewArm {
  id: string;
}

export interface Merge {
  file: string;
  added: string[];
  replaced: string[];
  /** Ids whose arm in the file is another, and was left as it is. */
  kept: string[];
  unchanged: string[];
}

export interface MergeOptions {
  /** Whether an arm may replace this one, which has its id. */
  replaces?: (existing: unknown) => boolean;
  /** The other top-level fields, if the manifest has to be created. */
  head?: Record<string, unknown>;
}

/** Merges arms by id. A manifest that cannot be read is left untouched, with an error. */
export function mergeArms(
  plan: ChangePlan,
  { manifestFile: file }: Workspace,
  arms: readonly NewArm[],
  { replaces, head }: MergeOptions = {},
): Merge {
  const result: Merge = { file, added: [], replaced: [], kept: [], unchanged: [] };
  const merged = (before = ""): string => {
    const { value, locate } = parseJsonc(before, file);
    if (value === undefined) {
      return merged(`${before}\n${JSON.stringify({ ...head, arms: [] }, null, 2)}\n`.trimStart());
    }
    const existing = isRecord(value) ? value.arms ?? [] : undefined;
    if (!Array.isArray(existing)) {
      throw new CocktailError("invalid_manifest", 'Expected {"arms": [...]}', {
        at: locate(["arms"]),
        hint: "Fix the file and try again; it was left as it is",
        exit: 2,
      });
    }
    const appended: NewArm[] = [];
    const replacements = new Map<number, NewArm>();
    for (const arm of arms) {
      const index = existing.findIndex((other) => recordOf(other).id === arm.id);
      const old: unknown = existing[index] ?? appended.find(({ id }) => id === arm.id);
      const isSame = canonicalJson(old) === canonicalJson(arm);
      const outcome = old === undefined ? "added" : isSame ? "unchanged" : replaces?.(old) ? "replaced" : "kept";
      result[outcome].push(arm.id);
      if (outcome === "replaced") replacements.set(index, arm);
      if (outcome === "added") appended.push(arm);
    }
    const text = recordOf(value).arms ? before : editJsonc(before, ["arms"], []);
    return appendJsonc(replaceInJsonc(text, ["arms"], replacements), ["arms"], appended);
  };
  plan.edit(file, "arms", merged);
  return result;
}
