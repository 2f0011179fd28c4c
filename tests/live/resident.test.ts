// The relay and the resident process, through the launcher that an install writes.
import assert from "node:assert/strict";
import { join } from "node:path";
import { launcher } from "../../lib/resident/launcher.ts";
import { PERMISSIONS } from "../../lib/sys/permissions.ts";
import { payload, rule } from "../support/hook.ts";
import { eventually, eventuallyGone, freePort } from "../support/processes.ts";
import { relayIn, residentIn } from "../support/relay.ts";
import { COCKTAIL, REPO, type Sandbox, sandbox } from "../support/sandbox.ts";
import { journalOf, openStore, sql, stateRoot } from "../support/state.ts";
import { runClient } from "./support/clients.ts";

const RULES = [
  rule("touch", { action: "deny" }),
  rule("slow", { action: "pause", cooldown_seconds: 0 }),
  rule("hint", { action: "warn" }),
  rule("fishy", { action: "deny", when: { program: "fishy", shell: "fish" } }),
];
const guarded = (files = {}) => sandbox({ "traps.json": { rules: RULES }, ...files });
const DENIED = /"deny".*LESSON touch/;
const sleep = (ms: number) => new Promise((resume) => setTimeout(resume, ms));
const outcomesOf = (box: Sandbox, id: string) =>
  journalOf(box).flatMap(({ firings = [] }) => firings).filter(({ rule }) => rule === id).map(({ outcome }) => outcome);

Deno.test("the resident process answers as a new one does, in each caller's folder and environment", async () => {
  const files = {
    "it's.json": { rules: [rule("named", { action: "deny" })] },
    "../other/traps.json": { rules: [rule("elsewhere", { action: "deny" })] },
  };
  const failure = { hook_event_name: "PostToolUseFailure", error: "Exit code 127\nbash: frob: command not found" };
  const story: [stdin: unknown, how?: object, words?: string[]][] = [
    [payload("touch 'é ☃' \"a\\b\"")],
    [payload("slow")],
    [payload("slow")],
    [payload("hint")],
    [payload("fishy"), { env: { SHELL: '/it\'s "odd" $x\n\té\\/fish', LC_ALL: "C.UTF-8" } }],
    [payload("fishy")],
    [payload("touch"), { env: { COCKTAIL_OFF: "1" } }],
    [`\uFEFF${JSON.stringify(payload("touch"), null, 2).replaceAll("\n", "\r\n")}\r\n`],
    [payload("elsewhere; touch"), { cwd: "../other" }],
    [payload("named"), {}, ["--harness", "codex", "--traps", "it's.json", "--requires", "0.3.0"]],
    [payload("frob", failure)],
    [{ hook_event_name: "SessionStart", source: "startup", session_id: "s2" }],
    ['{"cut'],
    [""],
  ];
  const told = async (isResident: boolean) => {
    using box = guarded(files);
    await using relay = relayIn(box);
    if (!isResident) box.env.COCKTAIL_RESIDENT = "0";
    // A new process makes each store and compiles each set of rules.
    for (const [, how, words] of story.slice(7, 10)) await relay.ask(payload("true", { session_id: "0" }), how, words);
    if (isResident) await relay.warm();
    const replies = [];
    for (const [stdin, how, words] of story) replies.push(await relay.ask(stdin, how, words));
    assert.deepEqual(replies.map(({ fellBack }) => fellBack), story.map(() => !isResident));
    assert.equal(relay.address() !== undefined, isResident);
    return replies.map(({ stdout }) => stdout);
  };
  const [warm, cold] = [await told(true), await told(false)];
  assert.deepEqual(warm, cold);
  assert.deepEqual(warm.flatMap((reply, at) => reply.includes('"deny"') ? at : []), [0, 1, 4, 7, 8, 9]);
});

Deno.test("it keeps no pipe, secret or folder of the harness's, and listens on 127.0.0.1 only", async () => {
  using box = guarded();
  await using relay = relayIn(box);
  const env = { API_TOKEN: "hunter2-hunter2" };
  // `cat` ends only when every holder of the pipe has closed it.
  const first = await box.exec(["sh", "-c", "cocktail check 7>&1 | cat"], { stdin: payload("touch"), env });
  assert.deepEqual([first.timedOut, DENIED.test(first.stdout)], [false, true]);
  const { pid, port, file } = await relay.warm({ env });
  const look = async (script: string) => (await box.exec(["sh", "-c", script])).stdout;
  assert.doesNotMatch(await look(`cat /proc/${pid}/environ`), /hunter2/);
  await eventually("it has left the project", async () => await look(`readlink /proc/${pid}/cwd`) === "/\n");
  assert.match(await look(`ss -Hltn sport = :${port}`), /^LISTEN +\d+ +\d+ +127\.0\.0\.1:\d+ .*\n$/);
  assert.equal(Deno.statSync(file).mode & 0o077, 0);
});

