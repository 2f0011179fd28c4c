import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "node:path";
import { shellCall } from "../../lib/event/call.ts";
import { judge } from "../../lib/guard/judge.ts";
import { activeRules } from "../../lib/rules/cache.ts";
import { rulesIn, storedFormOf } from "../../lib/rules/stored.ts";
import { findWorkspace } from "../../lib/workspace/locate.ts";
import { hook, payload, rule } from "../support/hook.ts";
import { REPO, sandbox } from "../support/sandbox.ts";
import { stateFolder } from "../support/state.ts";

const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));

Deno.test("stored rules come back whole, and only those with a call's needles are parsed to judge it", async () => {
  using box = sandbox({
    "traps.json": Deno.readTextFileSync(join(REPO, "examples/conventions/traps.json")),
    "traps.local.json": { extends: ["shell", "node", "python", "safety"] },
  });
  const active = await activeRules(findWorkspace(box.project));
  const { runs, bodies } = asJson(storedFormOf(active.rules));
  const parsed: number[] = [];
  const rules = rulesIn(runs, (index) => (parsed.push(index), JSON.parse(bodies[index])));

  const event = { call: shellCall("git rebase -i main"), cwd: box.project };
  const { fired } = judge(rules, event, {}, active);
  assert.ok(fired.length > 0 && parsed.length < bodies.length / 4, `${parsed.length} of ${bodies.length}`);
  assert.deepEqual(asJson(fired.map((rule) => ({ ...rule }))), asJson(judge(active.rules, event, {}, active).fired));

  assert.ok(rules.every(({ lesson }) => lesson));
  assert.deepEqual(asJson(rules), asJson(active.rules));
  assert.equal(parsed.length, bodies.length);
  assert.deepEqual(asJson(rulesIn(runs, (index) => JSON.parse(bodies[index]), { atOnce: true })), asJson(active.rules));
});

Deno.test("a cache that is cut short, zeroed or garbled loses no deny, and is made again", async () => {
  using box = sandbox({ "traps.json": { rules: [rule("a", { action: "deny" })] } });
  await hook(box, payload("a"));
  const [cache] = globSync(join(stateFolder(box), "rules/*"));
  const whole = box.read(cache);
  const overwritten = ["\0".repeat(8), '"'].map((text) => whole.replace("LESSON a", text));
  for (const damaged of [whole.slice(0, whole.indexOf("LESSON a")), ...overwritten]) {
    box.write(cache, damaged);
    assert.match((await hook(box, payload("a"))).refusal, /LESSON a/);
    assert.equal(box.read(cache), whole);
  }
});
