import assert from "node:assert/strict";
import { fixtureServer } from "../support/mcp.ts";
import { sandbox } from "../support/sandbox.ts";
import { CLIENTS, runClient } from "./support/clients.ts";

const ACTIONS = ["pause", "deny", "warn"];
const rules = ACTIONS.flatMap((action) => [
  {
    id: `shell-${action}`,
    action,
    message: `LESSON-shell-${action}`,
    tool_matcher: "^Bash$",
    target_matcher: `mark ${action}`,
  },
  {
    id: `mcp-${action}`,
    action,
    message: `LESSON-mcp-${action}`,
    tool_matcher: "^mcp__demo-db__query$",
    target_matcher: action,
  },
]);
const order = ["pause", "pause", "deny", "deny", "warn"];
const steps = [
  ...order.map((action) => ({ shell: `sh mark ${action}` })),
  ...order.map((action) => ({ server: "demo-db", tool: "query", input: { sql: `select ${action}` } })),
];

const cases = [["claude"], ["codex"], ["gemini"], ["omp"], ["claude", "--resident"], ["codex", "--resident"]] as const;
for (const [name, ...flags] of cases) {
  Deno.test(`${[name, ...flags].join(" ")}: pause, deny and warn hold for a shell call and an MCP call`, async () => {
    using box = sandbox({ "traps.json": { rules } });
    box.write("mark", 'echo "$1" >> ran.txt');
    CLIENTS[name].addServer(box, "demo-db", fixtureServer("db.js", box.path("ran.txt")));
    assert.equal((await box.run(["install-hook", "--harness", name, ...flags])).code, 0);

    // A scripted model answers sooner than a real one, and sooner than the servers can start.
    const requests = await runClient(name, box, steps, () => new Promise((resume) => setTimeout(resume, 3000)));

    assert.equal(box.read("ran.txt"), "pause\nwarn\nselect pause\nselect warn\n");
    const firstReadIn = (text: string) => requests.findIndex((request) => request.includes(text));
    const lessons = ["shell", "mcp"].flatMap((kind) =>
      ACTIONS.map((action) => firstReadIn(`LESSON-${kind}-${action}`))
    );
    assert.deepEqual(lessons, [1, 3, 5, 6, 8, 10]);
    const { hooks } = JSON.parse((await box.run(["check", "--selftest", "--json"])).stdout);
    assert.deepEqual(hooks.filter(({ last_ran }) => last_ran).map(({ harness, state }) => [harness, state]), [[
      name,
      "installed",
    ]]);
  });
}

Deno.test("codex: a rule for Edit sees the paths inside a patch", async () => {
  const rule = { id: "lock", action: "deny", message: "LESSON", tool_matcher: "^Edit$", target_matcher: "\\.lock$" };
  using box = sandbox({ "traps.json": { rules: [rule] } });
  await box.run(["install-hook", "--harness", "codex"]);
  const add = (file: string) => ({ patch: `*** Begin Patch\n*** Add File: ${file}\n+see deno.lock\n*** End Patch\n` });
  const requests = await runClient("codex", box, [add("notes.txt"), add("deno.lock")]);
  assert.deepEqual([box.exists("notes.txt"), box.exists("deno.lock")], [true, false]);
  assert.ok(requests[2].includes("LESSON"));
});

Deno.test("gemini: a teammate without cocktail is not blocked", async () => {
  using box = sandbox({ "traps.json": { rules } });
  await box.run(["install-hook", "--harness", "gemini"]);
  Deno.removeSync(`${box.bin}/cocktail`);
  await runClient("gemini", box, [{ shell: "touch ran" }]);
  assert.ok(box.exists("ran"));
  assert.ok(box.exists(`${box.env.TMPDIR}/.cocktail-missing`));
});
