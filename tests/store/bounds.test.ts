import assert from "node:assert/strict";
import { join } from "node:path";
import { namesIn } from "../../lib/sys/read.ts";
import { hook, payload } from "../support/hook.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { sql, stateFolder, stateRoot } from "../support/state.ts";
import { DAY, lessonIds, makeOld, project, RULES, START, teach } from "./support.ts";

const count = (box: Sandbox, rows: string) => Number(sql(box, `SELECT count(*) AS n FROM ${rows}`)[0].n);
const start = (box: Sandbox) => hook(box, { ...START, session_id: crypto.randomUUID() });

/** Adds rows in which `n` counts from 1. */
function add(box: Sandbox, rows: number, table: string, values: string): void {
  const numbers = `WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${rows})`;
  sql(box, `${numbers} INSERT INTO ${table} SELECT ${values} FROM numbers`);
}

Deno.test("expired sessions and old events go a little at a time, and lessons stay", async () => {
  using box = project();
  await teach(box, "frob");
  add(box, 5000, "records", `'told', n, ${Date.now() - DAY}, '{}'`);
  add(box, 1500, "events", `-n, 'old', ${Date.now() - 200 * DAY}, '{}'`);
  const left = () => [count(box, "records WHERE kind = 'told'"), count(box, "events WHERE session = 'old'")];
  await start(box);
  assert.deepEqual(left(), [4000, 500]);
  await start(box);
  assert.deepEqual(left(), [3000, 0]);
  assert.equal(count(box, "events WHERE session = 's1'"), 2);
  assert.deepEqual(await lessonIds(box), ["frob-fails"]);
});

Deno.test("events and marks are bounded in number, also where no session's start is reported", async () => {
  using box = project();
  await teach(box, "frob");
  add(box, 100_497, "events", `NULL, 's', ${Date.now()}, '{}'`);
  add(box, 50_500, "records", `'told', n, ${Date.now() + DAY} + n, '{}'`);
  await hook(box, payload("ls"));
  assert.deepEqual([count(box, "events"), count(box, "records WHERE kind = 'told'")], [100_000, 49_500]);
  assert.deepEqual(await lessonIds(box), ["frob-fails"]);
});

Deno.test("large events are bounded by the size of the store", async () => {
  using box = project();
  await start(box);
  add(box, 4000, "events", `NULL, 's', ${Date.now()}, hex(zeroblob(9000))`);
  for (const _ of [1, 2]) await start(box);
  assert.equal(count(box, "events"), 3003);
});

Deno.test("the state of a deleted project goes after 90 days, and that of an idle one stays", async () => {
  using box = project();
  for (const name of ["idle", "deleted", "lately"]) {
    box.write(`../${name}/traps.json`, RULES);
    await teach(box, "frob", { cwd: `../${name}` });
    if (name !== "idle") Deno.removeSync(box.path(`../${name}`), { recursive: true });
  }
  box.write(join(stateRoot(box), "unopened-1/lessons.json"), { version: 1, lessons: [] });
  box.write(join(stateRoot(box), "cached-1/rules/abc"), "");
  for (const name of namesIn(stateRoot(box))) {
    const folder = join(stateRoot(box), name);
    // A write changes the store's time, and not its folder's.
    for (const file of namesIn(folder)) makeOld(join(folder, file), name.startsWith("lately") ? 80 : 100);
    makeOld(folder, 100);
  }
  await start(box);
  const projects = namesIn(stateRoot(box)).map((name) => name.split("-")[0]).sort();
  assert.deepEqual(projects, ["idle", "lately", "my_caf_", "unopened"]);
});

Deno.test("old sessions and stores that were set aside go after 30 days, but not from a folder that was named", async () => {
  using box = project();
  const [lately, long] = [2, 40].map((days) => `store.db.damaged-${Date.now() - days * DAY}`);
  for (const folder of [stateFolder(box), box.path("../named")]) {
    for (const name of [lately, long, "sessions/a.json"]) box.write(join(folder, name), "");
    for (const name of [lately, long, "sessions"]) makeOld(join(folder, name), 40);
  }
  await start(box);
  const kept = ["project.json", "rules", "store.db", "store.db-begun", "store.db-journal", lately];
  assert.deepEqual(namesIn(stateFolder(box)).sort(), kept);
  await hook(box, START, { env: { COCKTAIL_STATE_DIR: box.path("../named") } });
  assert.deepEqual(namesIn(box.path("../named")).sort(), [
    "rules",
    "sessions",
    "store.db",
    "store.db-begun",
    "store.db-journal",
    long,
    lately,
  ]);
});