Deno.test("each side proves itself before a payload is sent", async () => {
  using box = guarded();
  await using relay = relayIn(box);
  const { port, key, file } = await relay.warm();
  const stranger = await Deno.connect({ hostname: "127.0.0.1", port });
  await stranger.write(new TextEncoder().encode(`${key.replace(/.$/, "!")}\n`));
  assert.equal(await new Response(stranger.readable).text(), "");

  // A stand-in has the port, and the process id is now that of another of the user's programs.
  relay.signal("SIGKILL");
  await eventuallyGone(relay.address().pid);
  // The old port may be taken by any other test's connection, so the address is pointed at a free one.
  using standIn = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  await using bystander = box.start(["serve"]);
  box.write(file, box.read(file).replace(/^\d+ \d+/, `${bystander.process.pid} ${standIn.addr.port}`));
  const heard = standIn.accept().then(async (socket) => {
    await socket.write(new TextEncoder().encode(`${key}\nanswer \n`));
    let text = "";
    await socket.readable.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (part) => void (text += part) })).catch(() => {});
    return text;
  });
  assert.match((await relay.ask(payload("touch"))).stdout, DENIED);
  assert.ok(`${key}\n`.startsWith(await heard));
  assert.equal(await Promise.race([bystander.process.status, sleep(50)]), undefined);
});

Deno.test("a frozen process is replaced, and a payload too long to relay is judged all the same", async () => {
  using box = guarded();
  await using relay = relayIn(box);
  const { pid } = await relay.warm();
  const long = await relay.ask(payload(`touch ${"é".repeat(200_000)}`));
  assert.deepEqual([DENIED.test(long.stdout), long.fellBack, relay.address().pid], [true, true, pid]);
  relay.signal("SIGSTOP");
  assert.match((await relay.ask(payload("touch"))).stdout, DENIED);
  await eventuallyGone(pid);
  assert.notEqual((await relay.warm()).pid, pid);
});

Deno.test("a port that nothing listens on leaves the call to a new process, in POSIX mode too", async () => {
  using box = guarded();
  await using relay = relayIn(box);
  const { file, port } = await relay.warm();
  box.write(file, box.read(file).replace(` ${port} `, ` ${freePort()} `));
  for (const env of [{}, { POSIXLY_CORRECT: "1" }]) {
    const { stdout, fellBack } = await relay.ask(payload("touch"), { env });
    assert.deepEqual([DENIED.test(stdout), fellBack], [true, true]);
  }
});

Deno.test("a pause is given and counted once, at whichever step the resident process is lost", async () => {
  using box = guarded();
  await using relay = relayIn(box);
  // This go-between cuts the connection at a given message, and so shows the relay a process that died there.
  const cuts = [/^ *draft/, /^ *answer/];
  using between = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  for (const [round, cut] of cuts.entries()) {
    const { file, port } = await relay.warm();
    box.write(file, box.read(file).replace(` ${port} `, ` ${between.addr.port} `));
    const passing = between.accept().then(async (near) => {
      const far = await Deno.connect({ hostname: "127.0.0.1", port });
      const cutting = new TransformStream({
        transform: (bytes, next) => cut.test(new TextDecoder().decode(bytes)) ? next.terminate() : next.enqueue(bytes),
      });
      await Promise.allSettled([
        near.readable.pipeTo(far.writable),
        far.readable.pipeThrough(cutting).pipeTo(near.writable),
      ]);
    });
    // Without an id, as from Gemini CLI, a second look at the call would pass for the agent's repeat.
    const call = payload(`slow ${round}`, { tool_use_id: undefined });
    const { stdout, fellBack } = await relay.ask(call);
    assert.deepEqual([/"deny".*LESSON slow/.test(stdout), fellBack], [true, true]);
    await passing;
    assert.doesNotMatch((await relay.ask(call)).stdout, /"deny"/);
  }
  assert.deepEqual(outcomesOf(box, "slow"), cuts.flatMap(() => ["paused", "overridden"]));
  assert.equal(sql(box, "SELECT key FROM records WHERE kind = 'ticket'").length > 0, true);
});

