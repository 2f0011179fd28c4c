// Damage to what the gateway has stored lifts no limit, and costs nothing else.
import assert from "node:assert/strict";
import { allowKeyless, changeGrant, readGrant } from "../../lib/gateway/access/grants.ts";
import { world } from "./support/upstream.ts";

const CLOSED = { network: false, hosts: [] };

Deno.test("an emptied grant keeps the API limited through auth, and each command says why", async () => {
  await using w = world();
  const auth = async () => (await w.api(["auth", "jotly", "--env", "JOTLY_API_KEY=dummy"])).out;
  await auth();
  await w.api(["allow", "jotly", "--host", "a.test"]);
  w.box.write(`${w.root}/grants/jotly.json`, "");
  assert.match((await w.api(["call", "jotly", "notes.list"])).err.message, /grants.jotly\.json is damaged/);
  const { hosts, notices } = await auth();
  assert.deepEqual(hosts, []);
  assert.match(notices.join(), /was damaged.*only hosts that you name/);
});

Deno.test("every kind of damage closes a grant, and the file is kept when it is replaced", async () => {
  await using w = world();
  const file = `${w.root}/grants/newsly.json`;
  const texts = [
    "",
    "\0\0\0",
    '{"network": true, "ho',
    "{}",
    "null",
    "[]",
    '{"hosts": "a.test"}',
    '{"hosts": null}',
    '{"network": true, "Hosts": ["a.test"]}',
  ];
  for (const bytes of [...texts.map((text) => new TextEncoder().encode(text)), Uint8Array.of(255, 254, 123, 0)]) {
    w.box.write(file, bytes);
    await allowKeyless(w.gateway);
    assert.deepEqual(readGrant(w.gateway, "newsly"), CLOSED);
    await changeGrant(w.gateway, "newsly", (old) => ({ ...old, network: true }));
    assert.deepEqual(w.box.readJson(file), { network: true, hosts: [] });
    assert.deepEqual(Deno.readFileSync(`${file}.damaged`), bytes);
    Deno.removeSync(`${file}.damaged`);
  }
  w.box.write(file, '\uFEFF{"hosts": ["a.test"]}\r\n');
  assert.deepEqual(readGrant(w.gateway, "newsly"), { hosts: ["a.test"] });

  for (const make of [() => Deno.mkdirSync(file), () => Deno.symlinkSync("gone", file)]) {
    Deno.removeSync(file);
    make();
    await assert.rejects(changeGrant(w.gateway, "newsly", () => ({ network: true })), { code: "unreadable_file" });
    assert.deepEqual(readGrant(w.gateway, "newsly"), CLOSED);
  }
});

Deno.test("credentials that cannot be read are not replaced, and stop no other API", async () => {
  await using w = world();
  const [file, bytes] = [`${w.root}/auth/jotly.json`, Uint8Array.of(255, 254, 123, 0)];
  w.box.write(file, bytes);
  assert.equal((await w.api(["auth", "jotly", "--env", "JOTLY_API_KEY=dummy"])).err.error, "unreadable_file");
  assert.deepEqual(Deno.readFileSync(file), bytes);
  assert.equal((await w.api(["auth", "--list"])).out.credentials[0].damaged, true);
  assert.equal((await w.api(["ready"])).code, 0);
});
