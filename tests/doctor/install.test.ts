import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { loadManifest } from "../../lib/arms/manifest.ts";
import { closedPort, deafListener, httpServer } from "../support/http.ts";
import { sandbox } from "../support/sandbox.ts";
import { sharedTest } from "../support/shared.ts";
import { PATIENT, stdioArm } from "./support.ts";

const withArms = (arms: object[], files = {}) => sandbox({ "mcp-cocktail.json": { name: "shop", arms }, ...files });

Deno.test("preflight reads real ranges, and does not vouch for an arm that declares nothing", async () => {
  const ranges = {
    ">=18": true,
    "<18": false,
    "^18": false,
    "^20.1 || >=22": true,
    ">=20.10": false,
    "20.x": true,
    "newest": false,
  };
  using box = withArms([
    ...Object.keys(ranges).map((range) => ({ id: range, requires: { tools: { runtime: range } } })),
    { id: "absent", requires: { tools: { nothing: "*" } } },
    { id: "shy", requires: { tools: { shy: ">=3" } } },
    { id: "editor", requires: { unity: ">=2022.3" } },
    { id: "newer", requires: { unity: ">=6000.0" } },
    { id: "bare" },
  ], { "ProjectSettings/ProjectVersion.txt": "\uFEFFm_EditorVersion: 2022.3.10f1\r\n" });
  box.program("runtime", '[ "$1" = version ] && echo runtime2 v20.9.0');
  box.program("shy", "false");
  const { code, stdout } = await box.run(["preflight", "--json", "--yes"]);
  const wanted = [...Object.values(ranges), false, true, true, false].map((met) => met ? "installable" : "blocked");
  assert.deepEqual([code, JSON.parse(stdout).arms.map(({ status }) => status)], [0, [...wanted, "undeclared"]]);
});

Deno.test("install prints steps with their actors, and runs none", async () => {
  const steps = [
    { actor: "shell", text: "Fetch", run: "touch ran" },
    { actor: "agent-edit", text: "Edit", extra: 1 },
    "Ask",
    { actor: "x" },
  ];
  using box = withArms([{ id: "a", install_hint: "HINT", install: { steps } }, { id: "b", probe: "unverified" }]);
  const { domain, arms } = JSON.parse((await box.run(["install", "b", "a", "--json"])).stdout);
  assert.deepEqual([domain, arms[0].id, arms[0].verified, arms[0].command, arms[0].steps], [
    "shop",
    "b",
    false,
    null,
    [],
  ]);
  assert.deepEqual(arms[1].steps.map(({ actor }) => actor), ["shell", "edit-json", "human", "human"]);
  assert.deepEqual([arms[1].agent_runnable_steps, arms[1].steps[1].extra], [2, 1]);
  assert.match((await box.run(["install"])).stdout, /HINT[^]*\[agent: shell\] Fetch\s+touch ran[^]*\[you\] Ask/);
  assert.deepEqual([(await box.run(["install", "nope", "--json"])).code, box.exists("ran")], [2, false]);
});

Deno.test("any stranger on a fixed port blocks that arm's plan alone", async () => {
  await using gone = httpServer(() => new Response("", { status: 404 }));
  using deaf = deafListener();
  using closed = await closedPort();
  for (const [port, blocked] of [[gone.port, true], [deaf.port, true], [closed.port, false]]) {
    using box = withArms([{
      id: "coplay-mcp",
      type: "mcp",
      health_check: `http://127.0.0.1:${port}/mcp`,
      timeout_seconds: port === deaf.port ? 1 : 40,
    }, { id: "b" }]);
    const { code, stdout } = await box.run(["install", "--json"]);
    const report = JSON.parse(stdout);
    const outcome = [code, report.blocked?.reason, report.arms.map(({ id }) => id)];
    assert.deepEqual(outcome, blocked ? [1, "fixed-port-collision", ["b"]] : [0, undefined, ["coplay-mcp", "b"]]);
  }
});

