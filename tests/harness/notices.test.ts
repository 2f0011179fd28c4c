// Payloads that cannot be read, and the way in which each harness's user hears of them.
import assert from "node:assert/strict";
import { hook, payload, rule } from "../support/hook.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";

const guarded = () => sandbox({ "traps.json": { rules: [rule("x", { action: "deny" })] } });
const CUT_SHORT = JSON.stringify(payload("x")).slice(0, -9);
const UNCHECKED = /let through unchecked/;

/** The lines of the reply. */
async function replies(box: Sandbox, harness: string, stdin: unknown) {
  const { code, stdout } = await box.run(["check", "--harness", harness], { stdin });
  assert.equal(code, 0);
  return stdout.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

Deno.test("a payload is judged behind any number of byte order marks", async () => {
  using box = guarded();
  for (const start of ["\uFEFF", "\uFEFF\uFEFF", "\uFEFF\r\n\uFEFF\uFEFF"]) {
    assert.match((await hook(box, `${start}${JSON.stringify(payload("x"))}\r\n`)).refusal, /LESSON x/);
  }
});

Deno.test("the user hears of each payload that cannot be read, and of no event that is about no call", async () => {
  using box = guarded();
  const unreadable = [
    ...["", "[]", "null", "{}", CUT_SHORT, '{"tool_name":7}', '{"toolName":"bash"}'],
    payload("x", { tool_input: 5 }),
    payload("x", { tool_input: { cmdline: "x" } }),
    payload("x", { tool_name: "mcp__db__query", tool_input: '{"sql": "dro' }),
    payload("x".repeat(65 * 2 ** 20)),
  ];
  for (const input of unreadable) {
    assert.match((await hook(box, input)).notice, UNCHECKED, JSON.stringify(input).slice(0, 200));
  }
  const readable = [{ hook_event_name: "Stop" }, payload("", { tool_name: "mcp__db__list", tool_input: undefined })];
  for (const input of readable) assert.equal((await hook(box, input)).reply, undefined);
  assert.equal((await hook(box, CUT_SHORT, { env: { COCKTAIL_OFF: "1" } })).reply, undefined);
});

Deno.test("the notice is in the field that the harness shows", async () => {
  using box = guarded();
  const fields = {
    systemMessage: "claude codex gemini vscode",
    notice: "cline kilo omp opencode pi",
    message: "copilot",
  };
  for (const [field, harnesses] of Object.entries(fields)) {
    for (const harness of harnesses.split(" ")) {
      assert.match((await replies(box, harness, CUT_SHORT))[0][field], UNCHECKED, harness);
    }
  }
});

Deno.test("Copilot CLI gets a refusal alone, and its notice with the next call", async () => {
  using box = sandbox({ "traps.json": { rules: [rule("x", { action: "deny" }), { id: "broken" }] } });
  const call = (command: string) =>
    replies(box, "copilot", { sessionId: "s", toolName: "bash", toolArgs: { command } });
  assert.deepEqual((await call("x")).map(({ permissionDecision }) => permissionDecision), ["deny"]);
  assert.deepEqual((await call("ls")).map(({ type, message }) => [type, /"broken"/.test(message)]), [[
    "progress",
    true,
  ]]);
});

const SHOWN_AT = {
  droid: ["PostToolUse", "systemMessage"],
  qwen: ["Stop", "systemMessage"],
  cursor: ["postToolUse", "additional_context"],
};

for (const [harness, [event, field]] of Object.entries(SHOWN_AT)) {
  Deno.test(`${harness} gets the notices of other events at ${event}, once`, async () => {
    using box = sandbox({ "traps.json": { rules: [rule("x"), { id: "broken" }] } });
    await replies(box, harness, payload("ls"));
    await replies(box, harness, CUT_SHORT);
    const later = () => replies(box, harness, payload("ls", { hook_event_name: event }));
    assert.match((await later())[0][field], /"broken"[^]*let through unchecked/);
    assert.deepEqual(await later(), []);
  });
}

Deno.test("Cursor shows a notice with a refusal", async () => {
  using box = guarded();
  await replies(box, "cursor", CUT_SHORT);
  assert.match((await replies(box, "cursor", payload("x")))[0].user_message, /LESSON x[^]*let through unchecked/);
});
