import assert from "node:assert/strict";
import { mergePresetArms } from "../../lib/setup/presets/arms.ts";
import { ChangePlan } from "../../lib/sys/change-plan.ts";
import { findProjectWorkspace } from "../../lib/workspace/locate.ts";
import { PRESETS } from "../../presets/mod.ts";
import { hook, payload } from "../support/hook.ts";
import { REPO, sandbox } from "../support/sandbox.ts";
import { ALL } from "./support.ts";

function armsFor(line: string): string[] {
  using box = sandbox();
  const [command, ...args] = line.split(" ");
  const server = { name: "mine", command, args, env: {}, headers: {} };
  const arms = [];
  for (const preset of Object.values(PRESETS)) {
    const { bound } = mergePresetArms(new ChangePlan(), findProjectWorkspace(box.project), preset.manifest, [server]);
    arms.push(...bound.map(({ arm }) => arm));
  }
  return arms;
}

Deno.test("each server's command line is recognised as its own arm, and as no other", () => {
  const cases = {
    "npx -y @modelcontextprotocol/server-postgres@0.6.2 postgresql://db/shop": ["postgres-mcp"],
    "/opt/bin/mcp-server-postgres postgresql://dbhub:pw@db/mcp-postgres": ["postgres-mcp"],
    "docker run -i --rm mcp/postgres postgresql://db/shop": ["postgres-mcp"],
    "npx mcp-postgres-server": ["mcp-postgres"],
    "npx @bytebase/dbhub@latest --dsn x": ["dbhub"],
    "npx @henkey/postgres-mcp-server": ["henkey-postgres"],
    "npx @playwright/mcp@latest": ["playwright-mcp"],
    "npx -y chrome-devtools-mcp@latest": ["chrome-devtools"],
    "C:\\Unity\\bin\\unity.exe mcp": ["official-unity-mcp"],
    "uvx --from mcpforunityserver mcp-for-unity": ["coplay-mcp"],
    "node Library/PackageCache/com.gamelovers.mcp-unity@1a2b/Server~/build/index.js": ["codergamester-mcp"],
    "uvx postgres-mcp --access-mode=restricted": [],
    "npx @someone/mcp-server-postgres": [],
    "npx mcp-postgres-full-access": [],
    "npx @executeautomation/playwright-mcp-server": [],
    "npx community mcp": [],
  };
  for (const [line, arms] of Object.entries(cases)) assert.deepEqual(armsFor(line), arms, line);
});

Deno.test("the client config that an arm recommends is recognised as that arm", () => {
  for (const { id, install } of ALL.manifest.arms) {
    const [{ command, args = [] } = {}] = Object.values(install?.client_config?.mcpServers ?? {});
    if (command) assert.deepEqual(armsFor([command, ...args].join(" ")), [id]);
  }
});

Deno.test("after setup, a rule fires under the name that the user gave the server, and a hint speaks once", async () => {
  const shop = { command: "mcp-server-postgres", args: ["postgresql://db/shop"] };
  using box = sandbox({ ".mcp.json": { mcpServers: { shop, postgres: { command: "some-other-server" } } } });
  const { code, stderr } = await box.run(["setup", "--preset", "postgres", "--harness", "claude"]);
  assert.equal(code, 0, stderr);
  const advice = async (server: string, sql: string) =>
    (await hook(box, payload("", { tool_name: `mcp__${server}__query`, tool_input: { sql } }))).advice;
  assert.match(await advice("shop", "select 1 a; select 2 b"), /in a call of its own/);
  assert.equal(await advice("postgres", "select 1 a; select 2 b"), undefined);
  assert.match(await advice("shop", "select day::date from t"), /time zone/);
  assert.equal(await advice("shop", "select day::date from t"), undefined);
});

for (const name of ["git", "browser", "unity"]) {
  Deno.test(`examples/${name} is a working workspace, whose arms and rules are the preset's`, async () => {
    using box = sandbox();
    const copied = await box.exec(["cp", "-R", `${REPO}/examples/${name}/.`, "."]);
    assert.equal(copied.code, 0, copied.stderr);
    const { code, stdout } = await box.run(["rules", "test"]);
    assert.equal(code, 0, stdout);
    const { manifest, traps, tools = {} } = PRESETS[name];
    assert.match(stdout, new RegExp(`^${traps.rules.length} rules loaded`));
    const { arms } = box.readJson("mcp-cocktail.json");
    for (const arm of arms) assert.deepEqual(arm, manifest.arms.find(({ id }) => id === arm.id));
    for (const file of Object.keys(tools).filter((file) => JSON.stringify(arms).includes(file))) {
      assert.equal(box.read(`tools/${file}`), tools[file]);
    }
  });
}