Deno.test("init --import makes arms that can be probed at once, and copies no secret", async () => {
  const { command, args } = stdioArm("db.js");
  const guarded = [
    "-c",
    '[ "$KEY$1" = "SECRET-1postgres://u:SECRET-2@h/d" ] && shift && exec "$@"',
    "sh",
    "postgres://u:SECRET-2@h/d",
  ];
  await using remote = httpServer((request) =>
    new Response("", { status: request.headers.get("x-key") === "SECRET-3" ? 404 : 401 })
  );
  using box = sandbox({
    ".mcp.json": {
      mcpServers: {
        db: { command: "sh", args: [...guarded, command, ...args], env: { KEY: "SECRET-1", LOG: "debug" } },
        cocktail: { command: "cocktail" },
        off: { command: "off", disabled: true },
      },
    },
    ".codex/config.toml": '[mcp_servers.tool]\ncommand = "absent"\nargs = ["--token", "SECRET-4", "--port", "80"]\n',
    ".vscode/mcp.json":
      `{ // theirs\n"servers": {"web": {"url": "${remote.url}/?k=SECRET-5", "headers": {"x-key": "SECRET-3"}},}}`,
  });
  for (const _ of [1, 2]) assert.equal((await box.run(["init", "--import"])).code, 0);
  const { stdout } = await box.run(["doctor", "--json", ...PATIENT]);
  assert.doesNotMatch(box.read("mcp-cocktail.json") + stdout, /SECRET/);
  assert.match(box.read("mcp-cocktail.json"), /"LOG": "debug"[^]*"--port", "80"/);
  const statuses = Object.fromEntries(
    JSON.parse(stdout).arms.map(({ id, status, probe }) => [id, `${probe} ${status}`]),
  );
  assert.deepEqual(statuses, { db: "stdio TRANSPORT_ONLY", tool: "stdio OFFLINE", web: "http UNCONFIGURED" });
});

Deno.test("init --import copies no password that looks like a word, and loses no server to a shared id", async () => {
  const args = ["-psesame", "root:sesame@tcp(h)/db", "--header", "X-Auth: sesame"];
  const env = { PGPASS: "sesame", DB_PW: "sesame", PIN: "4711", PGPORT: "5432", API_KEY: "" };
  const url = "http://127.0.0.1:1/s/sesamesesamesesamesesame/mcp";
  using box = sandbox({ ".mcp.json": { mcpServers: { "a.b": { command: "absent", args, env }, "a b": { url } } } });
  await box.run(["init", "--import"]);
  assert.doesNotMatch(box.read("mcp-cocktail.json"), /sesame|4711/);
  const { arms } = box.readJson("mcp-cocktail.json");
  assert.deepEqual([arms.map(({ id }) => id), arms[0].env.PGPORT, arms[0].env.API_KEY], [["a-b", "a-b-2"], "5432", ""]);
});

sharedTest("mcp-cocktail's Unity manifest loads unchanged", "compat/unity/manifest.json", (manifestFile) => {
  const { arms, problems } = loadManifest({ manifestFile, root: "." });
  assert.deepEqual([arms.length, problems, arms.find(({ id }) => id === "coplay-mcp").setup.fixed_port], [
    12,
    [],
    8080,
  ]);
});

sharedTest("mcp-cocktail's workspace loads unchanged", "compat/workspace", async (folder) => {
  using box = sandbox();
  cpSync(folder, box.project, { recursive: true });
  box.program("psql", "echo 15.1");
  const { code, stdout } = await box.run(["doctor", "--json", "--require", "psql:sql", ...PATIENT], { cwd: "db" });
  assert.deepEqual([code, JSON.parse(stdout).arms.map(({ status }) => status)], [0, [
    "OPERATIONAL",
    "OFFLINE",
    "EXTERNAL_CHECK_REQUIRED",
  ]]);
});
