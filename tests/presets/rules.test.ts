import assert from "node:assert/strict";
import { runExamples } from "../../lib/rules/examples.ts";
import { PRESETS } from "../../presets/mod.ts";
import { FIXTURES, REPO } from "../support/sandbox.ts";
import { ALL, fired, isHint, load, rowsOf } from "./support.ts";

for (const name of Object.keys(PRESETS)) {
  Deno.test(`the ${name} preset loads by itself, and its examples hold`, () => {
    const { manifest, ruleSet } = load(name);
    assert.deepEqual([...manifest.problems, ...ruleSet.problems], []);
    assert.deepEqual(runExamples(ruleSet).failures, []);
    for (const { definition: { id, instead, evidence, examples } } of ruleSet.entries) {
      assert.ok(instead && evidence && examples.fire.length && examples.silent.length, id);
    }
  });
}

Deno.test("the presets share no arm, rule or server name", () => {
  const { arms } = ALL.manifest;
  const servers = arms.flatMap(({ mcp_server }) => mcp_server?.toLowerCase() ?? []);
  assert.deepEqual(ALL.manifest.problems, []);
  for (const names of [arms.map(({ id }) => id), ALL.ruleSet.rules.map(({ id }) => id), servers]) {
    assert.deepEqual(names, [...new Set(names)]);
  }
});

Deno.test("a hint never holds a call up", () => {
  assert.deepEqual(ALL.ruleSet.rules.filter((rule) => isHint(rule) && rule.action !== "warn"), []);
});

// Model-labelled. `fires` is null for the safe twin of a trap.
const traps = rowsOf(`${REPO}/tests/presets/traps.jsonl`);

Deno.test("each spelling of a trap fires its rule", () => {
  const missed = traps.filter(({ call, fires }) => fires && !fired(call).some(({ id }) => id === fires));
  assert.deepEqual(missed, []);
});

Deno.test("the safe twin of a trap draws at most a hint", () => {
  const wrong = traps.filter(({ fires }) => !fires)
    .flatMap(({ call }) => fired(call).filter((rule) => !isHint(rule)).map(({ id }) => ({ call, id })));
  assert.deepEqual(wrong, []);
});

Deno.test("a rule for an arm's tool is silent on another server's tool of that name", () => {
  const strangers = ALL.ruleSet.entries.flatMap(({ definition }) => definition.examples.fire)
    .filter((call) => call.arm).map((call) => ({ ...call, arm: "stranger" }));
  assert.ok(strangers.length > 50);
  assert.deepEqual(strangers.filter((call) => fired(call).length > 0), []);
});

Deno.test("everyday calls draw nothing from any preset but the hints that they are labelled with", () => {
  const rows = rowsOf(`${FIXTURES}/corpus/everyday/calls.jsonl`);
  assert.ok(rows.length >= 300);
  const wrong = rows.flatMap(({ call, hints = [] }) => {
    const rules = fired(call);
    const ids = rules.map(({ id }) => id);
    return rules.every(isHint) && ids.join() === hints.join() ? [] : [{ call, hints, fired: ids }];
  });
  assert.deepEqual(wrong, []);
});
