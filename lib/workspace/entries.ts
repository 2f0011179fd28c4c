// Adds arms to a manifest and rules to a rule file, leaving the rest of the text as the user wrote it.
import { CocktailError } from "../sys/errors.ts";
import { editJsonc, readJsonc } from "../sys/jsonc.ts";
import { withLock } from "../sys/lock.ts";
import { isRecord } from "../sys/values.ts";
import { writeAtomic } from "../sys/write.ts";
import { stateDir, type Workspace } from "./locate.ts";
import { ruleFileOf } from "./rules/load.ts";

type List = "arms" | "rules";

export interface Entry {
  id: string;
}

export interface Merge {
  file: string;
  added: string[];
  replaced: string[];
  /** Ids that the file already has, and that were left as they are. */
  kept: string[];
}

export interface MergeOptions {
  /** Whether an entry may take the place of the one with its id. Default: never. */
  replaces?: (existing: Record<string, unknown>) => boolean;
  /** The other top-level fields, if the file has to be created. */
  head?: Record<string, unknown>;
  dryRun?: boolean;
}

/** Merges entries by id. A file that cannot be read is left untouched, with an error. */
export async function mergeEntries(
  workspace: Workspace,
  list: List,
  entries: readonly Entry[],
  { replaces, head, dryRun }: MergeOptions = {},
): Promise<Merge> {
  const file = list === "arms" ? workspace.manifestFile : ruleFileOf(workspace);
  const merge = () => {
    const document = readJsonc(file);
    const fresh = JSON.stringify({ ...(list === "rules" && { version: "1.0" }), ...head, [list]: [] }, null, 2);
    let text = document?.value === undefined ? `${document?.text ?? ""}\n${fresh}\n`.trimStart() : document.text;
    const existing = document?.value === undefined ? [] : isRecord(document.value) ? document.value[list] : 0;
    if (existing === undefined || existing === null) text = editJsonc(text, [list], []);
    else if (!Array.isArray(existing)) {
      throw new CocktailError(list === "arms" ? "invalid_manifest" : "invalid_rules", `Expected {"${list}": [...]}`, {
        at: document?.locate([list]),
        hint: "Fix the file and try again; it was left as it is",
        exit: 2,
      });
    }
    const present: unknown[] = Array.isArray(existing) ? [...existing] : [];
    const result: Merge = { file, added: [], replaced: [], kept: [] };
    for (const entry of entries) {
      const index = present.findIndex((other) => isRecord(other) && other.id === entry.id);
      const old = present[index];
      const outcome = !isRecord(old) ? "added" : replaces?.(old) ? "replaced" : "kept";
      result[outcome].push(entry.id);
      if (outcome !== "kept") text = editJsonc(text, [list, index], entry);
      if (outcome === "added") present.push(entry);
    }
    if (!dryRun && text !== document?.text) writeAtomic(file, text);
    return result;
  };
  return dryRun ? merge() : await withLock(`${stateDir(workspace.root)}/${list}.lock`, merge);
}
