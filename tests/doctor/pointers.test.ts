import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseManifest } from "../../lib/arms/manifest.ts";
import { shellCall, toolCall } from "../../lib/event/call.ts";
import { builtInWordings } from "../../lib/rules/wordings.ts";
import { readingOf } from "../../lib/doctor/history.ts";
import { stateShownBy } from "../../lib/gate/call-evidence.ts";
import { readHealth, updateHealth } from "../../lib/gate/health.ts";
import { healthLines, pointersFor } from "../../lib/gate/pointers.ts";
import { Store } from "../../lib/store/store.ts";
import { judgeAnswer } from "../../lib/doctor/mcp/target-check.ts";
import { isSafeToRepeat } from "../../lib/doctor/safe-calls.ts";
import { SEEDED } from "../support/property.ts";
import { hook, payload } from "../support/hook.ts";
import { connect, fixtureServer } from "../support/mcp.ts";
import { COCKTAIL, sandbox } from "../support/sandbox.ts";
import { PATIENT } from "./support.ts";

const [MINUTE, DAY] = [60_000, 86_400_000];
const NOW = { harness: "claude", now: 100 * DAY };
const QUERY = toolCall("mcp__db__query", { sql: "select 1" });
const usageOf = (arm: object) => parseManifest({ value: { arms: [arm] }, locate: () => "" }).arms[0].usage;

function arm(id: string, state: string | undefined, fields: Record<string, unknown> = {}) {
  const seen = state && { state, by: "doctor", at: NOW.now - (fields.age ?? 5 * MINUTE) };
  const usage = usageOf({ id, type: id === "psql" ? "cli" : "mcp" });
  return { id, usage, tasks: ["sql"], proves: ["sql"], harnesses: id === "psql" ? [] : ["claude"], seen, ...fields };
}

const stores = sandbox();
addEventListener("unload", stores[Symbol.dispose]);

function stateOf(arms: object[], winners: object[] = []) {
  const store = new Store(`${stores.root}/${crypto.randomUUID()}`);
  updateHealth(store, () => ({ arms, winners }));
  return store;
}

const ended = (call, outcome: string, output = "") => ({
  call,
  result: { outcome, output },
});
const winner = (arm: string) => ({
  arm,
  over: ["db"],
  capability: "sql",
  successes: 9,
  runs: 10,
  at: new Date(NOW.now - 3 * DAY).toISOString(),
});

const KNOWN = { wordings: builtInWordings() };

Deno.test("the briefing names an arm that is down, the age of that news, and a proven arm for the same job", () => {
  const lines = (...arms: object[]) => healthLines(stateOf(arms), NOW);
  assert.deepEqual(lines(arm("db", "down"), arm("psql", "works")), [
    "The MCP server db is down (checked 5 min ago). For sql, use `psql` instead: it worked 5 min ago.",
  ]);
  assert.deepEqual(lines(arm("db", "works"), arm("psql", undefined)), []);
  assert.deepEqual(lines(arm("db", "down", { age: 2 * DAY }), arm("psql", "works")), []);
  for (
    const other of [
      arm("psql", undefined),
      arm("psql", "works", { age: 9 * DAY }),
      arm("psql", "works", { proves: ["dump"] }),
    ]
  ) {
    assert.match(lines(arm("db", "down"), other)[0], /No arm for the same job/);
  }
});

Deno.test("the trials' winner is named and preferred, unless it is down or this harness lacks it", () => {
  const lines = (hub: object) =>
    healthLines(stateOf([arm("db", "down"), arm("psql", "works"), hub], [winner("hub")]), NOW).join("\n");
  assert.match(
    lines(arm("hub", "works")),
    /use the MCP server hub instead[^]*prefer the MCP server hub: it beat db in trials 3 days ago/,
  );
  assert.doesNotMatch(lines(arm("hub", "down")), /prefer/);
  assert.match(lines(arm("hub", "works", { harnesses: ["codex"] })), /use `psql` instead/);
});

