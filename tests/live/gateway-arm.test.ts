// A gateway API as an arm, in the real sandbox.
import assert from "node:assert/strict";
import { doctor, split } from "../doctor/support.ts";
import { assetPath, world } from "../gateway/support/upstream.ts";
import { attemptsOf, execArgs, scorecard } from "../trial/support.ts";

const TOKEN = "dummy-jotly-4242";
const apiArm = (api: string, check = {}) => ({
  api,
  capabilities: ["notes"],
  target_check: { name: "notes.list", proves_capabilities: "notes", ...check },
});

Deno.test("doctor calls a gateway arm's tool, and each failure has its own status and next step", async () => {
  await using w = world();
  const locked = await doctor(w.box, { jotly: apiArm("jotly"), newsly: apiArm("newsly") }, ["--require", "jotly"]);
  assert.deepEqual([locked.code, locked.statuses], [1, { jotly: "UNCONFIGURED", newsly: "UNCONFIGURED" }]);
  assert.deepEqual(locked.report.arms.map(({ next }) => next), [
    'Run "cocktail api auth jotly".',
    'Run "cocktail api allow newsly".',
  ]);

  await w.api(["auth", "jotly", "--token", TOKEN]);
  const { arms, expected } = split({
    works: [apiArm("jotly", { expect_match: '"ok":true' }), "OPERATIONAL"],
    wrong: [apiArm("jotly", { expect_match: "acme" }), "WRONG_PROJECT"],
    slow: [apiArm("jotly", { name: "hang", timeout_seconds: 0.5 }), "DEGRADED"],
    typo: [apiArm("jotly", { name: "notes.lst" }), "UNCONFIGURED"],
    dry: [apiArm("jotly", { arguments: { dry_run: true } }), "UNCONFIGURED"],
    unchecked: [{ api: "jotly" }, "UNCONFIGURED"],
  });
  const open = await doctor(w.box, arms, ["--require", "works:notes"]);
  assert.deepEqual([open.code, open.statuses], [0, expected]);
  assert.match(open.rows.typo.reason, /Did you mean "notes.list"/);
  assert.deepEqual(w.requests.map(({ authorization }) => authorization), [TOKEN, TOKEN]);

  w.files.set("/api/notes", () => new Response(`no luck for ${TOKEN}`, { status: 500 }));
  const { rows, stdout } = await doctor(w.box, { down: apiArm("jotly") });
  assert.deepEqual([rows.down.status, stdout.includes(TOKEN)], ["DEGRADED", false]);
  assert.match(rows.down.reason, /HTTP 500/);
});

Deno.test("doctor does not outwait its limit for a release that never comes", async () => {
  await using w = world();
  const { promise, resolve } = Promise.withResolvers<Response>();
  w.files.set(assetPath("newsly"), () => promise);
  await w.api(["allow", "newsly"]);
  const { statuses } = await doctor(w.box, { stalled: apiArm("newsly") }, ["--timeout", "1"]);
  resolve(new Response());
  assert.deepEqual(statuses, { stalled: "DEGRADED" });
});

Deno.test("a reply from a CLI's cache or local copy does not make its arm green", async () => {
  await using w = world();
  const context = JSON.stringify({ commands: [{ name: "cached", use: "cached" }, { name: "synced", use: "synced" }] });
  const script = [
    "#!/bin/sh",
    'case "$*" in',
    `agent-context*) echo '${context}';;`,
    "cached*--no-cache*) exit 5;;",
    `synced*) echo '{"meta":{"source":"local"},"results":[]}';;`,
    "*) echo '[]';;",
    "esac",
  ];
  w.publish("newsly", script.join("\n"));
  await w.api(["allow", "newsly"]);
  const { statuses } = await doctor(w.box, {
    cached: apiArm("newsly", { name: "cached" }),
    synced: apiArm("newsly", { name: "synced" }),
  });
  assert.deepEqual(statuses, { cached: "DEGRADED", synced: "DEGRADED" });
});

Deno.test("a trial runs a gateway arm from its brief, and skips one that is not allowed", async () => {
  await using w = world({ "mcp-cocktail.json": { arms: ["jotly", "newsly"].map((id) => ({ id, ...apiArm(id) })) } });
  await w.api(["auth", "jotly", "--token", TOKEN]);
  assert.equal((await w.box.run(["plan", "T", "Create a note", "--verify", "grep -q ok"])).code, 0);
  const agent = `$(grep -o 'cocktail api call [a-z]*') notes.create --arg title=hello`;
  const { stdout } = await w.box.run(execArgs(agent, "--json"));
  assert.deepEqual(JSON.parse(stdout).results.map(({ outcome }) => outcome), ["succeeded", "skipped"]);
  assert.deepEqual(w.requests.filter(({ method }) => method === "POST").map(({ body }) => JSON.parse(body)), [
    { title: "hello" },
  ]);
  assert.equal(attemptsOf(w.box)[0].verified, true);
  assert.deepEqual((await scorecard(w.box)).arms.map(({ successes }) => successes), [1, 0]);
  assert.equal((await w.box.exec(["grep", "-r", TOKEN, "."])).code, 1);
});
