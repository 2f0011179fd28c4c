import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import assert from "node:assert/strict";
import { hook, payload } from "../support/hook.ts";
import { httpServer } from "../support/http.ts";
import { fixtureServer } from "../support/mcp.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { journalOf } from "../support/state.ts";
import { arm, attemptsOf, planned, scorecard } from "../trial/support.ts";
import { CLIENTS } from "./support/clients.ts";
import { scriptedModel, type Step } from "./support/model.ts";

const [command, ...args] = fixtureServer("db.js", "ran.txt");
const DB = { id: "db", type: "mcp", mcp_server: "demo-db", command, args, env: { DB: "from-the-arm" } };
const query = (sql: string) => ({ server: "demo-db", tool: "query", input: { sql } });

const WIDEN = {
  claude: ["--allowedTools", "Bash(touch *)"],
  codex: ["--sandbox", "danger-full-access"],
  gemini: ["--approval-mode", "yolo"],
};

async function execute(name: keyof typeof WIDEN, box: Sandbox, steps: (Step | undefined)[], ...flags: string[]) {
  await using model = scriptedModel(steps);
  await box.exec(["git", "init", "--quiet"]);
  await CLIENTS[name].prepare(box, model.url);
  // Without a model's name, Gemini CLI first asks a model to choose one.
  const rest = name === "gemini" ? ["--model", "gemini-2.5-flash", ...flags] : flags;
  const result = await box.run(["trial", "exec", "T", "--adapter", name, "--", ...rest], { timeoutMs: 300_000 });
  return { ...result, requests: model.requests };
}

const guardedSite = () =>
  httpServer(async (request) => {
    if (request.headers.get("authorization") !== "Bearer plain-looking") return new Response("", { status: 401 });
    const server = new McpServer({ name: "db", version: "1" });
    server.registerTool("query", {}, () => ({ content: [{ type: "text", text: "42 orders" }] }));
    const transport = new WebStandardStreamableHTTPServerTransport({});
    await server.connect(transport);
    return transport.handleRequest(request);
  });

Deno.test("a server gets the headers of its headersHelper, which a dry run does not start", async () => {
  await using site = guardedSite();
  using box = planned({ verify: "true" }, [{ id: "demo-db", type: "mcp", timeout_seconds: 60, imported: true }]);
  const headersHelper = `: > helped; echo '{"Authorization": "Bearer plain-looking"}'`;
  box.write(".mcp.json", { mcpServers: { "demo-db": { type: "http", url: `${site.url}/mcp`, headersHelper } } });
  assert.equal((await box.run(["trial", "exec", "T", "--adapter", "claude", "--dry-run"])).code, 0);
  assert.ok(!box.exists("helped"));
  const { stdout, requests } = await execute("claude", box, [query("select 1")]);
  assert.match(requests[1] ?? stdout, /42 orders/);
});

Deno.test("each attempt gets headers of its own, since an earlier one's may have expired", async () => {
  await using site = guardedSite();
  using box = planned({ verify: "true", repeat: 2 }, [{ id: "demo-db", type: "mcp", probe: "none", imported: true }]);
  const headersHelper = `echo >> helped; printf '{"x-turn": "%s"}' $(wc -l < helped)`;
  box.write(".mcp.json", { mcpServers: { "demo-db": { type: "http", url: `${site.url}/mcp`, headersHelper } } });
  box.program("claude", 'echo "$COCKTAIL_HEADER_1" >> sent');
  await box.run(["trial", "exec", "T", "--adapter", "claude"]);
  assert.equal(box.read("sent"), "1\n2\n");
});

