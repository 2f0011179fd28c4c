// Version 0.1.0 copied rules into the rule file, with a fingerprint of each under "synced". Such files still open.
import { fingerprint } from "../sys/text.ts";
import { canonicalJson, isRecord } from "../sys/values.ts";
import { idOf, type RuleFile, type WrittenRule } from "./rule-file.ts";

export function stampOf(rule: unknown): string {
  return fingerprint(canonicalJson(rule));
}

export function isUneditedCopy(rule: Pick<WrittenRule, "value">, { head: { synced } }: RuleFile): boolean {
  return isRecord(synced) && synced[idOf(rule) ?? ""] === stampOf(rule.value);
}
