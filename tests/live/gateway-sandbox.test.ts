// What a downloaded CLI can and cannot reach. Each refusal has a control that shows the probe itself works.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathsOf } from "../../lib/gateway/store.ts";
import { run } from "../../lib/sys/process.ts";
import { connect } from "../gateway/support/client.ts";
import { COMMANDS } from "../gateway/support/sample.ts";
import { type World, world } from "../gateway/support/upstream.ts";
import { eventually } from "../support/processes.ts";

const TOKEN = "dummy-jotly-4242";
const namesIn = (env: object) => Object.keys(env).filter((name) => name !== "PWD" && !name.startsWith("__CF"));

async function probe(w: World, tool: string, args: object = {}, id = "jotly") {
  const { out, stderr } = await w.api(["call", id, tool, "--json-args", JSON.stringify(args)]);
  assert.equal(out?.exit_code, 0, stderr || out.stderr);
  return out.json;
}

Deno.test("a CLI reads its own home, and not another API's, the user's or the project", async () => {
  await using w = world({ ".env": "project secret" });
  w.box.write(join(w.box.home, ".ssh/id"), "user secret");
  await w.api(["auth", "jotly", "--token", TOKEN]);
  await w.api(["auth", "payco", "--token", "dummy-payco"]);
  await probe(w, "write", { path: "kept" }, "payco");
  assert.equal((await probe(w, "read", { path: "kept" }, "payco")).text, "from the CLI");

  const closed = ["auth/payco.json", "auth/jotly.json", "homes/payco/kept"].map((path) => join(w.root, path));
  for (const path of [...closed, join(w.box.home, ".ssh/id"), w.box.path(".env")]) {
    assert.ok(w.box.exists(path));
    assert.equal((await probe(w, "read", { path })).text, null, path);
  }
  for (const path of [w.box.path("planted"), join(w.root, "bin/jotly/jotly-pp-cli")]) {
    assert.equal((await probe(w, "write", { path })).written, false, path);
  }
});

Deno.test("a CLI gets its own variables and none of the server's", async () => {
  await using w = world();
  w.box.env.SERVER_SECRET = "dummy-server";
  await w.api(["auth", "jotly", "--token", TOKEN]);
  await w.api(["auth", "payco", "--token", "dummy-payco"]);
  const env = await probe(w, "env");
  assert.deepEqual(namesIn(env), ["HOME", "JOTLY_API_KEY", "PATH", "TMPDIR"]);
  assert.equal(env.JOTLY_API_KEY, "[redacted]");
});

Deno.test("a CLI that is asked for its commands has no secret, no network and no account's home", async () => {
  await using w = world();
  await w.api(["auth", "jotly", "--token", TOKEN]);
  await probe(w, "write", { path: "kept" });
  w.publish("jotly", w.standIn("jotly", { commands: COMMANDS, reports: true }));
  await w.api(["update", "jotly"]);
  assert.equal((await probe(w, "read", { path: "kept" })).text, "from the CLI");
  const { commands } = w.box.readJson(pathsOf(w.gateway, "jotly").commands).context;
  const { env, network, kept } = JSON.parse(commands[0].annotations.seen);
  assert.deepEqual([namesIn(env), network, kept], [["HOME", "PATH", "TMPDIR"], false, null]);
});

Deno.test("a dry run has neither the network nor the token, even for an API that is allowed", async () => {
  await using w = world();
  await w.api(["auth", "jotly", "--token", TOKEN]);
  assert.equal((await probe(w, "reach", { url: w.origin })).reached, true);
  assert.equal((await probe(w, "reach", { url: w.origin, dry_run: true })).reached, false);
  const { out } = await w.api(["call", "jotly", "notes.list", "--dry-run"]);
  assert.deepEqual(out.json, { dry_run: true, network: false });
  assert.ok(out.stderr.startsWith(`GET ${w.origin}/api/notes\n`) && !out.stderr.includes(TOKEN.slice(-4) + "\n"));
});

Deno.test("a folder is there only while the user mounts it", async () => {
  await using w = world({ "out/in.txt": "shared", ".env": "project secret" });
  await w.api(["auth", "jotly", "--token", TOKEN]);
  await w.api(["allow", "jotly", "--mount", "out", "--read-only"]);
  assert.equal((await probe(w, "read", { path: "in.txt" })).text, "shared");
  assert.equal((await probe(w, "read", { path: "../.env" })).text, null);
  assert.equal((await probe(w, "write", { path: "new.txt" })).written, false);
  await w.api(["allow", "jotly", "--mount", "out"]);
  await probe(w, "write", { path: "new.txt" });
  assert.equal(w.box.read("out/new.txt"), "from the CLI");

  Deno.renameSync(w.box.path("out"), w.box.path("moved"));
  Deno.symlinkSync(w.box.home, w.box.path("out"));
  assert.equal((await w.api(["call", "jotly", "env"])).err.error, "mount_unavailable");
  await w.api(["allow", "jotly", "--unmount"]);
  assert.equal((await probe(w, "read", { path: w.box.path("moved/in.txt") })).text, null);
});

Deno.test("a CLI that hangs shows no token in any command line, and ends on a timeout or a cancel", async () => {
  await using w = world();
  const token = `dummy-${crypto.randomUUID()}`;
  const mark = crypto.randomUUID();
  await w.api(["auth", "jotly", "--token", "-"], { stdin: token });
  await probe(w, "env");
  const commandLines = async () => (await run(["ps", "-A", "-ww", "-o", "args="], { timeoutMs: 10_000 })).stdout;
  const gone = () => eventually("the CLI has ended", async () => !(await commandLines()).includes(mark));

  await using server = await connect(w.box);
  const cancel = new AbortController();
  const hanging = server.ask({ action: "call", api: "jotly", tool: "hang", args: { select: mark } }, cancel.signal);
  await eventually("the CLI runs", () => w.box.exists(join(w.root, "homes/jotly/hanging")));
  const running = await commandLines();
  assert.ok(running.includes(mark) && !running.includes(token));
  cancel.abort();
  await assert.rejects(hanging);
  await gone();

  const env = { COCOON_TIMEOUT_SECONDS: "2" };
  const { err, stderr } = await w.api(["call", "jotly", "hang", "--arg", `select=${mark}`], { env });
  assert.equal(err.error, "call_timeout");
  assert.ok(!stderr.includes(token));
  await gone();
});
