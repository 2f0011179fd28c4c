import assert from "node:assert/strict";
import { sandbox } from "../support/sandbox.ts";
import { PATIENT } from "./support.ts";

Deno.test("an imported server starts in its own folder, with the editor's variables filled in", async () => {
  const server = {
    command: "./show",
    args: ["${workspaceFolder}/data", "${userHome}", "${env:lower}"],
    cwd: "${workspaceFolder}/server",
  };
  using box = sandbox({
    ".vscode/mcp.json": { servers: { inside: server, lost: { command: "sh", cwd: "gone" } } },
    "server/show": '#!/bin/sh\necho "$@" > given\n',
  });
  Deno.chmodSync(box.path("server/show"), 0o755);
  await box.run(["init", "--import"]);
  assert.ok(!box.read("mcp-cocktail.json").includes(box.root));
  const { arms } = JSON.parse((await box.run(["doctor", "--json", ...PATIENT], { env: { lower: "case" } })).stdout);
  assert.equal(box.read("server/given"), `${box.project}/data ${box.home} case\n`);
  assert.deepEqual([arms[1].status, arms[1].reason], ["UNCONFIGURED", 'Its "cwd" is not a folder: gone']);
});

Deno.test("of several servers with one name, the one that the harness would start is imported", async () => {
  const both = (command: string) => ({ mcpServers: { a: { command }, b: { command } } });
  using box = sandbox({ ".mcp.json": both("project") });
  const local = { mcpServers: { b: { command: "local" } } };
  box.write("../home/.claude.json", { ...both("user"), projects: { [box.project]: local } });
  await box.run(["init", "--import"]);
  const commands = Object.fromEntries(box.readJson("mcp-cocktail.json").arms.map(({ id, command }) => [id, command]));
  assert.deepEqual(commands, { a: "project", b: "local" });
});

Deno.test("headers that name a variable keep naming it", async () => {
  const url = "https://mcp.example.test";
  using box = sandbox({
    ".codex/config.toml": `[mcp_servers.a]\nurl = "${url}"\nenv_http_headers = { "X-Key" = "KEY" }\n`,
    ".gemini/settings.json": { mcpServers: { b: { httpUrl: url, headers: { Authorization: "Bearer $TOKEN" } } } },
  });
  await box.run(["init", "--import"]);
  const headers = Object.fromEntries(box.readJson("mcp-cocktail.json").arms.map(({ id, headers }) => [id, headers]));
  assert.deepEqual(headers, { a: { "X-Key": "${KEY}" }, b: { Authorization: "Bearer ${TOKEN}" } });
});

Deno.test("the user is told which servers a probe may download", async () => {
  const mcpServers = {
    node: { command: "npx", args: ["-y", "some-server"] },
    local: { command: "absent", args: ["--dir", "not-npx", "x"] },
  };
  using box = sandbox({ ".mcp.json": { mcpServers } });
  box.program("npx", "exec sleep 60");
  for (const args of [["init", "--import"], ["setup", "--dry-run"]]) {
    assert.deepEqual((await box.run(args)).stdout.match(/Probing \w+ runs "\w+"/g), ['Probing node runs "npx"']);
  }
  const { arms } = JSON.parse((await box.run(["doctor", "--json", "--timeout", "0.5"])).stdout);
  assert.match(arms[0].next, /may still be downloading/);
});
