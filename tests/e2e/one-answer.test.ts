// The same calls go to the hook, the proxy, `mine` and the backtest. Each must say the same of them.
import assert from "node:assert/strict";
import { addSession, report } from "../learn/transcripts.ts";
import { hook, payload, rule } from "../support/hook.ts";
import { connect, fixtureServer } from "../support/mcp.ts";
import { COCKTAIL, sandbox } from "../support/sandbox.ts";

/** The proxy sees only MCP calls, so the commands go through a server's shell tool. Each call has a tool or a program of its own. */
const CALLS = [
  {
    name: "run_command",
    input: { command: "pytest -q | tail -3" },
    output: "1 failed, 2 passed in 0.03s",
    failed: true,
  },
  { name: "run_command", input: { command: "jest | tail -3" }, output: "Tests:       3 passed, 3 total" },
  { name: "run_command", input: { command: "ls a/*.x | head" }, output: "zsh: no matches found: a/*.x", failed: true },
  { name: "run_command", input: { command: "cat ci.log | tail" }, output: "error: the build broke" },
  { name: "run_command", input: { command: "frob seed.py" }, output: "!bash: frob: command not found", failed: true },
  { name: "run_command", input: { command: "frob3 seed.py" }, output: "Seeded" },
  { name: "list_tables", input: {}, output: "Error: connect ECONNREFUSED 127.0.0.1:5432", failed: true },
  { name: "query", input: { sql: "select 1" }, output: "!no such column", failed: true },
  { name: "search", input: { text: "crash" }, output: '[{"title": "Error: connection refused on login"}]' },
].map((call) => ({ ...call, id: call.input.command?.split(" ")[0] ?? call.name, tool: `mcp__box__${call.name}` }));
const FAILED = CALLS.filter(({ failed }) => failed).map(({ id }) => id).sort();

/** For each call, one rule that fires on it, and one that fires only if it has failed. */
const RULES = CALLS.flatMap(({ id, input }) => {
  const when = input.command ? { program: id } : { tool: id };
  return [rule(`is-${id}`, { when }), rule(`failed-${id}`, { when: { ...when, result: { failed: true } } })];
});
const project = () => sandbox({ "traps.json": { rules: RULES } });

/** What a live channel said, with what it then kept. */
async function answerOf(box, said: string[]) {
  const named = (kind: string) =>
    CALLS.filter(({ id }, at) => said[at].includes(`LESSON ${kind}-${id}`)).map(({ id }) => id).sort();
  return { matched: named("is"), failed: named("failed"), failures: (await report(box, "report")).failures };
}

Deno.test("the hook, the proxy, mine and the backtest agree on what matches and what has failed", async () => {
  const expected = { matched: CALLS.map(({ id }) => id).sort(), failed: FAILED, failures: FAILED.length };
  using hooked = project();
  assert.deepEqual(await answerOf(hooked, await throughHook(hooked)), expected);
  using proxied = project();
  assert.deepEqual(await answerOf(proxied, await throughProxy(proxied)), expected);

  using past = project();
  inTranscript(past);
  const { failures, tools } = await report(past, "mine");
  const mined = tools.filter(({ failures }) => failures > 0).map(({ name }) => name.replace("mcp__box__", ""));
  assert.deepEqual([failures, mined.sort()], [FAILED.length, FAILED]);
  const { rules } = await report(past, "rules", "backtest");
  const counted = (kind: string, columns: string[]) =>
    rules.filter((row) => row.id.startsWith(kind) && columns.some((column) => row[column].count > 0))
      .map(({ id }) => id.slice(kind.length)).sort();
  assert.deepEqual(counted("is-", ["caught", "interrupted"]), expected.matched);
  assert.deepEqual([counted("is-", ["caught"]), counted("failed-", ["caught", "interrupted"])], [FAILED, FAILED]);
});

Deno.test("the hook, the proxy, mine and setup agree on the lesson and on its fix", async () => {
  const lessons = async (box) => (await report(box, "lessons")).lessons.map(({ id, fix }) => [id, fix]);
  const expected = [["frob-fails", "frob3 seed.py"]];
  for (const channel of [throughHook, throughProxy]) {
    using box = sandbox({ "traps.json": { rules: [rule("unused")] } });
    await channel(box);
    assert.deepEqual(await lessons(box), expected, channel.name);
  }
  using past = sandbox();
  inTranscript(past);
  const fixes = (await report(past, "mine")).clusters.flatMap(({ tool, fix }) =>
    fix ? [[tool, fix.tool_input.command]] : []
  );
  assert.deepEqual(fixes, [["frob", "frob3 seed.py"]]);
  await report(past, "setup", "--preset", "git", "--harness", "claude");
  assert.deepEqual(await lessons(past), expected);
});

async function throughHook(box): Promise<string[]> {
  const said = [];
  for (const { tool: tool_name, input: tool_input, output } of CALLS) {
    const call = payload("", { tool_name, tool_input, cwd: box.project });
    const result = output.startsWith("!")
      ? { hook_event_name: "PostToolUseFailure", error: output.slice(1) }
      : { hook_event_name: "PostToolUse", tool_response: [{ type: "text", text: output }] };
    said.push(`${(await hook(box, call)).advice} ${(await hook(box, { ...call, ...result })).advice}`);
  }
  return said;
}

async function throughProxy(box): Promise<string[]> {
  box.write(
    "answers.json",
    Object.fromEntries(CALLS.map(({ name, input, output }) => [`${name} ${JSON.stringify(input)}`, output])),
  );
  await using client = await connect(box, [
    ...COCKTAIL,
    "proxy",
    "--name",
    "box",
    "--",
    ...fixtureServer("scripted.js", "answers.json"),
  ]);
  const said = [];
  for (const { name, input } of CALLS) said.push(JSON.stringify(await client.callTool({ name, arguments: input })));
  return said;
}

function inTranscript(box): void {
  addSession(box, CALLS.map(({ tool, input, output }) => [`${tool} ${JSON.stringify(input)}`, output]), {
    began: Date.now() - 3_600_000,
  });
}

Deno.test("a patch is the same call to the hook, to explain and as a rule's example", async () => {
  const patch = "*** Begin Patch\n*** Update File: gen/a.ts\n@@\n-b\n+B\n*** End Patch";
  const fire = [
    { tool_name: "apply_patch", tool_input: { command: patch } },
    { tool_name: "patch", tool_input: { patchText: patch } },
  ];
  using box = sandbox({
    "traps.json": { rules: [rule("gen", { action: "deny", when: { path: "gen/**" }, examples: { fire } })] },
  });
  assert.equal((await box.run(["rules", "test"])).code, 0);
  for (const call of fire) {
    assert.ok((await hook(box, payload("", call))).refusal);
    const { stdout } = await box.run([
      "rules",
      "explain",
      "--json",
      "--tool",
      call.tool_name,
      JSON.stringify(call.tool_input),
    ]);
    assert.deepEqual(JSON.parse(stdout).fired.map(({ id }) => id), ["gen"]);
  }
});
