// When an obligation falls due. An agent that has met it leaves the rule quiet, so that is found by trying the rule
// again as if the agent had done nothing about it.
import type { ToolEvent } from "../../event/event.ts";
import { keptFilter, oncePer } from "../../sys/values.ts";
import { type Test, testsIn } from "../conditions/table.ts";
import type { Facts } from "../facts.ts";
import { judge, type Known } from "../judge.ts";
import type { Rule } from "../rule.ts";

/** A call, or the end of a turn, at which an obligation was due. */
export interface Occasion {
  rule: string;
  isMet: boolean;
  /** The session's last change that the rule asks about. Occasions with the same one are due for the same reason. */
  step: number;
}

export function isObligation(rule: Rule): boolean {
  return rule.watches !== undefined ||
    rule.earlier !== undefined && testsIn(rule.when).some((test) => test.is === "earlier" && test.isPrerequisite);
}

const obligationsIn = keptFilter(isObligation);

/** @param fired The rules that have fired on this event. */
export function occasionsAt(
  rules: readonly Rule[],
  fired: readonly Rule[],
  event: ToolEvent,
  facts: Facts,
  known: Known,
): Occasion[] {
  const obligations = obligationsIn(rules);
  if (obligations.length === 0) return [];
  const quiet = obligations.filter((rule) => !fired.includes(rule));
  const met = judge(quiet.map(ifNeglected), event, facts, known).fired;
  return [...obligations.filter((rule) => fired.includes(rule)), ...met].map((rule) => (
    { rule: rule.id, isMet: !fired.includes(rule), step: lastStepFor(rule, facts) }
  ));
}

const ifNeglected = oncePer((rule: Rule): Rule => ({ ...rule, when: rule.when && neglected(rule.when) }));

/** The test as it would be in a session that has run no check, and has done nothing that the rule asks for first. */
function neglected(test: Test): Test {
  if (test.is === "all" || test.is === "any") return { ...test, of: (test.of as Test[]).map(neglected) };
  if (test.is === "not") return { ...test, test: neglected(test.test as Test) };
  if (test.is === "earlier" && test.isPrerequisite || test.is === "changed" && test.isNegated) {
    return { is: "any", of: [] };
  }
  if (test.is !== "unchecked" || test.isNegated) return test;
  const changed: Test = { is: "changed", of: test.of.slice(0, 1), keys: test.keys.slice(0, 1), isNegated: false };
  // Running the check is no occasion for it.
  return { is: "all", of: [...test.of.slice(1).map((check): Test => ({ is: "not", test: check })), changed] };
}

function lastStepFor({ watches }: Rule, facts: Facts): number {
  const work = watches && facts.work?.();
  if (!work) return 0;
  if (watches.files.length === 0) return work.lastChange;
  return Object.values(work.files).flatMap(({ met }) => watches.files.map(({ key }) => met[key] ?? 0))
    .reduce((last, step) => Math.max(last, step), 0);
}
