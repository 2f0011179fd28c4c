// Rows that Copilot CLI, Qwen Code, pi, OpenCode and Kilo really wrote, put where each client keeps them.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { slugOf } from "../../lib/harness/transcript.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { report, SAMPLES } from "./transcripts.ts";

const sample = (box: Sandbox, name: string) =>
  Deno.readTextFileSync(join(SAMPLES, name)).replaceAll("/srv/project", box.project);

function writeDatabase(box: Sandbox, client: string, version: 1 | 2): string {
  const path = join(box.home, `.local/share/${client}/${client}.db`);
  Deno.mkdirSync(dirname(path), { recursive: true });
  using database = new DatabaseSync(path);
  const [sessions, rows] = version === 1 ? ["session", "part"] : ["session_v2", "session_message"];
  database.exec(`PRAGMA journal_mode = wal; CREATE TABLE ${sessions} (id, parent_id, directory);
    CREATE TABLE ${rows} (id, session_id, type, seq, time_created, data)`);
  for (const [id, folder] of [[client, box.project], ["other", "/elsewhere"]]) {
    database.prepare(`INSERT INTO ${sessions} VALUES (?, NULL, ?)`).run(id, folder);
    sample(box, `opencode-${version}/transcript-rows.jsonl`).trim().split("\n").forEach((data, index) =>
      database.prepare(`INSERT INTO ${rows} VALUES (?, ?, 'assistant', ?, 0, ?)`).run(index, id, index, data)
    );
  }
  return path;
}

Deno.test("each harness's four calls are found by project and by file, with the tool's own words", async () => {
  using box = sandbox();
  const files = Object.entries({
    "copilot-cli": ".copilot/session-state/one/events.jsonl",
    "qwen-code": `.qwen/projects/${slugOf(box.project)}/chats/two.jsonl`,
    "pi": ".pi/agent/sessions/--project--/three.jsonl",
  }).map(([name, path]) => {
    box.write(join(box.home, path), sample(box, `${name}/transcript-excerpt.jsonl`));
    return join(box.home, path);
  });
  files.push(writeDatabase(box, "opencode", 2), writeDatabase(box, "kilo", 1));
  const before = files.map((file) => Deno.readFileSync(file));

  const { sessions, clusters, skipped_lines } = await report(box, "mine");
  const harnesses = ["copilot", "qwen", "pi", "opencode", "kilo"];
  assert.deepEqual(
    sessions.map(({ harness, calls, failures }) => [harness, calls, failures]).sort(),
    harnesses.map((name) => [name, 4, 2]).sort(),
  );
  assert.deepEqual([...new Set(clusters.map(({ error }) => error))].sort(), [
    "Exit code 3, with no line that reads as an error",
    "relation does not exist",
  ]);
  assert.equal(skipped_lines, 0);
  for (const [index, file] of files.entries()) {
    assert.equal((await report(box, "mine", "stats", file)).sessions[0].harness, harnesses[index]);
  }
  assert.deepEqual(files.map((file) => Deno.readFileSync(file)), before);

  // Blank lines make the history long enough for a second thread to read it.
  const short = await report(box, "mine");
  Deno.writeTextFileSync(files[0], `${" ".repeat(70)}\n`.repeat(250_000), { append: true });
  assert.deepEqual(await report(box, "mine"), short);
});

Deno.test("a database that is damaged, or of an unknown version, is named", async () => {
  using box = sandbox();
  box.write(
    join(box.home, ".local/share/opencode/opencode.db"),
    "not a database, though long enough for a header".repeat(9),
  );
  box.write(join(box.home, ".local/share/kilo/kilo.db"), "");
  const { unreadable } = await report(box, "mine");
  assert.deepEqual(unreadable.map(({ message }) => /no table|not a database/.exec(message)?.[0]), [
    "no table",
    "not a database",
  ]);
});