Deno.test("a call is paused only if it would hang or reach another project, and on fresh evidence", async () => {
  const cases = [
    [arm("db", "down"), "warn"],
    [arm("db", "hangs"), "pause"],
    [arm("db", "elsewhere"), "pause"],
    [arm("db", "hangs", { age: 120 * MINUTE }), "warn"],
    [arm("db", "works"), undefined],
    [arm("other", "down"), undefined],
  ];
  for (const [known, action] of cases) {
    assert.equal((await pointersFor(stateOf([known]), { call: QUERY }, NOW))[0]?.action, action);
  }
});

Deno.test("a dead backend starts the warning, and a success ends it", async () => {
  const state = stateOf([arm("db", "works"), arm("psql", "works")]);
  assert.deepEqual(await pointersFor(state, ended(QUERY, "failed", "syntax error"), NOW, KNOWN), []);
  const [{ lesson }] = await pointersFor(state, ended(QUERY, "failed", "connect ECONNREFUSED SERVER-TEXT"), NOW, KNOWN);
  assert.match(lesson, /db is down \(a call could not reach it just now\).*use `psql`/);
  assert.doesNotMatch(JSON.stringify(readHealth(state)), /SERVER-TEXT/);
  assert.equal(healthLines(state, NOW).length, 1);
  assert.deepEqual([await pointersFor(state, ended(QUERY, "ok", "[]"), NOW, KNOWN), healthLines(state, NOW)], [[], []]);
  const astray = stateOf([arm("db", "elsewhere")]);
  await pointersFor(astray, ended(QUERY, "ok", "[]"), NOW, KNOWN);
  assert.match(healthLines(astray, NOW)[0], /another project/);
});

Deno.test("a result counts only where it is the arm's own", () => {
  const refused = 'psql: error: connection to server at "127.0.0.1", port 5432 failed: Connection refused';
  const cases = [
    ["psql -c 'select 1'", "ok", "1", "works"],
    ["cd db && psql -l && ls", "ok", "1", "works"],
    ["psql -l", "failed", refused, "down"],
    ["psql -l 2>&1 | head", "ok", refused, "down"],
    ["psql -l", "unknown", refused, "down"],
    ["psql -l", "failed", "bash: line 1: psql: command not found", "down"],
    ["psql -c '\\! tsc'", "failed", "sh: 1: tsc: not found", undefined],
    ["psql --version", "ok", "15", undefined],
    ["psql -l | head", "ok", "", undefined],
    ["psql -l || true", "ok", "", undefined],
    ["psql -l; redis-cli ping", "failed", "Could not connect to Redis", undefined],
    ["psql -c nope", "failed", "ERROR: syntax error", undefined],
    ["psql -l", "refused", refused, undefined],
    ["grep psql log", "ok", refused, undefined],
  ];
  for (const [line, outcome, output, expected] of cases) {
    assert.equal(
      stateShownBy(usageOf({ id: "psql" }), readingOf(ended(shellCall(line), outcome, output))),
      expected,
      `${line} ${outcome}`,
    );
  }
  const visit = toolCall("mcp__web__navigate", { url: "http://localhost:3000" });
  assert.equal(
    stateShownBy(usageOf({ id: "web", type: "mcp" }), readingOf(ended(visit, "failed", "connection refused"))),
    undefined,
  );
});

