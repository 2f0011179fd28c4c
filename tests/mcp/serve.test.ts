import assert from "node:assert/strict";
import { payload, rule } from "../support/hook.ts";
import { connect } from "../support/mcp.ts";
import { eventually } from "../support/processes.ts";
import { COCKTAIL, sandbox } from "../support/sandbox.ts";
import { journalOf } from "../support/state.ts";

Deno.test("the seven tools have annotations, and their list is under 4 KB", async () => {
  using box = sandbox();
  await using client = await connect(box, [...COCKTAIL, "serve"]);
  const { tools } = await client.listTools();
  const names = ["check_guardrail", "check_rule", "get_scorecard", "hook", "note_friction", "plan_trial", "run_trial"];
  assert.deepEqual(tools.map(({ name }) => name).sort(), names);
  assert.ok(tools.every(({ annotations }) => annotations));
  assert.ok(JSON.stringify({ tools }).length < 4000);
});

Deno.test("check_guardrail only looks, hook behaves like check, and both see edits", async () => {
  using box = sandbox({ "traps.json": { rules: [rule("x", { action: "pause" })] } });
  await using client = await connect(box, [...COCKTAIL, "serve"]);
  const look = (command: string) =>
    client.callTool({ name: "check_guardrail", arguments: { tool_name: "Bash", tool_input: { command } } });
  const pass = async (call: object) => (await client.callTool({ name: "hook", arguments: call })).content[0].text;
  for (const _ of [1, 2]) assert.equal((await look("x")).structuredContent.action, "pause");
  assert.equal((await look("y")).content[0].text, "NO TRAPS DETECTED.");
  assert.match(await pass(payload("x", { tool_input: '{"command":"x"}', agent_id: "" })), /"deny"/);
  assert.equal(await pass(payload("x")), "");
  box.write("traps.json", { rules: [rule("y")] });
  assert.equal((await look("y")).content[0].text, "LESSON y");
});

Deno.test("every request is answered under its id, even when input closes at once", async () => {
  using box = sandbox();
  const call = (name: string, given: object) => ({ method: "tools/call", params: { name, arguments: given } });
  const requests = [
    { method: "ping" },
    { method: "nope" },
    call("nope", {}),
    call("run_trial", {}),
    call("check_guardrail", { tool_name: 3 }),
  ];
  const stdin = `${
    requests.map((request, id) => JSON.stringify({ jsonrpc: "2.0", id, ...request })).join("\n")
  }\n{oops\n`;
  const { code, stdout } = await box.run(["serve"], { stdin });
  const replies = stdout.trim().split("\n").map((line) => JSON.parse(line));
  const outcomes = Object.fromEntries(
    replies.map(({ id, error, result }) => [id, error?.code ?? result.isError ?? "ok"]),
  );
  assert.deepEqual([code, outcomes], [0, { 0: "ok", 1: -32601, 2: -32601, 3: true, 4: true, null: -32700 }]);
  assert.ok(!box.exists("docs"));
});

Deno.test("a call of 11 MB is judged, and the server outlives a message that is too long", async () => {
  using box = sandbox({ "traps.json": { rules: [rule("x")] } });
  const stdin = [11, 65, 0].map((megabytes, id) => {
    const params = { name: "hook", arguments: payload("x", { padding: "a".repeat(megabytes * 2 ** 20) }) };
    return `${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })}\n`;
  }).join("");
  const replies = (await box.run(["serve"], { stdin })).stdout.trim().split("\n").map((line) => JSON.parse(line));
  const outcomes = replies.map(({ id, error, result }) => [id, error?.code ?? /LESSON x/.test(result.content[0].text)]);
  assert.deepEqual(Object.fromEntries(outcomes), { 0: true, null: -32700, 2: true });
});

Deno.test("the gateway's server also keeps answering after a huge message", async () => {
  using box = sandbox();
  const ping = (id: number, pad = "") => `${JSON.stringify({ jsonrpc: "2.0", id, method: "ping", params: { pad } })}\n`;
  const { stdout } = await box.run(["api", "serve"], { stdin: ping(1, "x".repeat(11e6)) + ping(2) });
  assert.deepEqual(stdout.trim().split("\n").map((line) => JSON.parse(line).id), [1, 2]);
});

Deno.test("the journal gets a burst of events in order, by itself and when the client leaves", async () => {
  using box = sandbox({ "traps.json": { rules: [rule("x", { action: "deny" })] } });
  await using client = await connect(box, [...COCKTAIL, "serve"]);
  const sent: string[] = [];
  const burst = async () => {
    for (const command of ["ls", "ls", "rm traps.json", "ls", "x", "ls", "ls"]) {
      sent.push(`call-${sent.length}`);
      await client.callTool({ name: "hook", arguments: payload(command, { tool_use_id: sent.at(-1) }) });
    }
  };
  const ids = () => journalOf(box).flatMap(({ id }) => id ?? []);
  await burst();
  await eventually("the last row is written", () => ids().length >= sent.length);
  await burst();
  await client.close();
  assert.deepEqual(ids(), sent);
  assert.deepEqual(journalOf(box).slice(0, 4).map(({ kind }) => kind), ["call", "call", "loosening", "call"]);
});

Deno.test("a server that has kept a project's layers sees each kind of change to them at once", async () => {
  using box = sandbox();
  const rules = (id: string) => ({ rules: [rule(id, { action: "deny" })] });
  // Each case has a folder, a file that appears there, and a command that is denied from then on.
  const cases = {
    own: ["repo/traps.json", "own"],
    local: ["repo/traps.local.json", "local"],
    above: ["traps.json", "above"],
    between: ["repo/app/.agents/traps.json", "between"],
    reached: ["repo/lib/traps.json", "cd ../../lib && reached"],
  };
  const user = ["../../home/.config/cocktail/traps.json", "user"];
  for (const name of [...Object.keys(cases), "user"]) {
    for (const file of ["app/src/a", "app/.agents/a", "lib/a", ".git/HEAD"]) box.write(`${name}/repo/${file}`, "");
    if (name !== "own") box.write(`${name}/repo/traps.json`, rules("other"));
  }
  box.write("../home/.config/cocktail/notes.txt", "");
  // Nothing is kept of a folder that has changed in the last two seconds.
  await new Promise((resume) => setTimeout(resume, 2100));
  await using client = await connect(box, [...COCKTAIL, "serve"]);
  for (const [name, [file, command]] of Object.entries({ ...cases, user })) {
    const call = () => payload(command, { cwd: box.path(`${name}/repo/app/src`) });
    const reply = async () => (await client.callTool({ name: "hook", arguments: call() })).content[0].text;
    assert.doesNotMatch(await reply() + await reply(), /"deny"/, name);
    box.write(`${name}/${file}`, rules(name));
    assert.match(await reply(), /"deny"/, name);
  }
});
