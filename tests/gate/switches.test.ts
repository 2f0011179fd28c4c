import assert from "node:assert/strict";
import { fingerprint } from "../../lib/sys/text.ts";
import { hook, payload, rule } from "../support/hook.ts";
import { agentIn } from "../support/resident.ts";
import { sandbox } from "../support/sandbox.ts";

Deno.test("off silences one rule or all, for a time, and touches nothing in the project", async () => {
  using box = sandbox({ "traps.json": { rules: [rule("a", { action: "deny" }), rule("b", { action: "deny" })] } });
  await using agent = await agentIn(box);
  const refused = async (extra = {}) => [await agent.refusal("a", extra), await agent.refusal("b", extra)].map(Boolean);
  assert.doesNotMatch(await agent.refusal("a"), /cocktail off/);
  await box.run(["off", "a", "--for", "30m"]);
  assert.deepEqual(await refused(), [false, true]);
  assert.deepEqual(await refused({ facts: { now: Date.now() + 31 * 60_000 } }), [true, true]);
  assert.deepEqual(await refused({ facts: { now: Date.now() - 86_400_000 } }), [true, true]);
  await box.run(["off"]);
  assert.deepEqual(await refused(), [false, false]);
  await box.run(["on"]);
  assert.deepEqual(await refused(), [true, true]);
  assert.equal((await box.run(["off", "nope"])).code, 2);
  assert.equal((await hook(box, payload("a", { session_id: "s2" }), { env: { COCKTAIL_OFF: "1" } })).reply, undefined);
  assert.deepEqual([...Deno.readDirSync(box.project)].map(({ name }) => name), ["traps.json"]);
});

Deno.test("a preset's pause that is overridden and works becomes advice; one that fails, or a team's, does not", async () => {
  using box = sandbox({ "traps.json": { extends: ["git"], rules: [rule("ours", { action: "pause" })] } });
  await using agent = await agentIn(box);
  const insist = async (command: string, output: string, times = 3) => {
    for (let n = 0; n < times; n++) {
      assert.ok(await agent.refusal(`${command} ${output.length}${n}`), command);
      await agent.run(`${command} ${output.length}${n}`, output);
    }
  };
  await insist("ours", "");
  assert.ok(await agent.refusal("ours again"));
  await insist("git add -p", "!fatal: it failed");
  await insist("git add -p", "", 4);
  const { refusal, advice } = await agent.before("git add -p again");
  assert.ok(advice && !refusal);
  assert.match(agent.notices.join("\n"), /overridden the preset's rule "([\w-]+)" \d times[^]*cocktail on \1/);
  await box.run(["on", /rule "([\w-]+)"/.exec(agent.notices.join())![1]]);
  assert.ok(await agent.refusal("git add -p once more"));
});

Deno.test("a cooldown ends although the clock has gone back a day", async () => {
  using box = sandbox({ "traps.json": { rules: [rule("a", { cooldown_seconds: 60 })] } });
  await using agent = await agentIn(box);
  const told = [];
  for (const seconds of [0, 30, -86_400, -86_370, -86_300]) {
    told.push(Boolean((await agent.before("a", { facts: { now: 1.8e12 + seconds * 1000 } })).advice));
  }
  assert.deepEqual(told, [true, false, true, false, true]);
});

Deno.test("what version 0.1.0 recorded for a nested workspace, in a state folder of its own, still counts", async () => {
  using box = sandbox({
    ".git/HEAD": "",
    "traps.json": {},
    "web/mcp-cocktail.json": { arms: [] },
    "web/traps.json": { rules: [rule("a")] },
  });
  const firing = {
    at: "2026-08-01T10:00:00.000Z",
    rule: "a",
    outcome: "warned",
    tool: "Bash",
    source: "claude",
    session: "s",
  };
  box.write(
    `${box.home}/.local/state/cocktail/web-${fingerprint(box.path("web"))}/firings.jsonl`,
    JSON.stringify(firing),
  );
  await hook(box, payload("a", { cwd: box.path("web") }));
  assert.equal(JSON.parse((await box.run(["rules", "list", "--json"], { cwd: "web" })).stdout).rules[0].fired, 2);
});

Deno.test("the report counts a failure that only repeats the advice given before its call", async () => {
  const arm = { id: "db", health_check: "db", capability_check: "db" };
  using box = sandbox({ "mcp-cocktail.json": { arms: [arm] } });
  box.program("db", "echo 'connection refused' >&2; exit 1");
  await box.run(["doctor"]);
  const call = payload("db query");
  assert.match((await hook(box, call)).advice, /is down/);
  await hook(box, { ...call, hook_event_name: "PostToolUseFailure", error: "Exit code 1\nconnection refused" });
  const { results, failures, advice } = JSON.parse((await box.run(["report", "--json"])).stdout);
  assert.deepEqual({ results, failures, advice }, { results: 1, failures: 1, advice: 1 });
});