Deno.test("an error that a server hands back as an ordinary answer is no success", () => {
  const cases = [
    ["Error: connect ECONNREFUSED 127.0.0.1:5432", "failed", "down"],
    ["Failed to list tables: connection refused", "failed", "down"],
    ['{"success": false, "message": "Could not connect to the editor"}', "failed", "down"],
    ["Error listing projects: 401 Unauthorized", "failed", "down"],
    ['{"error": "bad password"}', "failed", undefined],
    ['[{"title": "Error: connection refused on login"}]', "passed", undefined],
    ['{"error": null, "rows": []}', "passed", "works"],
    ["Error count: 0", "passed", "works"],
    ["Connected to shop", "passed", "works"],
  ];
  const [usage, call] = [usageOf({ id: "db", type: "mcp" }), toolCall("mcp__db__list", {})];
  for (const [answer, ...expected] of cases) {
    const found = [
      judgeAnswer({ name: "list" }, answer).work,
      stateShownBy(usage, readingOf(ended(call, "ok", answer))),
    ];
    assert.deepEqual(found, expected, answer);
  }
  assert.equal(judgeAnswer({ name: "last_log", expect_match: "^Error" }, cases[0][0]).work, "passed");
});

Deno.test("no name can put a line or a sentence into the briefing", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1, maxLength: 300, unit: "binary-ascii" }), (name) => {
      const [line] = healthLines(stateOf([arm(`x${name}`, "down")]), NOW);
      assert.match(line, /^The MCP server \S{1,48} is down/);
    }),
    SEEDED,
  );
});

Deno.test("a past call may become a check only if it surely reads", () => {
  const marked = { readOnlyHint: true };
  const cases = [
    ["list_tables", {}, {}, true],
    ["getIssue", {}, { id: "ENG-1" }, true],
    ["query", {}, { sql: "select count(*) from users where name = 'delete';" }, true],
    ["anything", marked, { x: "y" }, true],
    ["anything", {}, {}, false],
    ["list_tables", { readOnlyHint: false }, {}, false],
    ["get_or_create_user", {}, {}, false],
    ["get_next_job", {}, {}, false],
    ["status", {}, { action: "reset" }, false],
    ["execute_sql", {}, { sql: "select 1" }, false],
    ["query", {}, { q: "mutation { x }" }, false],
    ...[
      "delete from t",
      "select 1; drop table t",
      "select pg_terminate_backend(1)",
      "select * into u from t",
      "with d as (delete from t returning 1) select 1",
    ]
      .map((sql) => ["query", marked, { sql }, false]),
  ];
  for (const [name, annotations, input, expected] of cases) {
    assert.equal(isSafeToRepeat({ name, annotations }, input), expected, `${name} ${JSON.stringify(input)}`);
  }
});

Deno.test("what doctor found reaches the briefing, the hook and check_guardrail, without the server's words", async () => {
  const [command, ...args] = fixtureServer("shop.js", "marked");
  const server = { type: "mcp", imported: true, capabilities: ["orders"], target_check: { name: "list_orders" } };
  const absent = { id: "never", capabilities: ["orders"], install_hint: "Install it" };
  using box = sandbox({
    ".mcp.json": { mcpServers: { shop: { command, args, env: { DOWN: "1" } }, spare: { command, args } } },
    "mcp-cocktail.json": { arms: [{ id: "shop", ...server }, { id: "spare", ...server }, absent] },
    "traps.json": { rules: [{ id: "noisy", message: "m", when: { program: "x" } }] },
  });
  await box.run(["off", "noisy"]);
  assert.match((await box.run(["doctor", ...PATIENT])).stdout, /Rule "noisy" is off/);
  const pointer = /shop is down \(checked [^)]+\)\. For orders, use the MCP server spare instead: it worked [^,]+\.$/;
  const start = await hook(box, { hook_event_name: "SessionStart", source: "startup", session_id: "s1" });
  assert.doesNotMatch(start.advice, /Ignore|never/);
  const call = { tool_name: "mcp__shop__list_orders", tool_input: {} };
  await using client = await connect(box, [...COCKTAIL, "serve"]);
  const asked = await client.callTool({ name: "check_guardrail", arguments: call });
  const told = [start.advice, (await hook(box, payload("", call))).advice, asked.structuredContent.traps[0].message];
  for (const text of told) assert.match(text, pointer);
});
