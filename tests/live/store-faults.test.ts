// The store when it is busy, damaged, full, read-only, or a newer version's.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Encounter } from "../../lib/gate/encounter.ts";
import { readJournal } from "../../lib/store/journal.ts";
import { Store } from "../../lib/store/store.ts";
import { namesIn } from "../../lib/sys/read.ts";
import { findWorkspace } from "../../lib/workspace/locate.ts";
import { stateUse } from "../../lib/workspace/state-dir.ts";
import { hook, payload, rule } from "../support/hook.ts";
import { posixTest, testsThatNeed } from "../support/platform.ts";
import { eventually, killIfRunning } from "../support/processes.ts";
import { agentIn } from "../support/resident.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { journalOf, openStore, sql, stateFiles, stateFolder, stateText, storeFile } from "../support/state.ts";
import { json, lessonIds, notFound, project, START, teach } from "../store/support.ts";

const setAside = (box: Sandbox) => namesIn(stateFolder(box)).filter((name) => name.includes("damaged"));

Deno.test("a session's events are kept in order, and the hook prints nothing but its reply", async () => {
  using box = project();
  const stop = { hook_event_name: "Stop", session_id: "s1" };
  for (const stdin of [START, payload("ls"), payload("ls", { session_id: "s2" }), notFound("frob"), stop]) {
    const { stdout, stderr } = await box.run(["check"], { stdin });
    assert.equal(stdout + stderr, "");
  }
  const store = new Store(stateFolder(box));
  assert.deepEqual(readJournal(store).filter(({ session }) => session === "s1").map(({ kind }) => kind), [
    "start",
    "call",
    "result",
    "lesson",
    "turn_end",
  ]);
  store.close();
});

posixTest("the store and SQLite's journal are private, and a forgotten lesson is gone from the disk", async () => {
  using box = project();
  await using agent = await agentIn(box);
  await agent.run("frob", "!bash: frob: command not found");
  await agent.run("tool --zebra", "!tool: unknown flag: --zebra");
  await agent.run("python seed.py", "!bash: python: command not found");
  await agent.run("python3 seed.py");
  assert.match(stateText(box), /python3 seed\.py/);
  await box.run(["lessons", "forget", "python-fails"]);
  assert.doesNotMatch(stateText(box), /seed\.py/);
  assert.doesNotMatch(await agent.start("s2"), /python/, "the server sees what another process wrote");

  using writer = openStore(box);
  writer.exec("BEGIN; DELETE FROM events");
  assert.ok(stateFiles(box).some((file) => file.endsWith("-journal")));
  assert.deepEqual(stateFiles(box).filter((file) => Deno.statSync(file).mode! & 0o77), []);
});

for (const lock of ["IMMEDIATE", "EXCLUSIVE"]) {
  Deno.test(`under an ${lock} lock, a deny is answered, a pause only warns, and no event is lost`, async () => {
    using box = project();
    await box.run(["off", "slow"]);
    {
      using holder = openStore(box);
      holder.exec(`BEGIN ${lock}`);
      const denied = await hook(box, payload("wipe; hang"));
      assert.match(denied.refusal, /blocked/);
      assert.doesNotMatch(denied.notice ?? "", /Pauses only warn/);
      const paused = await hook(box, payload("hang"));
      assert.deepEqual([paused.refusal, paused.advice], [undefined, "LESSON hang"]);
      assert.match(paused.notice, /Pauses only warn.*another process holds it/);
    }
    const { calls, pauses } = await json(box, ["report"]);
    assert.deepEqual([calls, pauses.length], [2, 1]);
    const left = ["project.json", "rules", "store.db", "store.db-begun", "store.db-journal"];
    assert.deepEqual(namesIn(stateFolder(box)).sort(), left);
  });
}

Deno.test("once a deny has fired, no time is left for waiting on the store", async () => {
  using box = project();
  const waitAfter = async (command: string) => {
    const encounter = new Encounter(findWorkspace(box.project), { source: "claude", session: "s" });
    await encounter.before({ call: { tool: "Bash", input: { command } }, cwd: box.project });
    return encounter.store.waitMs;
  };
  assert.deepEqual([await waitAfter("wipe"), await waitAfter("hang")], [0, 2000]);
});