Deno.test("the journal gets each event of a burst once and in order, also around one that is declined", async () => {
  using box = guarded();
  await using relay = relayIn(box);
  await relay.ask(payload("true"));
  await relay.warm();
  const commands = ["ls", "ls", "slow", "ls", "ls", "wordy", "ls", "hint", "ls"];
  // This reply is too long to relay, so its transaction is undone, with the earlier rows that were written into it.
  box.write("traps.json", { rules: [...RULES, rule("wordy", { action: "deny", message: '"'.repeat(9000) })] });
  await relay.ask(payload("true"));
  const before = relay.fallbacks();
  commands.forEach((command, at) => box.write(`${at}.in`, payload(command, { tool_use_id: `burst-${at}` })));
  await box.exec(["sh", "-c", "for event in ?.in; do cocktail check --harness claude <$event; done"]);
  assert.equal(relay.fallbacks(), before + 1);
  const ids = () => journalOf(box).map(({ id }) => id).filter((id) => id?.startsWith("burst"));
  await eventually("the last row is written", () => ids().includes("burst-8"));
  assert.deepEqual(ids(), commands.map((_, at) => `burst-${at}`));
});

Deno.test("an event that would wait, for the store or for git, is left to a new process", async () => {
  const dirty = rule("ship", { action: "deny", when: { program: "ship", changed: "*.log" } });
  using box = guarded({ "../other/traps.json": { rules: [dirty] } });
  await using relay = relayIn(box);
  const other = { cwd: "../other" };
  await box.exec(["git", "init", "--quiet"], other);
  await relay.ask(payload("true"), other);
  const { pid } = await relay.warm();
  {
    using held = openStore(box);
    held.exec("BEGIN IMMEDIATE");
    const { stdout, fellBack } = await relay.ask(payload("touch"));
    assert.deepEqual([DENIED.test(stdout), fellBack], [true, true]);
  }
  await relay.warm();

  // The child gets the caller's environment: this git is slow only where the variable is set.
  box.program("git", 'case "$DELAY $*" in ?*status*) sleep $DELAY ;; esac; exec /usr/bin/git "$@"');
  const there = (command: string) => payload(command, { cwd: box.path("../other") });
  const build = there("./build");
  const slow = relay.ask(build, { env: { DELAY: "1.2" } });
  await sleep(100);
  assert.match((await relay.ask(payload("touch"))).stdout, DENIED);
  assert.ok((await slow).fellBack);
  // For a while it does not wait for that checkout's git again, and so does not keep the others waiting.
  assert.ok((await relay.ask(build)).fellBack);
  box.write("../other/a.log", "");
  await relay.ask({ ...build, hook_event_name: "PostToolUse", tool_response: { stdout: "" } });
  assert.match((await relay.ask(there("ship"))).stdout, /"deny".*LESSON ship/);
  assert.equal(relay.address().pid, pid);
});

Deno.test("it serves a project whose rules ask git at every shell call", async () => {
  const check = rule("ship", { action: "deny", when: { program: "ship", unchecked: { by: { program: "verify" } } } });
  using box = sandbox({ "traps.json": { rules: [check] } });
  await using relay = relayIn(box);
  await box.exec(["git", "init", "--quiet"]);
  box.program("git", 'exec /usr/bin/git "$@"');
  await relay.warm();
  const run = async (command: string, change = () => {}) => {
    const call = payload(command, { tool_use_id: crypto.randomUUID() });
    const before = await relay.ask(call);
    change();
    await relay.ask({ ...call, hook_event_name: "PostToolUse", tool_response: { stdout: "" } });
    return before;
  };
  // A busy machine may make git too slow for a while.
  await eventually("it has asked git itself", async () => !(await run("./build")).fellBack, 90_000);
  await run("./build", () => box.write("main.c", "int a;"));
  assert.match((await run("ship")).stdout, /"deny".*LESSON ship/);
  await run("verify");
  assert.equal((await run("ship")).stdout, "");
});

