// Changes what a rule file extends and the rules that were copied into it. The rest stays as the user wrote it.
import { stampOf } from "../../rules/copies.ts";
import { EMPTY_RULE_FILE } from "../../rules/edit.ts";
import { Inputs } from "../../rules/inputs.ts";
import { idOf, readRuleFile, type RuleFile, ruleFileFrom } from "../../rules/rule-file.ts";
import { appendJsonc, editJsonc, hasComment, parseJsonc, replaceInJsonc, setLineInJsonc } from "../../sys/jsonc.ts";
import { readText } from "../../sys/read.ts";
import { recordOf } from "../../sys/values.ts";

export interface RuleFileEdit {
  extend?: readonly string[];
  unextend?: readonly string[];
  /** Entries by id. Undefined removes one. */
  replace?: ReadonlyMap<string, unknown>;
  /** Copies to add. */
  append?: readonly { id: string }[];
  /** The ids of the entries that are now unedited copies. */
  copied?: readonly string[];
}

/** A rule file that is about to be edited. One that is not there yet is empty. Throws if it cannot be read. */
export function ruleFileToEdit(file: string): RuleFile {
  // Unlike the guard's reader, this refuses a file that has a merge conflict.
  const document = parseJsonc(readText(file) ?? "", file);
  return readRuleFile(file, new Inputs()) ?? ruleFileFrom(document);
}

export function editedRuleFile(before: string, file: string, edit: RuleFileEdit): string {
  const { extend = [], unextend = [], replace = new Map(), append = [], copied = [] } = edit;
  const document = parseJsonc(before, file);
  if (document.value === undefined) return editedRuleFile(`${before}\n${EMPTY_RULE_FILE}`.trimStart(), file, edit);
  const { head } = ruleFileFrom(document);
  const ids = head.rules.map((value) => idOf({ value }) ?? "");
  const byIndex = new Map(ids.flatMap((id, index) => replace.has(id) ? [[index, replace.get(id)]] : []));
  let text = replaceInJsonc(before, ["rules"], byIndex);
  if (append.length) text = appendJsonc(text, ["rules"], append);

  const now = new Map([...head.rules.map((rule, index) => [ids[index], rule] as const), ...replace]);
  for (const rule of append) now.set(rule.id, rule);
  const kept = Object.entries(recordOf(head.synced)).filter(([id]) => !replace.has(id));
  const synced = Object.fromEntries([...kept, ...copied.map((id) => [id, stampOf(now.get(id))])]);
  if (stampOf(synced) !== stampOf(recordOf(head.synced))) {
    text = editJsonc(text, ["synced"], Object.keys(synced).length ? synced : undefined);
  }
  return withExtends(text, head.extends, extend, unextend, Array.isArray(recordOf(document.value).extends));
}

function withExtends(
  text: string,
  present: readonly unknown[],
  extend: readonly string[],
  unextend: readonly unknown[],
  isList: boolean,
): string {
  const added = extend.filter((name) => !present.includes(name));
  const names = [...present.filter((name) => !unextend.includes(name)), ...added];
  if (added.length === 0 && names.length === present.length) return text;
  if (names.length === 0) return editJsonc(text, ["extends"], undefined);
  // A list that the user has spread over lines may hold comments.
  if (!isList || /"extends"\s*:\s*\[(?:"[^"\n]*"|[ ,])*\]/.test(text) && !hasComment(text, ["extends"])) {
    return setLineInJsonc(text, "extends", names, "rules");
  }
  const gone = new Map(present.flatMap((name, index) => unextend.includes(name) ? [[index, undefined]] : []));
  return appendJsonc(replaceInJsonc(text, ["extends"], gone), ["extends"], added);
}