Deno.test("the person's switch holds against a deny while another process writes", async () => {
  using box = project();
  await box.run(["off", "wipe"]);
  using holder = openStore(box);
  holder.exec("BEGIN IMMEDIATE; DELETE FROM events");
  assert.equal((await hook(box, payload("wipe"))).refusal, undefined);
});

Deno.test("where no store can be made, rules hold and the user is told", async () => {
  using box = project();
  box.write(join(box.home, ".local"), "a file, where a folder should be");
  assert.match((await hook(box, START)).notice, /cannot save its state/);
  assert.match((await hook(box, payload("wipe"))).refusal, /blocked/);
  assert.equal((await hook(box, payload("hang"))).advice, "LESSON hang");
  assert.equal((await hook(box, payload("ls"))).reply, undefined);
  assert.match((await box.run(["off"])).stderr, /Cannot use the store/);
});

const DAMAGE: Record<string, (bytes: Uint8Array, box: Sandbox) => Uint8Array> = {
  "garbage": () => new TextEncoder().encode("not a database\n".repeat(500)),
  "cut short": (bytes) => bytes.subarray(0, 6000),
  "emptied": () => new Uint8Array(),
  "cut to one byte": (bytes) => bytes.subarray(0, 1),
  "a corrupt page": (bytes, box) => {
    const [{ rootpage }] = sql(box, "SELECT rootpage FROM sqlite_schema WHERE name = 'events'");
    return bytes.fill(0xff, (Number(rootpage) - 1) * 4096, Number(rootpage) * 4096);
  },
};

for (const [name, damage] of Object.entries(DAMAGE)) {
  Deno.test(`a damaged store is set aside, and the user is told once: ${name}`, async () => {
    using box = project();
    const spoil = () => box.write(storeFile(box), damage(Deno.readFileSync(storeFile(box)), box));
    await teach(box, "frob");
    spoil();
    const { refusal, notice } = await hook(box, payload("wipe"));
    assert.ok(refusal);
    assert.match(notice, /was damaged.*store\.db\.damaged-/);
    assert.equal(setAside(box).length, 1);
    const next = await hook(box, payload("hang"));
    assert.deepEqual([Boolean(next.refusal), next.notice], [true, undefined]);
    assert.equal((await json(box, ["report"])).calls, 2);

    spoil();
    const { code, stdout, stderr } = await box.run(["report", "--json"]);
    assert.deepEqual([code, JSON.parse(stdout).calls], [0, 0]);
    assert.match(stderr, /was damaged/);
    assert.equal((await hook(box, START)).notice, undefined);
    assert.equal(setAside(box).length, 2);
  });
}

Deno.test("of hooks that find the damage together, one sets the store aside", async () => {
  using box = project();
  await hook(box, START);
  box.write(storeFile(box), "not a database\n".repeat(500));
  const replies = await Promise.all(Array.from({ length: 8 }, () => hook(box, payload("wipe"))));
  assert.equal(replies.filter(({ refusal }) => refusal).length, 8);
  assert.equal(replies.filter(({ notice }) => /was damaged/.test(notice)).length, 1);
  assert.equal(setAside(box).length, 1);
});

Deno.test("hooks that begin a store together, or after it was deleted, report no damage", async () => {
  using box = project();
  for (const _ of ["new", "deleted"]) {
    const replies = await Promise.all(Array.from({ length: 8 }, () => hook(box, payload("wipe"))));
    assert.deepEqual([replies.flatMap(({ notice }) => notice ?? []), setAside(box)], [[], []]);
    Deno.removeSync(storeFile(box));
  }
});

Deno.test("a forgotten lesson's id is nowhere in the state, and the report still counts it", async () => {
  using box = project();
  for (const [program, which] of [["zebra", "zebra-fails"], ["okapi", "--all"]]) {
    await teach(box, program);
    assert.ok((await hook(box, payload(program))).refusal);
    await json(box, ["lessons", "forget", which]);
    assert.ok(!stateText(box).includes(program), program);
  }
  const { lessons, pauses } = await json(box, ["report"]);
  assert.deepEqual([lessons.learned, pauses.length], [2, 2]);
});

