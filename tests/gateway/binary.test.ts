import assert from "node:assert/strict";
import { materialize } from "../../lib/gateway/binary.ts";
import { apiNamed } from "../../lib/gateway/catalog/registry.ts";
import { pathsOf } from "../../lib/gateway/store.ts";
import { assetPath, checksumsPath, type World, world } from "./support/upstream.ts";

const install = async ({ gateway }: World, maxDownloadBytes = gateway.maxDownloadBytes) =>
  materialize({ ...gateway, maxDownloadBytes }, await apiNamed(gateway, "jotly"));

Deno.test("callers at the same moment share one verified download", async () => {
  await using w = world();
  const releases = await Promise.all([install(w), install(w), install(w)]);
  assert.deepEqual(releases.map(({ integrity }) => integrity), ["verified", "verified", "verified"]);
  assert.equal(w.fetched.filter((path) => path === assetPath("jotly")).length, 1);
});

Deno.test("a release that cannot be trusted leaves nothing behind", async () => {
  const endless = () => new Response(new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) }));
  const cases: [string, string | (() => Response), RegExp][] = [
    [assetPath("jotly"), "tampered", /differs from the one in checksums/],
    [assetPath("jotly"), () => new Response(null, { status: 404 }), /HTTP 404/],
    [assetPath("jotly"), endless, /over the limit/],
    [checksumsPath("jotly"), () => new Response(null, { status: 503 }), /HTTP 503 for checksums/],
    [checksumsPath("jotly"), `${"0".repeat(64)}  other`, /does not list/],
  ];
  for (const [path, file, message] of cases) {
    await using w = world();
    w.files.set(path, file);
    await assert.rejects(install(w, 2 ** 20), { code: "materialization_failed", message });
    assert.deepEqual([...Deno.readDirSync(`${w.root}/bin/jotly`)], []);
  }
});

Deno.test("without checksums the first hash is pinned, until the user updates", async () => {
  await using w = world();
  const { binary } = pathsOf(w.gateway, "jotly");
  w.files.delete(checksumsPath("jotly"));
  const { sha256, integrity } = await install(w);
  assert.equal(integrity, "pinned");
  assert.ok(w.notices.some((notice) => notice.includes(sha256)));

  w.files.set(assetPath("jotly"), "a new release");
  Deno.writeTextFileSync(binary, "changed on disk");
  await assert.rejects(install(w), /differs from the pinned one/);
  assert.equal((await w.api(["update"])).out.updates[0].status, "updated");
  assert.equal(Deno.readTextFileSync(binary), "a new release");

  w.files.delete(assetPath("jotly"));
  assert.equal((await w.api(["update", "jotly"])).code, 1);
  assert.equal(Deno.readTextFileSync(binary), "a new release");
});
