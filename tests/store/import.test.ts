// The files of versions 0.1.0 and 0.2.0 go into the store once. tests/releases uses what those versions really wrote.
import assert from "node:assert/strict";
import { join } from "node:path";
import { namesIn } from "../../lib/sys/read.ts";
import { fingerprint } from "../../lib/sys/text.ts";
import { restore, VERSIONS } from "../releases/release.ts";
import { hook, payload } from "../support/hook.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { journalOf, sql, stateFolder } from "../support/state.ts";
import { json, makeOld, project, teach } from "./support.ts";

const row = (id: string | number, more: object = {}) =>
  `\n${JSON.stringify({ kind: "call", at: Date.now(), source: "claude", session: "s", tool: "Bash", id, ...more })}`;
const writeOld = (box: Sandbox, name: string, content: unknown) => box.write(join(stateFolder(box), name), content);

for (const version of VERSIONS) {
  Deno.test(`${version}'s state is imported once by racing hooks, with the session that was live`, async () => {
    await using old = restore(version);
    const { box } = old;
    await Promise.all(Array.from({ length: 8 }, () => hook(box, payload("ls"), { timeoutMs: 180_000 })));
    assert.equal((await hook(box, payload("git rebase -i main"))).refusal, undefined);
    const { pauses, calls } = await json(box, ["report"]);
    assert.deepEqual([pauses.length, calls], [1, 9 + (version === "0.1.0" ? 1 : 4)]);
    assert.equal((await json(box, ["mine", "sweep"])).calls, 3);
    assert.deepEqual(namesIn(stateFolder(box)).filter((name) => /jsonl$|^ran-|^lessons|^health/.test(name)), []);
  });

  Deno.test(`${version}'s calls through the proxy are mined from another project, before any import`, async () => {
    await using old = restore(version);
    assert.equal((await json(old.box, ["mine", "sweep", "--all"], { cwd: "../tmp" })).calls, 3);
  });
}

Deno.test("0.2.0's rejections, overrides, last run and settings for lessons are kept", async () => {
  await using old = restore("0.2.0");
  const { box } = old;
  await using unchanged = restore("0.2.0");
  assert.match(JSON.stringify((await json(unchanged.box, ["learn"])).proposals), /"id":"tail-f"/);
  writeOld(box, "rejected-proposals.txt", "\ntail-f");
  writeOld(box, "overrides.json", { rules: { "git-interactive-rebase": { paused: 4, overridden: 3, softenedAt: 1 } } });
  writeOld(box, "lessons.json", { version: 1, lessons: [], off: true });
  makeOld(join(stateFolder(box), "ran-claude"), 3);
  const ranAt = Deno.statSync(join(stateFolder(box), "ran-claude")).mtime!.toISOString();
  assert.deepEqual((await json(box, ["report"])).softened, ["git-interactive-rebase"]);
  assert.doesNotMatch(JSON.stringify((await json(box, ["learn"])).proposals), /"id":"tail-f"/);
  assert.match((await box.run(["lessons"])).stdout, /\boff\b/);
  assert.ok((await box.run(["check", "--selftest", "--json"])).stdout.includes(ranAt));
});

Deno.test("a row that was cut inside a character, or a damaged session, loses only itself", async () => {
  using box = project();
  const [before, cut, after] = [row(1), row("é"), row(3)].map((text) => new TextEncoder().encode(text));
  writeOld(box, "journal.jsonl", new Uint8Array([...before, ...cut.subarray(0, -3), ...after]));
  writeOld(box, "journal.jsonl.1", row(0));
  writeOld(box, "health.json", '{"arms":[{"id');
  Deno.mkdirSync(join(stateFolder(box), "switches.json"));
  writeOld(box, `sessions/${fingerprint("torn")}.json`, new Uint8Array([0x7b, 0x22, 0xc3]));
  writeOld(box, `sessions/${fingerprint("whole")}.json`, { [`paused  hang ${fingerprint("hang")}`]: { at: 1 } });
  assert.equal((await hook(box, payload("hang", { session_id: "whole" }))).reply, undefined);
  assert.ok((await hook(box, payload("hang", { session_id: "torn" }))).refusal);
  assert.deepEqual(journalOf(box).slice(0, -2).map(({ id }) => id), [0, 1, 3]);
});

Deno.test("what a server of the old version writes after the upgrade counts too, and it keeps its session", async () => {
  using box = project();
  writeOld(box, "journal.jsonl", row("before"));
  writeOld(box, "sessions/abc.json", {});
  await hook(box, payload("ls", { tool_use_id: "new" }));
  writeOld(box, "journal.jsonl", row("after"));
  await hook(box, payload("ls", { tool_use_id: "newer" }));
  assert.deepEqual(journalOf(box).map(({ id }) => id), ["before", "new", "after", "newer"]);
  assert.ok(box.exists(join(stateFolder(box), "sessions/abc.json")));
});

Deno.test("a file that outlived its import is not imported again", async () => {
  using box = project();
  const journal = join(stateFolder(box), "journal.jsonl");
  box.write(journal, row("once"));
  Deno.linkSync(journal, box.path("kept"));
  await json(box, ["report"]);
  Deno.linkSync(box.path("kept"), journal);
  assert.equal((await json(box, ["report"])).calls, 1);
  assert.ok(!box.exists(journal));
});

Deno.test("a full journal is imported whole, and 5,000 expired sessions are passed over", async () => {
  using box = project();
  const half = Array.from({ length: 50_000 }, () => row(crypto.randomUUID(), { same: "gn6fvu1wca5zt", ms: 12.5 }));
  for (const name of ["journal.jsonl.1", "journal.jsonl"]) writeOld(box, name, half.join(""));
  for (let n = 0; n < 5000; n++) {
    writeOld(box, `sessions/${n}.json`, { "told  slow": { at: 1 } });
    makeOld(join(stateFolder(box), `sessions/${n}.json`), 20);
  }
  assert.ok((await hook(box, payload("wipe"))).refusal);
  assert.equal(sql(box, "SELECT count(*) AS n FROM events")[0].n, 100_001);
  assert.equal(sql(box, "SELECT count(*) AS n FROM records WHERE kind = 'told'")[0].n, 1);
});

Deno.test("when the versions run by turns, the old one's later lesson, setting and pause count", async () => {
  using box = project();
  const session = `sessions/${fingerprint("s1")}.json`;
  writeOld(box, session, {});
  await teach(box, "python");
  await box.run(["lessons", "on"]);
  const known = JSON.parse(String(sql(box, "SELECT json FROM records WHERE kind = 'lesson'")[0].json));
  writeOld(box, "lessons.json", { lessons: [{ ...known, failures: 2, failedAt: Date.now(), fix: "python3" }] });
  writeOld(box, session, { [`paused  hang ${fingerprint("hang")}`]: { at: Date.now() } });
  assert.equal((await hook(box, payload("hang"))).refusal, undefined);
  const { lessons } = await json(box, ["lessons"]);
  assert.deepEqual(lessons.map(({ failures, fix }) => [failures, fix]), [[3, "python3"]]);
  for (const off of [true, undefined]) {
    writeOld(box, "lessons.json", { lessons: [], off });
    assert.match((await box.run(["lessons"])).stdout, /\boff\b/);
  }
});