Deno.test("a server soon gives up on a store that is held, however long its event may wait", async () => {
  using box = project();
  await teach(box, "frob");
  using holder = openStore(box);
  holder.exec("BEGIN IMMEDIATE");
  const store = Object.assign(new Store(stateFolder(box)), { waitMs: 60_000 });
  stateUse.isServer = true;
  try {
    assert.throws(() => store.addEvent("s", "{}"), { code: "store_busy" });
    assert.ok(store.waitMs > 0);
  } finally {
    stateUse.isServer = false;
    store.close();
  }
});

Deno.test("a newer version's store is left as it is", async () => {
  using box = project();
  await teach(box, "frob");
  sql(box, "DROP TABLE records");
  sql(box, "PRAGMA user_version = 99");
  sql(box, "PRAGMA journal_mode = WAL");
  const before = Deno.readFileSync(storeFile(box));
  assert.match((await hook(box, START)).notice, /newer version of cocktail/);
  assert.ok((await hook(box, payload("wipe"))).refusal);
  await teach(box, "knob");
  for (const command of ["report", "lessons", "off"]) assert.match((await box.run([command])).stderr, /newer version/);
  assert.deepEqual(Deno.readFileSync(storeFile(box)), before);
  assert.deepEqual(setAside(box), []);
});

Deno.test("a rule that asks what came earlier is quiet while the store cannot say", async () => {
  const when = { program: "ship", not: { earlier: { program: "check" } } };
  using box = sandbox({ "traps.json": { rules: [rule("ship", { action: "deny", when })] } });
  assert.ok((await hook(box, payload("ship"))).refusal);
  sql(box, "PRAGMA user_version = 99");
  assert.equal((await hook(box, payload("ship"))).refusal, undefined);
});

posixTest("a server notices that its store was removed, or set aside by another process", async () => {
  using box = project();
  await using agent = await agentIn(box);
  await agent.run("frob", "!bash: frob: command not found");
  Deno.removeSync(stateFolder(box), { recursive: true });
  assert.equal(await agent.refusal("frob"), undefined);
  await agent.run("knob", "!bash: knob: command not found");
  assert.deepEqual(await lessonIds(box), ["knob-fails"]);

  box.write(storeFile(box), "not a database\n".repeat(500));
  await teach(box, "twiddle");
  assert.deepEqual([await agent.refusal("knob"), Boolean(await agent.refusal("twiddle"))], [undefined, true]);
  assert.deepEqual([setAside(box).length, agent.notices], [1, []]);
});

Deno.test("50 hooks at once lose no event and no lesson", async () => {
  using box = project();
  const programs = Array.from({ length: 25 }, (_, at) => `frob${String.fromCharCode(97 + at)}`);
  const payloads = programs.flatMap((program) => [notFound(program), payload(`wipe ${program}`)]);
  const replies = await Promise.all(payloads.map((stdin) => hook(box, stdin, { timeoutMs: 180_000 })));
  assert.equal(replies.filter(({ refusal }) => refusal).length, 25);
  const { calls, results, lessons } = await json(box, ["report"]);
  assert.deepEqual([calls, results, lessons.learned, lessons.in_force.length], [25, 25, 25, 25]);
});

posixTest("a process that is killed in the middle of a write loses only that write", async () => {
  using box = project();
  await teach(box, "frob");
  const before = journalOf(box);
  // With so small a cache, the changed pages reach the file before the commit.
  const script = `import { DatabaseSync } from "node:sqlite";
    const store = new DatabaseSync(Deno.args[0]);
    store.exec("PRAGMA cache_size = 1; BEGIN; DELETE FROM records; DELETE FROM events");
    for (let n = 0; n < 500; n++) store.exec("INSERT INTO events VALUES (NULL, '', 0, hex(randomblob(999)))");
    Deno.kill(Deno.pid, "SIGKILL");`;
  await box.exec([Deno.execPath(), "eval", "--no-config", script, storeFile(box)]);
  assert.ok(Deno.statSync(storeFile(box)).size > 500_000 && Deno.statSync(`${storeFile(box)}-journal`).size > 0);
  const { refusal, notice } = await hook(box, payload("frob"));
  assert.deepEqual([Boolean(refusal), notice], [true, undefined]);
  assert.deepEqual(journalOf(box).slice(0, -1), before);
});

