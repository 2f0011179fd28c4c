import assert from "node:assert/strict";
import { toolCall } from "../../lib/guard/call.ts";
import { judge } from "../../lib/guard/judge.ts";
import { readJsonc } from "../../lib/sys/jsonc.ts";
import { parseRules } from "../../lib/workspace/rules/parse.ts";
import { FIXTURES } from "../support/sandbox.ts";

const folder = `${FIXTURES}/corpus/matching`;
const { rules, problems } = parseRules(readJsonc(`${folder}/traps.json`));

Deno.test("every case of the matching corpus gets its labelled verdict", () => {
  assert.deepEqual(problems, []);
  const cases = Deno.readTextFileSync(`${folder}/cases.jsonl`).trim().split("\n").map((line) => JSON.parse(line));
  assert.ok(cases.length > 150);
  const wrong = cases.flatMap(({ tool_name, tool_input, fire }) => {
    const fired = judge(rules, toolCall(tool_name, tool_input)).fired.map(({ id }) => id);
    return fired.toSorted().join() === fire.toSorted().join() ? [] : [{ tool_input, fire, fired }];
  });
  assert.deepEqual(wrong, []);
});
