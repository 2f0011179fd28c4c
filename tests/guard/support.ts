import assert from "node:assert/strict";
import { judgeExample } from "../../lib/rules/examples.ts";
import { parseRules } from "../../lib/rules/parse.ts";

/** A rule set of one rule with these fields, and the `programs` of its file. */
export function ruleSet(fields: object, programs?: object) {
  const value = { rules: [{ id: "r", message: "m", ...fields }], programs };
  const set = parseRules({ value, locate: (path) => path.join(".") });
  assert.deepEqual(set.problems, []);
  return set;
}

/** Fails unless the predicate is true of every call in `fire`, and of none in `silent`. */
export function separates(fires: (call) => boolean, fire: unknown[], silent: unknown[]): void {
  const wrong = { missed: fire.filter((call) => !fires(call)), misfired: silent.filter(fires) };
  assert.deepEqual(wrong, { missed: [], misfired: [] });
}

/** The same for a condition, with calls written as a rule's examples are. */
export function condition(when: object, fire: unknown[], silent: unknown[], programs?: object): void {
  const set = ruleSet({ when }, programs);
  separates((example) => judgeExample(set.rules, example, set).fired.length > 0, fire, silent);
}

export const given = (facts: object, ...commands: string[]) => commands.map((command) => ({ command, facts }));
export const tool = (tool_name: string, tool_input: object) => ({ tool_name, tool_input });