posixTest("a hook that is killed while it imports leaves the old files for the next one", async () => {
  using box = project();
  const row = JSON.stringify({ kind: "call", at: Date.now(), source: "claude", session: "s", tool: "Bash" });
  box.write(join(stateFolder(box), "journal.jsonl"), `\n${row}`.repeat(60_000));
  const child = new Deno.Command(join(box.bin, "cocktail"), {
    args: ["check"],
    cwd: box.project,
    env: box.env,
    clearEnv: true,
    stdin: "piped",
    stdout: "null",
  }).spawn();
  await ReadableStream.from([new TextEncoder().encode(JSON.stringify(START))]).pipeTo(child.stdin);
  await eventually("the import has begun", () => box.exists(storeFile(box)) && Deno.statSync(storeFile(box)).size);
  killIfRunning(child);
  await child.status;
  assert.equal((await json(box, ["report"])).calls, 60_000);
});

posixTest("under a limit on the size of files, a deny is answered and the user is told", async () => {
  using box = project();
  await hook(box, payload("wipe"));
  sql(box, "INSERT INTO events VALUES (NULL, '', 0, hex(zeroblob(9000000)))");
  sql(box, "INSERT INTO events SELECT NULL, '', 0, hex(zeroblob(1000)) FROM json_each('[1,2,3,4,5,6]')");
  // The limit is 4 or 8 MB, by the shell. Deno's own cache must stay below it, so it gets a new one.
  const how = { stdin: payload("wipe"), env: { DENO_DIR: box.path("../deno") } };
  const { code, stdout } = await box.exec(["sh", "-c", "ulimit -f 8000; exec cocktail check"], how);
  assert.equal(code, 0);
  assert.match(stdout, /"deny"/);
  assert.match(stdout, /cannot save its state/);
});

const canMount = Deno.build.os === "linux" &&
  new Deno.Command("sh", { args: ["-c", "unshare -rm mount -t tmpfs none /tmp"], stderr: "null" }).outputSync().success;

const UNWRITABLE = {
  "a full disk": 'cat /dev/zero > "$HOME/filler" 2>/dev/null || true',
  "a read-only home": 'mount -o remount,ro "$HOME"',
};

for (const [name, spoil] of Object.entries(UNWRITABLE)) {
  testsThatNeed("a mount namespace", canMount)(
    `with ${name}, rules and switches hold, and the user is told`,
    async () => {
      using box = project();
      const payloads = { learn: notFound("frob"), START, wipe: payload("wipe"), hang: payload("hang") };
      for (const [file, stdin] of Object.entries({ ...payloads, frob: payload("frob"), slow: payload("slow") })) {
        box.write(file, stdin);
      }
      const script = `mount -t tmpfs -o size=1m none "$HOME"; cocktail check < learn; cocktail off slow > /dev/null
      ${spoil}
      for file in START wipe hang frob slow; do printf "%s\\n" "$(cocktail check < $file)"; done; cocktail report --json > report`;
      const { code, stdout, stderr } = await box.exec(["unshare", "-rm", "sh", "-ec", script]);
      assert.deepEqual([code, stderr], [0, ""]);
      const [start, wipe, hang, frob, slow] = stdout.split("\n");
      assert.match(start, /`frob` is not installed/);
      assert.match(wipe, /"deny"/);
      for (const reply of [start, wipe, hang, frob]) assert.match(reply, /cannot save its state.*(?:full|readonly)/);
      for (const reply of [hang, frob]) assert.match(reply, /"additionalContext"/);
      assert.doesNotMatch(slow, /LESSON/);
      assert.equal(box.readJson("report").lessons.in_force.length, 1);
    },
  );
}