Deno.test("the hook puts the launcher in the place of deno install's script, and of no other", async () => {
  using box = guarded();
  await using resident = residentIn(box);
  Deno.symlinkSync(Deno.execPath(), join(box.bin, "deno"));
  const install = ["deno", "install", "--global", "--force", "--root", box.root, "--name", "cocktail", ...PERMISSIONS];
  assert.equal((await box.exec([...install, join(REPO, "dist/cli.js")])).code, 0);
  const script = join(box.bin, "cocktail");
  const shim = box.read(script);
  const scriptAfterHook = async (text: string, env = {}) => {
    box.write(script, text);
    assert.match((await box.exec(["cocktail", "check"], { stdin: payload("touch"), env })).stdout, DENIED);
    return box.read(script);
  };
  for (const own of [`${shim}# mine\n`, shim.replace(/--allow-net\S+ /, "")]) {
    assert.equal(await scriptAfterHook(own), own);
  }
  assert.equal(await scriptAfterHook(shim, { COCKTAIL_RESIDENT: "0" }), shim);
  assert.ok((await scriptAfterHook(shim)).includes(/deno run (.*)/.exec(shim)[1]));
  await eventually("it has started", async () => {
    assert.match((await box.exec(["cocktail", "check"], { stdin: payload("touch") })).stdout, DENIED);
    return resident.address();
  });
});

Deno.test("it ends on an upgrade, on uninstall, and when its state folder goes", async () => {
  using box = guarded();
  await using relay = relayIn(box);
  const script = join(box.bin, "cocktail");
  const endings = [
    () => box.write(script, `${box.read(script)}\n`),
    () => box.exec(["cocktail", "uninstall"]),
    // The folder goes in one step, since the process may still be writing its journal there.
    () => Deno.renameSync(stateRoot(box), join(box.root, "gone")),
  ];
  for (const end of endings) {
    const { pid } = await relay.warm();
    await end();
    const { stdout, fellBack } = await relay.ask(payload("touch"));
    assert.deepEqual([DENIED.test(stdout), fellBack], [true, true]);
    await eventuallyGone(pid);
  }
});

Deno.test("there is none in CI, in a trial's attempt, without bash, or for a person's command", async () => {
  using box = guarded();
  await using relay = relayIn(box);
  for (const env of [{ CI: "true" }, { TF_BUILD: "True" }, { COCKTAIL_STATE_DIR: join(box.root, "attempt") }]) {
    assert.match((await relay.ask(payload("touch"), { env })).stdout, DENIED);
  }
  assert.match((await box.exec(["cocktail", "check", "--selftest"])).stdout, /rules/);
  box.write(join(box.bin, "cocktail"), launcher("cocktail", COCKTAIL, false));
  assert.match((await relay.ask(payload("touch"))).stdout, DENIED);
  assert.ok(!box.exists(join(stateRoot(box), "resident")));
});

for (const client of ["claude", "codex", "gemini"]) {
  Deno.test(`${client} refuses every denied call while the resident process is killed and frozen at random`, async () => {
    using box = guarded();
    await using relay = relayIn(box);
    await box.run(["install-hook", "--harness", client]);
    await relay.warm();
    // Gemini CLI stops an agent that repeats itself, so each call differs.
    const steps = Array.from({ length: 24 }, (_, n) => ({ shell: n % 3 === 2 ? `mkdir ok${n}` : `touch ran${n}` }));
    const sent = new Set<string>();
    let isRunning = true;
    const havoc = async () => {
      // Half of the blows land as soon as an event has been answered, and half at any moment after that.
      for (let turn = 0; isRunning; turn++) {
        const rows = journalOf(box).length;
        while (isRunning && (!relay.address() || journalOf(box).length < rows + 2)) await sleep(10);
        await sleep(Math.random() * 100);
        const signal = turn % 2 ? "SIGKILL" : "SIGSTOP";
        if (isRunning) relay.signal(signal), sent.add(signal);
        if (Math.random() < 0.3) await sleep(Math.random() * 1200).then(() => relay.signal("SIGCONT"));
      }
    };
    let wreaking;
    const requests = await runClient(client, box, steps, () => Promise.resolve(void (wreaking ??= havoc())))
      .finally(() => isRunning = false);
    await wreaking;
    assert.deepEqual(
      steps.map((_, n) => [box.exists(`ran${n}`), box.exists(`ok${n}`)]),
      steps.map((_, n) => [false, n % 3 === 2]),
    );
    assert.match(requests.at(-1), /LESSON touch/);
    assert.deepEqual(outcomesOf(box, "touch"), Array(16).fill("denied"));
    assert.ok(sent.has("SIGSTOP") && relay.fallbacks() > 1);
  });
}
