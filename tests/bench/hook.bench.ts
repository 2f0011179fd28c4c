import assert from "node:assert/strict";
import { join } from "node:path";
import { payload, rule } from "../support/hook.ts";
import { agentIn } from "../support/resident.ts";
import { COCKTAIL, FIXTURES, REPO, sandbox } from "../support/sandbox.ts";
import { type Figure, interleaved, ratio } from "./measure.ts";
import { COMMANDS, ruleFile } from "./rule-sets.ts";
import { EMPTY, whole } from "./whole-run.ts";

const CHECK = [...COCKTAIL, "check", "--harness", "claude"];
const ROUNDS = { rounds: 50, warmUp: 5 };
/** The target for a whole run of the hook, in runs of an empty script. */
const AT_MOST = 2.5;

async function oneFile(): Promise<Figure[]> {
  using few = sandbox({ ...ruleFile(15), "empty.js": "" });
  using many = sandbox(ruleFile(1000));
  assert.match(await whole(many, CHECK, payload("tool984 sync")), /Tool 984/);
  const figures: Figure[] = [];
  for (const [kind, line] of Object.entries(COMMANDS)) {
    const ms = await interleaved({
      empty: () => whole(few, EMPTY, payload(line)),
      few: () => whole(few, CHECK, payload(line)),
      many: () => whole(many, CHECK, payload(line)),
    }, ROUNDS);
    figures.push(
      { name: `${kind}, 15 rules / empty script`, ...ratio(ms.few, ms.empty), atMost: AT_MOST },
      { name: `${kind}, 1,000 rules / empty script`, ...ratio(ms.many, ms.empty), atMost: AT_MOST },
    );
  }
  return figures;
}

/** The eight conventions, with a user's file and a local one on top, and 500 lessons. */
async function teamAtWork(): Promise<Figure[]> {
  using box = sandbox({
    "empty.js": "",
    ".git/HEAD": "ref: refs/heads/feature\n",
    "traps.json": Deno.readTextFileSync(join(REPO, "examples/conventions/traps.json")),
    "traps.local.json": { rules: [rule("mine")] },
  });
  box.write(join(box.home, ".config/cocktail/traps.json"), { rules: [rule("everywhere")] });
  {
    await using agent = await agentIn(box);
    for (let n = 0; n < 500; n++) await agent.after(`kit${n} up --wait`, "!Error: unknown flag: --wait");
  }
  assert.match(await whole(box, CHECK, payload("kit7 up --wait; mine; everywhere")), /kit7[^]*LESSON/);
  const after = (session_id: string, line: string, stdout: string) =>
    payload(line, { hook_event_name: "PostToolUse", session_id, tool_response: { stdout, stderr: "" } });
  const output = "compiled one more module\n".repeat(100);
  const start = () => ({ hook_event_name: "SessionStart", source: "startup", session_id: crypto.randomUUID() });
  assert.match(await whole(box, CHECK, start()), /--wait/);
  const events: [name: string, stdin: () => object, atMost?: number][] = [
    ...Object.entries(COMMANDS).map((
      [kind, line],
    ) => [kind, () => payload(line.replace("npm", "pnpm").replace("main", "feature")), AT_MOST]),
    ["after a call", () => after("calm", "pnpm build", output), AT_MOST],
    ["after a failure that teaches a lesson", () => after("stuck", "kit7 up --wait", "Error: unknown flag: --wait")],
    ["after a call that may be its fix", () => after("stuck", "pnpm build", output)],
    ["the start of a session", start, AT_MOST],
  ];
  const contenders = Object.fromEntries(events.map(([name, stdin]) => [name, () => whole(box, CHECK, stdin())]));
  const ms = await interleaved({ empty: () => whole(box, EMPTY, {}), ...contenders }, ROUNDS);
  return events.map(([name, , atMost]) => ({
    name: `${name}, three layers and 500 lessons / empty script`,
    ...ratio(ms[name], ms.empty),
    atMost,
  }));
}

/** What `setup` installs in a project of many languages, below a folder with 30,000 entries. */
async function belowCrowd(): Promise<Figure[]> {
  const presets = ["git", "gh", "shell", "node", "python", "go", "cargo"];
  using box = sandbox({ "empty.js": "", "traps.json": { extends: presets } });
  for (let n = 0; n < 30_000; n++) Deno.writeTextFileSync(join(box.root, `file-${n}`), "");
  box.env.SHELL = "/bin/zsh";
  assert.match(await whole(box, CHECK, payload("git rebase -i main")), /deny/);
  const events = {
    "near miss": payload(COMMANDS["near miss"]),
    "variables and absolute paths": payload('grep -n port "$HOME/app.conf" > /var/tmp/found; ls /usr/lib'),
    "after a call": payload("pnpm build", { hook_event_name: "PostToolUse", tool_response: { stdout: "ok" } }),
  };
  const contenders = Object.entries(events).map(([name, event]) => [name, () => whole(box, CHECK, event)]);
  const ms = await interleaved({ empty: () => whole(box, EMPTY, {}), ...Object.fromEntries(contenders) }, ROUNDS);
  return Object.keys(events).map((name) => ({
    name: `${name}, seven presets below a crowded folder / empty script`,
    ...ratio(ms[name], ms.empty),
    atMost: AT_MOST,
  }));
}

/** With `COCKTAIL_BASELINE` set to the dist/cli.js of another build, both judge the rules that the first release wrote. */
async function besideBaseline(): Promise<Figure[]> {
  const baseline = Deno.env.get("COCKTAIL_BASELINE");
  if (!baseline) return [];
  using box = sandbox({ "traps.json": Deno.readTextFileSync(join(FIXTURES, "releases/0.1.0/project/traps.json")) });
  const figures: Figure[] = [];
  for (const [kind, line] of Object.entries(COMMANDS)) {
    const { ours, theirs } = await interleaved({
      ours: () => whole(box, CHECK, payload(line)),
      theirs: () => whole(box, [...COCKTAIL.slice(0, -1), baseline, "check"], payload(line)),
    }, ROUNDS);
    figures.push({ name: `${kind}, this build / the baseline`, ...ratio(ours, theirs) });
  }
  return figures;
}

export default async (): Promise<
  Figure[]
> => [...await oneFile(), ...await besideBaseline(), ...await teamAtWork(), ...await belowCrowd()];
