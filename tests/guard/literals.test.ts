import assert from "node:assert/strict";
import { compileCondition, LITERALS_ONLY } from "../../lib/guard/conditions/compile.ts";
import { ruleSet } from "./support.ts";

Deno.test("a condition of literal names compiles without the compilers, as it does in a rule file", () => {
  const when = { program: "git", subcommand: "push", fallback: false, not: { flag: { name: "-o", equals: "x" } } };
  const [rule] = ruleSet({ when }).rules;
  assert.deepEqual(compileCondition(when, LITERALS_ONLY), { test: rule.when, needles: [["git"], ["push"]] });
  assert.throws(() => compileCondition({ not: { path: "*.ts" } }, LITERALS_ONLY), /when\.not\.path/);
});
