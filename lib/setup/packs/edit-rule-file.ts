// Changes what a rule file extends. The rest stays as the user wrote it.
import { EMPTY_RULE_FILE } from "../../rules/edit.ts";
import { Inputs } from "../../rules/inputs.ts";
import { idOf, readRuleFile, type RuleFile, ruleFileFrom } from "../../rules/rule-file.ts";
import {
  appendJsonc,
  editJsonc,
  hasComment,
  parseJsonc,
  replaceInJsonc,
  setLineInJsonc,
  withoutEmpty,
} from "../../sys/jsonc.ts";
import { readText } from "../../sys/read.ts";
import { recordOf } from "../../sys/values.ts";

export interface RuleFileEdit {
  extend?: readonly string[];
  unextend?: readonly string[];
  /** The ids of copied rules to take out, with their fingerprints under "synced". */
  drop?: readonly string[];
}

/** A rule file that is about to be edited. One that is not there yet is empty. Throws if it cannot be read. */
export function ruleFileToEdit(file: string): RuleFile {
  // Unlike the guard's reader, this refuses a file that has a merge conflict.
  const document = parseJsonc(readText(file) ?? "", file);
  return readRuleFile(file, new Inputs()) ?? ruleFileFrom(document);
}

export function editedRuleFile(before: string, file: string, edit: RuleFileEdit): string {
  const { extend = [], unextend = [], drop = [] } = edit;
  const document = parseJsonc(before, file);
  if (document.value === undefined) return editedRuleFile(`${before}\n${EMPTY_RULE_FILE}`.trimStart(), file, edit);
  const { head } = ruleFileFrom(document);
  const dropped = [...head.rules.entries()].filter(([, value]) => drop.includes(idOf({ value }) ?? ""));
  let text = replaceInJsonc(before, ["rules"], new Map(dropped.map(([index]) => [index, undefined])));
  for (const id of drop) text = withoutEmpty(editJsonc(text, ["synced", id], undefined), ["synced"]);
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
