import assert from "node:assert/strict";
import { copyOf } from "../../lib/arms/copy.ts";
import { launchOf } from "../../lib/arms/launch.ts";
import { parseManifest } from "../../lib/arms/manifest.ts";
import { usesArm } from "../../lib/arms/usage.ts";
import { shellCall, toolCall } from "../../lib/event/call.ts";
import { namesOf } from "../../lib/event/names.ts";
import { judge } from "../../lib/guard/judge.ts";
import { rulesFrom } from "../../lib/rules/parse.ts";
import { commandsOf } from "../../lib/event/commands.ts";
import { sandbox } from "../support/sandbox.ts";

const armFrom = (fields: object) =>
  parseManifest({ value: { arms: [{ id: "a", ...fields }] }, locate: () => "" }).arms[0];

Deno.test("an arm has one kind and one check", () => {
  const cases = [
    [{}, "cli shell"],
    [{ type: "mcp", command: "srv" }, "stdio call"],
    [{ type: "mcp", health_check: "srv status" }, "stdio shell"],
    [{ type: "mcp", health_check: "ws://127.0.0.1:1" }, "stdio websocket"],
    [{ type: "mcp", health_check: "http://h/ping", probe: "http" }, "stdio page"],
    [{ type: "mcp", health_check: "${ADDRESS}" }, "http call"],
    [{ type: "mcp", api: "linear" }, "gateway call"],
    [{ type: "gui", probe: "none" }, "gui nothing"],
  ];
  for (const [fields, expected] of cases) {
    const { kind, probing } = armFrom(fields);
    assert.equal(`${kind} ${probing.check.by}`, expected);
  }
});

Deno.test("a rule on an arm fires on exactly the calls that use it", () => {
  const cases = [
    [{ command: "docker compose" }, ["docker compose up", "sudo docker --context x compose ps"], [
      "docker ps",
      "docker run compose",
      "echo docker compose",
    ]],
    [{ command: "psql -X -h localhost" }, ["psql -c 'select 1'"], ["grep psql notes"]],
    [{ command: "npx -y playwright" }, ["npx playwright test"], ["npx tsc"]],
    [{ command: "node tools/db.js" }, ["node ./tools/db.js list"], ["node other.js"]],
    [{ command: "C:\\Program Files\\x\\tool.exe" }, ["tool run"], ["Program"]],
    [{ command: "${PSQL:-psql}" }, ["psql"], []],
    [{ api: "linear" }, ["cocktail api call linear teams"], ["cocktail api call slack x"]],
    [{ type: "mcp", mcp_server: "my.db" }, ["mcp__my_db__query", "mcp__plugin_p_my_db__query"], [
      "mcp__db__query",
      "a",
    ]],
  ];
  for (const [fields, using, others] of cases) {
    const arm = armFrom(fields);
    const { rules } = rulesFrom([{ id: "r", message: "m", read_only_ignore: false, when: { arm: "a" } }], [arm]);
    for (const text of [...using, ...others]) {
      const call = text.startsWith("mcp__") ? toolCall(text, {}) : shellCall(text);
      const answers = [usesArm(arm.usage, namesOf(call), commandsOf(call)), judge(rules, { call }).fired.length > 0];
      assert.deepEqual(answers, [using.includes(text), using.includes(text)], text);
    }
  }
});

Deno.test("an empty variable takes its default, in the manifest and in a harness's entry", () => {
  Deno.env.set("COCKTAIL_TEST_EMPTY", "");
  const args = ["${COCKTAIL_TEST_EMPTY:-d}"];
  const entry = { name: "a", folder: "", command: "srv", args, env: {}, headers: {}, habits: {} };
  assert.deepEqual(launchOf(armFrom({ type: "mcp", command: "srv", args }), "/").server.args, ["d"]);
  assert.deepEqual(launchOf(armFrom({ type: "mcp" }), "/", [entry]).server.args, ["d"]);
});

Deno.test("the copy of a server holds no secret, wherever its command line has one", () => {
  const uuid = "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c";
  const copy = (command: string, ...args: string[]) =>
    copyOf({ name: "s", command, args, env: {}, headers: {} }).fields;
  assert.deepEqual(copy(`npx srv --key ${uuid}`).args, ["srv", "--key", "${S_ARG_3}"]);
  assert.deepEqual(copy("srv", "--pass=sesame", "--port=80").args, ["--pass=${S_ARG_1}", "--port=80"]);
  const lines = [
    ["srv --pass=sesame"],
    ["KEY=sesame srv"],
    ["srv", "--header=X-Auth:sesame"],
    ["srv", "-HX-Auth:sesame"],
    ["srv", "-e", "PIN=sesame"],
    ["srv", "--env=PIN=sesame"],
    ["sh", "-c", "srv --key sesame"],
    ["srv", "--config", '{"pin":"sesame"}'],
  ];
  for (const line of lines) assert.doesNotMatch(JSON.stringify(copy(...line)), /sesame/);
  assert.equal(copy("npx -y @scope/srv@1.2.3").command, "npx -y @scope/srv@1.2.3");
});

Deno.test("nothing starts an unverified arm", async () => {
  const arm = { id: "a", probe: "unverified", command: "stranger", requires: { tools: { stranger: "*" } } };
  using box = sandbox({ "mcp-cocktail.json": { arms: [arm] } });
  box.program("stranger", "touch ran");
  await box.run(["plan", "T", "task", "--arms", "a"]);
  const trial = await box.run(["trial", "exec", "T", "--adapter", "command", "--command", "stranger"]);
  assert.match(trial.stdout, /unverified/);
  for (const args of [["preflight"], ["upstream", "Title", "--arm", "a", "--call", "stranger x"]]) {
    assert.equal((await box.run(args)).code, 0);
  }
  assert.ok(!box.exists("ran"));
});
