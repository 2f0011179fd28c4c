// However the account changes, a CLI's home holds only that account's data.
import assert from "node:assert/strict";
import { COMMANDS, leaf } from "../gateway/support/sample.ts";
import { world } from "../gateway/support/upstream.ts";
import { eventually } from "../support/processes.ts";

/** Ann has signed in, and has filled the CLI's local copy. */
async function annsWorld() {
  const w = world();
  w.publish("jotly", w.standIn("jotly", { commands: [...COMMANDS, leaf("sync"), leaf("report")] }));
  const auth = async (...flags: string[]) => (await w.api(["auth", "jotly", ...flags])).out;
  const rows = async () => (await w.api(["call", "jotly", "report"])).out.json;
  await auth("--token", "dummy-ann");
  await w.api(["call", "jotly", "sync"]);
  assert.deepEqual(await rows(), [1]);
  return Object.assign(w, { auth, rows, credentials: `${w.root}/auth/jotly.json` });
}

Deno.test("another account does not get the local copy, and the first one gets it back", async () => {
  await using w = await annsWorld();
  await w.auth("--token", "dummy-ann", "--env", "NO_PROXY=other.test");
  assert.deepEqual(await w.rows(), [1]);
  assert.match((await w.auth("--token", "dummy-bob")).notices.join(), /made with other credentials. It is kept in/);
  assert.deepEqual(await w.rows(), []);
  await w.auth("--token", "dummy-ann");
  assert.deepEqual(await w.rows(), [1]);
  await w.auth("--env", "JOTLY_BASE_URL=http://other.test");
  assert.deepEqual(await w.rows(), []);
  await w.auth("--remove");
  await w.auth("--token", "dummy-ann");
  assert.deepEqual(await w.rows(), []);
});

Deno.test("the same holds when cocoon or a person rewrites or deletes the file of credentials", async () => {
  await using w = await annsWorld();
  const anns = w.box.read(w.credentials);
  w.box.write(w.credentials, { env: { TOKEN: "dummy-bob" } });
  assert.deepEqual(await w.rows(), []);
  w.box.write(w.credentials, anns);
  assert.deepEqual(await w.rows(), [1]);
  Deno.removeSync(w.credentials);
  await w.auth("--token", "dummy-cy");
  assert.deepEqual(await w.rows(), []);
});

Deno.test("a home with no record of its owner stays with its credentials, and one with a damaged record with none", async () => {
  await using w = await annsWorld();
  Deno.removeSync(`${w.root}/accounts`, { recursive: true });
  await w.auth("--token", "dummy-bob");
  assert.deepEqual(await w.rows(), []);
  await w.auth("--token", "dummy-ann");
  assert.deepEqual(await w.rows(), [1]);
  w.box.write(`${w.root}/accounts/jotly/owner.json`, "");
  w.box.write(w.credentials, { env: { JOTLY_API_KEY: "dummy-cy" } });
  assert.deepEqual(await w.rows(), []);
  assert.equal(w.box.read(`${w.root}/accounts/jotly/unknown/home/copy`), "[1]");
});

Deno.test("what an earlier release's browser session fetched without a sync stays with that session", async () => {
  await using w = world();
  w.publish("jotly", w.standIn("jotly", { commands: [...COMMANDS, leaf("report")] }));
  const [credentials, rows] = [`${w.root}/auth/jotly.json`, () => w.api(["call", "jotly", "report"])];
  await w.api(["allow", "jotly"]);
  w.box.write(credentials, { env: {}, session: true });
  w.box.write(`${w.root}/homes/jotly/copy`, "[1]");
  assert.deepEqual((await rows()).out.json, [1]);
  for (
    const other of [{ env: {}, session: true, login: "new" }, { env: { JOTLY_API_KEY: "dummy-bob" } }]
  ) {
    w.box.write(credentials, other);
    assert.deepEqual((await rows()).out.json, []);
  }
  w.box.write(credentials, { env: {}, session: true });
  assert.deepEqual((await rows()).out.json, [1]);
});

Deno.test("a call that is under way keeps its home until it ends", async () => {
  await using w = await annsWorld();
  const reply = Promise.withResolvers<Response>();
  w.files.set("/api/notes", () => reply.promise);
  const list = async () => (await w.api(["call", "jotly", "notes.list", "--arg", "no_cache=false"])).out.json.results;
  const anns = list();
  await eventually("the request arrives", () => w.requests.length > 0);
  const switched = w.auth("--token", "dummy-bob");
  await eventually("the credentials change", () => w.box.read(w.credentials).includes("bob"));
  reply.resolve(new Response('"ann"'));
  assert.equal(await anns, "ann");
  await switched;
  w.files.set("/api/notes", '"bob"');
  assert.equal(await list(), "bob");
});

Deno.test("a damaged record of a pinned hash does not let another binary in", async () => {
  await using w = world();
  const publish = (commands: object[]) => {
    w.publish("newsly", w.standIn("newsly", { commands }));
    w.files.delete("/releases/newsly-current/checksums.txt");
  };
  const describe = () => w.api(["call", "newsly", "notes.list", "--dry-run"]);
  publish(COMMANDS);
  assert.equal((await describe()).code, 0);
  w.box.write(`${w.root}/bin/newsly/release.json`, "");
  publish([...COMMANDS, leaf("new")]);
  assert.match((await describe()).err.message, /differs from the pinned one/);
  await w.api(["update", "newsly"]);
  assert.equal((await describe()).code, 0);
});
