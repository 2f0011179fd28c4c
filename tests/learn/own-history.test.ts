import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { slugOf } from "../../lib/harness/transcript.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { addSession, report, rowsOf } from "./transcripts.ts";

const began = Date.now() - 60_000;
const timestamp = new Date(began).toISOString();
const missing = (program: string) => `bash: ${program}: command not found`;
const jsonl = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** A session that starts in one folder, and then runs each program, which is missing, in its own. */
type Writer = (box: Sandbox, id: string, start: string, calls: (readonly [program: string, cwd: string])[]) => void;

const WRITERS: Record<string, Writer> = {
  claude(box, id, start, calls) {
    const rows = calls.map(([program, cwd]) =>
      rowsOf([[program, `!Exit code 127\n${missing(program)}`]], cwd, began).replaceAll("_0", `_${program}`)
    );
    const opening = jsonl([{ type: "user", cwd: start, message: { content: "go" } }]);
    box.write(join(box.home, ".claude/projects", slugOf(start), `${id}.jsonl`), opening + rows.join(""));
  },
  codex(box, id, start, calls) {
    const rows = calls.flatMap(([cmd, cwd]) => [
      { type: "turn_context", payload: { cwd } },
      {
        type: "response_item",
        payload: { type: "function_call", name: "exec_command", call_id: cmd, arguments: JSON.stringify({ cmd }) },
      },
      {
        type: "response_item",
        payload: {
          type: "function_call_output",
          call_id: cmd,
          output: `Wall time: 0.1 seconds\nProcess exited with code 127\nOutput:\n${missing(cmd)}`,
        },
      },
    ]);
    const all = [{ type: "session_meta", payload: { id, cwd: start } }, ...rows].map((row) => ({ timestamp, ...row }));
    box.write(join(box.home, ".codex/sessions", `${id}.jsonl`), jsonl(all));
  },
  qwen(box, id, start, calls) {
    const rows = calls.flatMap(([command, cwd]) =>
      [
        { functionCall: { id: command, name: "run_shell_command", args: { command } } },
        { functionResponse: { id: command, response: { error: missing(command) } } },
      ].map((part) => ({ type: "assistant", cwd, timestamp, message: { parts: [part] } }))
    );
    const file = join(box.home, ".qwen/projects", slugOf(start), "chats", `${id}.jsonl`);
    box.write(file, jsonl([{ type: "user", cwd: start }, ...rows]));
  },
  copilot(box, id, start, calls) {
    const rows = calls.flatMap(([command, cwd]) => [
      { type: "session.context_changed", data: { cwd } },
      { type: "tool.execution_start", data: { toolCallId: command, toolName: "bash", arguments: { command } } },
      { type: "tool.execution_complete", data: { toolCallId: command, result: { content: missing(command) } } },
    ]);
    const all = [{ type: "session.start", data: { context: { cwd: start } } }, ...rows];
    box.write(
      join(box.home, ".copilot/session-state", id, "events.jsonl"),
      jsonl(all.map((row) => ({ timestamp, ...row }))),
    );
  },
  opencode(box, id, start, calls) {
    const file = join(box.home, ".local/share/opencode/opencode.db");
    if (!box.exists(file)) box.write(file, "");
    using database = new DatabaseSync(file);
    database.exec(`CREATE TABLE IF NOT EXISTS session (id, parent_id, directory);
      CREATE TABLE IF NOT EXISTS part (id, session_id, time_created, data)`);
    database.prepare("INSERT INTO session VALUES (?, NULL, ?)").run(id, start);
    for (const [command, workdir] of calls) {
      const state = {
        status: "completed",
        input: { command, workdir },
        output: missing(command),
        metadata: { exit: 127 },
        time: { start: began, end: began },
      };
      const data = JSON.stringify({ type: "tool", tool: "bash", callID: command, state });
      database.prepare("INSERT INTO part VALUES (?, ?, 0, ?)").run(command, id, data);
    }
  },
};

for (const [harness, write] of Object.entries(WRITERS)) {
  Deno.test(`${harness}: setup in shop/api learns from the calls that were made there, and none of shop-api's`, async () => {
    using box = sandbox({ "shop/api/traps.json": {}, "shop-api/traps.json": {} });
    const [above, ours, theirs] = ["shop", "shop/api", "shop-api"].map(box.path);
    write(box, "a", ours, [["ours1", ours], ["theirs1", theirs], ["ours2", join(ours, "src")]]);
    write(box, "b", theirs, [["theirs2", theirs]]);
    write(box, "c", above, [["above1", above], ["ours3", ours]]);
    const run = async (...args: string[]) => JSON.parse((await box.run([...args, "--json"], { cwd: ours })).stdout);
    await run("setup", "--preset", "git", "--harness", "claude");
    assert.deepEqual((await run("lessons")).lessons.map(({ word }) => word).sort(), ["ours1", "ours2", "ours3"]);
    const { calls, transcripts } = await run("mine");
    assert.deepEqual([calls, transcripts], [3, 2]);
  });
}

Deno.test("a neighbour's session that shares the project's folder of transcripts adds no tokens", async () => {
  using box = sandbox({ "shop/api/traps.json": {} });
  addSession(box, [["ls", ""]], { cwd: box.path("shop-api") });
  const { tokens, sessions } = await report(box, "mine", "--project", "shop/api");
  assert.deepEqual([tokens, sessions], [0, []]);
});

Deno.test("a repository with its own rules that is cloned inside the project keeps its history", async () => {
  using box = sandbox({ "traps.json": {}, "web/traps.json": {}, "clones/other/traps.json": {} });
  for (const folder of [".", "clones/other"]) await box.exec(["git", "init", "-q", folder]);
  WRITERS.claude(box, "a", box.project, [["ours", box.path("web")], ["theirs1", box.path("clones/other/gone")]]);
  WRITERS.claude(box, "b", box.path("clones/other"), [["theirs2", box.path("clones/other")]]);
  await report(box, "setup", "--preset", "git", "--harness", "claude");
  assert.deepEqual((await report(box, "lessons")).lessons.map(({ word }) => word), ["ours"]);
});
