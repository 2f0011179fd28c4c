import assert from "node:assert/strict";
import claude from "../../lib/harness/claude/transcript.ts";
import { batchesOf } from "../../lib/learn/mine/batches.ts";
import { readAhead } from "../../lib/learn/mine/read-ahead.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { addSession, type Turn } from "./transcripts.ts";

const sourceAt = (path: string, harness = "claude") => ({
  path,
  session: "s",
  subagent: false,
  harness,
  format: claude,
});

/** Far more batches than the second thread may be ahead. */
function longSession(box: Sandbox) {
  const turns = Array.from({ length: 1500 }, (_, n): Turn => [`fetch ${n}`, n % 7 ? "café ✓" : "!Exit code 1"]);
  return sourceAt(addSession(box, turns));
}

Deno.test("a second thread gives the batches that the first would", async () => {
  using box = sandbox();
  const session = longSession(box);
  const sources = [session, sourceAt(box.path("gone.jsonl")), session];
  const expected = [...batchesOf(sources, 0)];
  assert.ok(expected.length > 30 && expected.some(({ unreadable }) => unreadable));
  assert.deepEqual(await Array.fromAsync(readAhead(sources, 0)), expected);
});

Deno.test("a reader may stop while the second thread is waiting for it", async () => {
  using box = sandbox();
  const batches = readAhead([longSession(box)], 0);
  assert.equal((await batches.next()).value?.isLast, false);
  await new Promise((resume) => setTimeout(resume, 100));
  assert.deepEqual(await batches.return(), { done: true, value: undefined });
});

Deno.test("an error in the second thread reaches the reader", async () => {
  await assert.rejects(readAhead([sourceAt("a.jsonl", "novel")], 0).next(), /could not be read.*"novel"/);
});
