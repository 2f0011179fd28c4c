// The hook as a user gets it: the entry that `setup` installs, the launcher, and the resident process.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { POSTPONED_MS } from "../../lib/store/postponed.ts";
import { packageBin, required } from "../live/support/packages.ts";
import { payload } from "../support/hook.ts";
import { eventually } from "../support/processes.ts";
import { relayIn } from "../support/relay.ts";
import { agentIn } from "../support/resident.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { sql } from "../support/state.ts";
import { type Figure, interleaved, ratio } from "./measure.ts";
import { COMMANDS, ruleFile } from "./rule-sets.ts";
import { EMPTY, whole } from "./whole-run.ts";

const PRESETS = ["git", "gh", "shell", "node", "python", "go", "cargo", "safety"];
/** `setup` would probe their arms, at fixed ports and default sockets. So only their rules are added. */
const PRESETS_WITH_ARMS = ["browser", "postgres", "unity"];
const OUTPUT = "compiled one more module\n".repeat(100);
const before = (line: string) => payload(line);
const after = (line: string) =>
  payload(line, { hook_event_name: "PostToolUse", tool_response: { stdout: OUTPUT, stderr: "" } });

/** All presets, 1,000 rules and 500 lessons. Gives the entry's command line. */
async function setUp(box: Sandbox): Promise<string[]> {
  box.write("traps.json", { rules: ruleFile(1015)["traps.json"].rules.slice(15) });
  box.write("empty.js", "");
  await box.exec(["git", "init", "--quiet"]);
  const setup = await box.run(["setup", "--harness", "claude", ...PRESETS.flatMap((name) => ["--preset", name])]);
  assert.equal(setup.code, 0, setup.stderr);
  box.write("traps.json", { ...box.readJson("traps.json"), extends: [...PRESETS, ...PRESETS_WITH_ARMS] });
  await using agent = await agentIn(box);
  await agent.start("yesterday");
  for (let n = 0; n < 500; n++) {
    await agent.after(`kit${n} up --wait`, "!Error: unknown flag: --wait");
  }
  // A developer's shell has some dozens of variables, and all go with each event.
  for (let n = 0; n < 40; n++) box.env[`SOME_SETTING_${n}`] = `/opt/some/folder/number/${n}`;
  return ["sh", "-c", box.readJson(".claude/settings.json").hooks.PreToolUse[0].hooks[0].command];
}

export async function speed(): Promise<Figure[]> {
  using box = sandbox();
  const entry = await setUp(box);
  await using relay = relayIn(box, { counts: false });
  await eventually("it has started", async () => (await whole(box, entry, before("true")), relay.address()));
  assert.match(await whole(box, entry, before("tool984 sync")), /Tool 984/);
  assert.ok(Number(sql(box, "SELECT count(*) AS n FROM records WHERE kind = 'lesson'")[0].n) >= 500);
  const rival = [required("node"), await packageBin("cc-safety-net", "cc-safety-net"), "hook", "--claude-code"];
  assert.match(await whole(box, rival, before("git reset --hard")), /deny/);
  const cold = { ...box, env: { ...box.env, COCKTAIL_RESIDENT: "0" } };
  const line = COMMANDS["everyday call"];
  const warm = {
    "before an everyday call": () => whole(box, entry, before(line)),
    "before a near miss": () => whole(box, entry, before(COMMANDS["near miss"])),
    "after a call": () => whole(box, entry, after(line)),
  };
  // A resident process lives through many events, and V8 optimises it as it goes.
  await interleaved(warm, { rounds: 0, warmUp: 100 });
  box.write("../idle/cocktail", "#!/bin/bash -p\n");
  Deno.chmodSync(box.path("../idle/cocktail"), 0o755);
  const idle = { ...box, env: { ...box.env, PATH: box.path("../idle") + `:${box.env.PATH}` } };
  const ms = await interleaved({
    empty: () => whole(box, EMPTY, {}),
    ...warm,
    shells: () => whole(idle, entry, before(line)),
    rival: () => whole(box, rival, before(line)),
  }, { rounds: 60 });
  // The resident process has finished with the last event, and another program has used the processor's caches.
  const apart = await interleaved(
    { empty: () => whole(box, EMPTY, {}), warm: () => whole(box, entry, before(line)) },
    { rounds: 40, between: () => sleep(POSTPONED_MS).then(() => whole(box, EMPTY, {})) },
  );
  // These come apart from the others: after each write of another process, the resident one reads the lessons again.
  const alone = await interleaved(
    { empty: () => whole(box, EMPTY, {}), cold: () => whole(cold, entry, before(line)) },
    { rounds: 40 },
  );
  return [
    ...Object.keys(warm).map((name) => ({
      name: `${name} / empty script`,
      ...ratio(ms[name], ms.empty),
      atMost: 0.25,
    })),
    { name: "before an everyday call, after a pause / empty script", ...ratio(apart.warm, apart.empty) },
    { name: "the entry with an empty bash script for cocktail / empty script", ...ratio(ms.shells, ms.empty) },
    { name: "cc-safety-net / an everyday call", ...ratio(ms.rival, ms["before an everyday call"]), atLeast: 15 },
    { name: "without a resident process / empty script", ...ratio(alone.cold, alone.empty), atMost: 2.5 },
  ];
}

/** It speaks the relay's part itself, since 100,000 runs of bash would take minutes. */
export async function memory(): Promise<Figure[]> {
  using box = sandbox();
  await setUp(box);
  await using relay = relayIn(box);
  const projects = Array.from({ length: 20 }, (_, n) => box.path(n ? `../project${n}` : "."));
  for (const cwd of projects) {
    box.write(`${cwd}/traps.json`, box.read("traps.json"));
    await relay.ask(before("true"), { cwd });
  }
  const { pid, port, key } = await relay.warm();
  const listing = (await box.exec(["bash", "-c", "export -p"])).stdout;
  const buffer = new Uint8Array(65536);
  let sent = 0;
  const event = async () => {
    const [cwd, session_id] = [projects[sent % 20], `s${Math.floor(sent / 2000)}`];
    const line = ++sent % 49 ? `${COMMANDS["everyday call"]} # ${sent}` : "tool984 sync";
    const text = JSON.stringify({ ...(Math.floor(sent / 20) % 2 ? before : after)(line), cwd, session_id });
    using socket = await Deno.connect({ hostname: "127.0.0.1", port });
    const say = async (words: string) => {
      await socket.write(new TextEncoder().encode(words));
      return new TextDecoder().decode(buffer.subarray(0, await socket.read(buffer) ?? 0));
    };
    await say(`${key}\n`);
    const reply = await say([listing, cwd, "--harness", "claude", "", "", text, ""].join("\0"));
    assert.match(reply.startsWith("draft") ? await say("\n") : reply, /^answer/);
  };
  const megabytesAfter = async (events: number) => {
    while (sent < events) await event();
    return Number((await box.exec(["ps", "-o", "rss=", "-p", String(pid)])).stdout) / 1024;
  };
  const [early, late] = [await megabytesAfter(20_000), await megabytesAfter(100_000)];
  const name = "memory after 100,000 events in 20 projects";
  return [
    { name, value: late, unit: "MB", atMost: 150, detail: "each project has all presets and 1,000 rules" },
    { name: `${name} / after 20,000`, ...ratio(late, early, "MB"), atMost: 1.15 },
  ];
}

export default async (): Promise<Figure[]> => [...await speed(), ...await memory()];
