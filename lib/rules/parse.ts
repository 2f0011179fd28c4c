import type { Described } from "../event/program-sources.ts";
import type { Wording } from "../result/wording.ts";
import { builtInWordings } from "./wordings.ts";
import type { Problem } from "../sys/errors.ts";
import type { JsonDocument } from "../sys/jsonc.ts";
import { problemOf, withoutNulls } from "../workspace/fields.ts";
import { type ArmNames, compileRule, RuleFault } from "./compile.ts";
import type { Rule } from "../guard/rule.ts";
import { misspeltKeyOf } from "./keys.ts";
import { parsePrograms } from "./program-schema.ts";
import { idOf, ruleFileFrom, type WrittenRule } from "./rule-file.ts";
import { CONDITION_KEYS, type RuleDefinition, ruleSchema } from "./schema.ts";

export interface RuleSet extends Described {
  domain: string;
  /** The enabled rules, ready for `judge`. */
  rules: Rule[];
  /** Every sound rule, enabled or not, in file order. */
  entries: {
    definition: RuleDefinition;
    rule: Rule;
    /** It also names an arm that this project does not have, so its examples may not fit here. */
    lacksArm?: boolean;
  }[];
  /** Rules that are switched off because they are broken. */
  problems: Problem[];
  arms: readonly ArmNames[];
  wordings: Wording[];
}

/** Checks one rule file's content, without its packs. One broken rule becomes a problem, and the others load. */
export function parseRules(document: Pick<JsonDocument, "value" | "locate">, arms: readonly ArmNames[] = []): RuleSet {
  const { head, rules: written } = ruleFileFrom({ file: "", ...document });
  const parsed = written.map((rule) => parseRule(rule, arms));
  const entries = parsed.filter((result) => "rule" in result);
  const rules = entries.filter(({ definition }) => definition.enabled).map(({ rule }) => rule);
  const programs = parsePrograms(head.programs, document.locate);
  const problems = [...parsed.filter((result) => "at" in result), ...programs.problems];
  return { domain: head.domain, rules, entries, problems, arms, programs: programs.value, wordings: builtInWordings() };
}

/** Checks and compiles one rule. `effect` opens the problem's message, in place of saying that the rule is off. */
export function parseRule(
  written: Pick<WrittenRule, "value" | "locate" | "fault">,
  arms: readonly ArmNames[],
  effect?: string,
): RuleSet["entries"][number] | Problem {
  const id = idOf(written);
  const opening = effect ?? `${id ? `Rule "${id}"` : "A rule"} is off.`;
  if (written.fault) return { at: written.fault.at, message: `${opening} ${written.fault.message}` };
  try {
    const misspelt = misspeltKeyOf(written.value);
    if (misspelt) throw new RuleFault([misspelt.key], misspelt.why);
    const parsed = ruleSchema.safeParse(withoutNulls(written.value));
    if (parsed.success) return { definition: parsed.data, rule: compileRule(parsed.data, arms) };
    const { at, message } = problemOf(parsed.error, written, [], [...CONDITION_KEYS, "fire", "silent"]);
    return { at, message: `${opening} ${message}` };
  } catch (error) {
    const fault = error instanceof RangeError ? new RuleFault([], "It is nested too deeply") : error;
    if (!(fault instanceof RuleFault)) throw error;
    return { at: written.locate(fault.path), message: `${opening} ${fault.message}` };
  }
}

/** Compiles rules that are already in memory, such as a preset's or a proposal.  */
export function rulesFrom(rules: readonly unknown[], arms: readonly ArmNames[] = []): RuleSet {
  return parseRules({ value: { rules }, locate: (path) => `rules: ${path.slice(1).join(".")}` }, arms);
}
