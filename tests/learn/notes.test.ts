import assert from "node:assert/strict";
import { readNotes } from "../../lib/learn/inbox.ts";
import { connect } from "../support/mcp.ts";
import { COCKTAIL, sandbox } from "../support/sandbox.ts";
import { sharedTest } from "../support/shared.ts";
import { report } from "./transcripts.ts";

const INBOX = "docs/findings-inbox.md";

Deno.test("a note from a subfolder goes to the one inbox, in mcp-cocktail's format, and reads back", async () => {
  using box = sandbox({ "traps.json": {}, "src/a": "" });
  const call = "printf '%s\\n' `x`\n- [2026-01-01 00:00] not a note";
  await box.run(["note", "it", "hangs\nbadly", "--cost", "15", "--arm", "psql", "--call", call], { cwd: "src" });
  assert.match(
    box.read(INBOX),
    /^# Findings inbox\n[^]*^- \[\d{4}-\d\d-\d\d \d\d:\d\d\] \(cost: 15m\) it hangs badly$/m,
  );
  assert.deepEqual(
    readNotes(box.path(INBOX)).map(({ arm, minutes, trapped }) => [arm, minutes, trapped[0].input.command]),
    [["psql", 15, call]],
  );
  assert.match((await box.run(["note", "--show"])).stdout, /it hangs badly/);
  for (const args of [[], [" "]]) assert.equal((await box.run(["note", ...args])).code, 1);
  box.write("other.md", "Mine");
  await box.run(["note", "x", "--inbox", "other.md"]);
  assert.match(box.read("other.md"), /^Mine\n- \[.*\] x\n$/);
});

Deno.test("parallel notes are all kept, under one heading", async () => {
  using box = sandbox();
  await Promise.all(Array.from({ length: 10 }, (_, index) => box.run(["note", `n${index}`, "--call", `c${index}`])));
  assert.deepEqual(
    readNotes(box.path(INBOX)).map(({ text, trapped }) => `${text} ${trapped[0].input.command}`).sort(),
    Array.from({ length: 10 }, (_, index) => `n${index} c${index}`),
  );
  assert.equal(box.read(INBOX).match(/^# /gm)?.length, 1);
});

Deno.test("the older form of the inbox is read, as an editor may have saved it", () => {
  using box = sandbox({
    [INBOX]:
      "\ufeff- **2026-08-06 17:33 · 30min** — one\r\n  more\r\n\r\n* **2026-08-07 · from M-001** — two\r\n- [ ] a chore\r\n",
  });
  assert.deepEqual(readNotes(box.path(INBOX)).map(({ text, minutes }) => [text, minutes]), [["one more", 30], [
    "two",
    undefined,
  ]]);
});

Deno.test("note_friction saves a note with its call, and is small", async () => {
  using box = sandbox();
  await using client = await connect(box, [...COCKTAIL, "serve"]);
  const note = (given: object) => client.callTool({ name: "note_friction", arguments: given });
  await note({
    observation: "drops writes",
    cost_mins: 5,
    call: '{"tool_name":"mcp__db__query","tool_input":{"sql":"x"}}',
  });
  assert.equal((await note({ observation: "" })).isError, true);
  assert.deepEqual(readNotes(box.path(INBOX)).map(({ minutes, trapped }) => [minutes, trapped[0].mcp]), [[5, {
    server: "db",
    tool: "query",
  }]]);
  assert.ok(JSON.stringify((await client.listTools()).tools.find(({ name }) => name === "note_friction")).length < 750);
});

sharedTest(
  "each note of an inbox that mcp-cocktail wrote yields guidance",
  `compat/workspace/${INBOX}`,
  async (path) => {
    using box = sandbox({ [INBOX]: Deno.readTextFileSync(path) });
    const { proposals } = await report(box, "scorecard", "--rsi");
    assert.deepEqual(
      proposals.map(({ rule, reason }) => [rule, reason]),
      Array(3).fill([null, "The note names no call."]),
    );
  },
);

Deno.test("a sentence that opens with a flag is text, and a lone unknown flag is refused", async () => {
  using box = sandbox();
  await box.run(["note", "--force lost my work", "--call", "- a b", "--arm=a b"]);
  assert.match((await box.run(["note", "--force"])).stderr, /Unknown flag --force/);
  assert.deepEqual(readNotes(box.path(INBOX)).map(({ text, arm, trapped }) => [text, arm, trapped[0].input.command]), [
    ["--force lost my work", "a b", "- a b"],
  ]);
});