for (const name of ["claude", "codex", "gemini"] as const) {
  Deno.test(`${name}: each stage gets its own arm only, and is measured and verified`, async () => {
    using box = planned({ reset: "rm -f 'a b/ran.txt'", verify: "grep -q right 'a b/ran.txt'" }, [
      arm("git", { command: "git" }),
      { ...DB, cwd: "${workspaceFolder}/a b" },
    ]);
    box.write("a b/keep", "");
    box.write("traps.json", { rules: [{ id: "star", message: "m", when: { sql: "select \\*" } }] });
    CLIENTS[name].addServer(box, "other", fixtureServer("db.js"));
    const steps = [{ shell: "git tag --list" }, undefined, query("select * from t"), query("select right"), undefined];
    const { code, stdout, stderr, requests } = await execute(name, box, steps);
    assert.equal(code, 0, stdout + stderr);

    const seen = attemptsOf(box).map(({ verified, run }) => [verified, run.used_arm, run.calls, run.tokens, run.traps]);
    assert.deepEqual(seen, [[false, true, 1, 220, []], [true, true, 2, 330, ["star"]]], stdout);
    assert.match(requests[0], /Count the orders/);
    assert.match(requests[4], /ran select right on from-the-arm/);
    const offered = (turn: number) => JSON.stringify(JSON.parse(requests[turn]).tools);
    assert.doesNotMatch(offered(0), /demo.db|mcp_+other|- other/);
    assert.doesNotMatch(offered(2), /"name":"(Bash|exec_command|shell|run_shell_command)"|mcp_+other|- other/);
    const [, db] = (await scorecard(box)).arms;
    assert.deepEqual([db.successes, db.traps_hit, db.median_cost_usd > 0], [1, 1, name === "claude"]);
  });

  Deno.test(`${name}: its hook and its proxy use the attempt's state, and not the user's`, async () => {
    const proxied = { ...DB, command: "cocktail", args: ["proxy", "--", command, ...args] };
    using box = planned({ verify: "true" }, [proxied]);
    await box.exec(["git", "init", "--quiet"]);
    await box.run(["setup", "--harness", name]);
    const error = "error: unknown option `mine'";
    await hook(box, payload("git branch --mine", { hook_event_name: "PostToolUseFailure", error }));
    const journal = () => JSON.stringify(journalOf(box));
    const before = journal();
    assert.match(before, /"lesson"/);
    const { stdout, requests } = await execute(name, box, [query("select 1")]);
    assert.match(requests[1] ?? stdout, /ran select 1/);
    assert.doesNotMatch(requests[0], /--mine/);
    assert.equal(journal(), before);
  });

  Deno.test(`${name}: an HTTP server is reached with its arm's headers`, async () => {
    await using site = guardedSite();
    const remote = { health_check: `${site.url}/mcp`, headers: { Authorization: "Bearer ${LOGIN}" } };
    using box = planned({ verify: "true" }, [{ id: "demo-db", type: "mcp", timeout_seconds: 60, ...remote }]);
    box.env.LOGIN = "plain-looking";
    box.write(".mcp.json", { mcpServers: { "demo-db": { type: "http", url: remote.health_check } } });
    const { stdout, requests } = await execute(name, box, [query("select 1")]);
    assert.deepEqual(attemptsOf(box).map(({ verified, run }) => [verified, run?.used_arm]), [[true, true]], stdout);
    assert.match(requests[1], /42 orders/);
  });

  Deno.test(`${name}: it may write only when the user passes the flag for that`, async () => {
    const widen = WIDEN[name];
    for (const flags of [[], widen]) {
      using box = planned({ verify: "test -f made" }, [arm("git", { command: "git" })]);
      // In a trusted project Codex would write by its own default.
      box.write(".codex/config.toml", 'sandbox_mode = "read-only"');
      const { stdout } = await execute(name, box, [{ shell: "touch made" }], ...flags);
      const [{ verified, run }] = attemptsOf(box);
      assert.deepEqual([verified, run.used_arm], [flags === widen, false], stdout);
    }
  });

  Deno.test(`${name}: a server that does not start is a launch failure, not a wrong answer`, async () => {
    using box = planned({ verify: "false" }, [{ ...DB, command: "false", probe: "none" }]);
    const { code, stdout } = await execute(name, box, []);
    const [{ verified, run }] = attemptsOf(box);
    assert.deepEqual([code, verified, run.fault], [1, undefined, "launch"], stdout);
  });
}
