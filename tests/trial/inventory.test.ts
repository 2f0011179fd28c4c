import assert from "node:assert/strict";
import { SETTLE_MS } from "../../lib/trial/hash-cache.ts";
import { deltaOf } from "../../lib/trial/inventory.ts";
import { lifecycle, planned, turn } from "./support.ts";

Deno.test("a change that keeps a file's size and time is seen, and links and pipes are passed over", async () => {
  using box = planned();
  const { ok } = lifecycle(box);
  await box.exec(["sh", "-c", "echo 1 > f; echo 1 > f.meta; touch -t 202001010000 f; ln -s . loop; mkfifo pipe"]);
  await box.exec(["sh", "-c", "git init -q; git add f"]);
  const settled = () => new Promise((resume) => setTimeout(resume, SETTLE_MS));
  const [{ token }] = await Promise.all([ok("acquire"), settled()]);
  await ok("begin", ...turn(token, "a"));
  await box.exec(["sh", "-c", "echo 2 > f; touch -t 202001010000 f"]);
  await settled();
  assert.deepEqual((await ok("finish", ...turn(token, "a"), "--outcome", "partial")).workspace_delta.modified, ["f"]);
  const file = "docs/trials/T/inventory-after-arm-a-attempt-1.json";
  const rows = box.readJson(file).files.map(({ path, tracked, unity_meta }) => [path, tracked, unity_meta]);
  assert.deepEqual(rows, [["f", true, false], ["f.meta", false, true], ["mcp-cocktail.json", false, false]]);
  assert.match(box.read(file), /"mtime_ns":\d{19},/);
});

Deno.test("a file in a folder that became unreadable is not called removed", () => {
  const files = ["locked/deep/x", "locked2/y"].map((path) => ({ path, sha256: "1" }));
  const { removed, inaccessible } = deltaOf({ files, inaccessible: [] }, { files: [], inaccessible: ["locked"] });
  assert.deepEqual([removed, inaccessible], [["locked2/y"], ["locked"]]);
});
