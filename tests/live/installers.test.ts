// What an install does to the real clients: to the user's own hooks, to a teammate, and to older versions.
import assert from "node:assert/strict";
import { join } from "node:path";
import { payload, rule } from "../support/hook.ts";
import { FIXTURES, type Sandbox, sandbox } from "../support/sandbox.ts";
import { provide, provideOnNewNode, runClient } from "./support/clients.ts";

const guarded = (files = {}) => sandbox({ "traps.json": { rules: [rule("touch", { action: "deny" })] }, ...files });
const DENIED = [{ shell: "touch ran" }];
const mine = (
  box: Sandbox,
  mark: string,
) => [{ hooks: [{ type: "command", command: `echo >> '${box.root}/${mark}'` }] }];
const hasRun = (box: Sandbox, mark: string) => box.exists(join(box.root, mark));
const released = (path: string) => Deno.readTextFileSync(join(FIXTURES, "releases/0.2.0", path));

async function install(box: Sandbox, harness: string, ...flags: string[]) {
  assert.equal((await box.run(["install-hook", "--harness", harness, ...flags])).code, 0);
}

function assertDenied(box: Sandbox, requests: string[]) {
  assert.deepEqual([box.exists("ran"), requests.at(-1).includes("LESSON touch")], [false, true]);
}

Deno.test("Gemini CLI on Linux is guarded by an entry from Windows, and works without cocktail", async () => {
  using box = guarded({ ".gemini/settings.json": released("windows/dot-gemini/settings.json") });
  await install(box, "gemini");
  assertDenied(box, await runClient("gemini", box, DENIED));
  Deno.removeSync(join(box.bin, "cocktail"));
  await runClient("gemini", box, DENIED);
  assert.ok(box.exists("ran"));
});

Deno.test("Gemini CLI, which fills in a setting's variables, runs the entry whatever they hold", async () => {
  using box = guarded();
  Deno.mkdirSync(box.env.TMPDIR = join(box.root, "o'brien (x)"));
  await install(box, "gemini");
  assertDenied(box, await runClient("gemini", box, DENIED));
});

for (const file of [".factory/hooks.json", ".factory/hooks/hooks.json"]) {
  for (const holder of ["settings.json", "that file"]) {
    Deno.test(`Droid with ${file} runs cocktail's hook, and the user's from ${holder}`, async () => {
      using box = guarded();
      const before = { PreToolUse: mine(box, "before") };
      box.write(file, { SessionStart: mine(box, "start"), ...holder === "that file" && before });
      if (holder === "settings.json") box.write(".factory/settings.json", { hooks: before });
      await install(box, "droid");
      assertDenied(box, await runClient("droid", box, [{ shell: "true" }, ...DENIED]));
      assert.deepEqual([hasRun(box, "start"), hasRun(box, "before")], [true, true]);
    });
  }
}

Deno.test("Droid reads no file with a trailing comma or a byte order mark, and the self-test says so", async () => {
  for (const spoil of [(text: string) => `\uFEFF${text}`, (text: string) => text.replace(/\s*\}\s*$/, ",}")]) {
    using box = guarded();
    await install(box, "droid");
    box.write(".factory/settings.json", spoil(box.read(".factory/settings.json")));
    await runClient("droid", box, DENIED);
    assert.ok(box.exists("ran"));
    assert.match((await box.run(["check", "--selftest"])).stdout, /not active/);
  }
});

const USERS_FILES = {
  claude: [".claude/settings.json", "PreToolUse"],
  codex: [".codex/hooks.json", "PreToolUse"],
  droid: [".factory/settings.json", "PreToolUse"],
  gemini: [".gemini/settings.json", "BeforeTool"],
  qwen: [".qwen/settings.json", "PreToolUse"],
};

for (const [client, [name, event]] of Object.entries(USERS_FILES)) {
  Deno.test(`${client} still runs the hooks in the user's home and in the project`, async () => {
    using box = guarded();
    box.write(name, { hooks: { [event]: mine(box, "projects") } });
    await install(box, client);
    const onceReady = () => {
      const file = join(box.home, name);
      box.write(file, { ...box.exists(file) && box.readJson(file), hooks: { [event]: mine(box, "users") } });
      return Promise.resolve();
    };
    assertDenied(box, await runClient(client, box, [{ shell: "true" }, ...DENIED], undefined, { onceReady }));
    assert.deepEqual([hasRun(box, "users"), hasRun(box, "projects")], [true, true]);
  });
}

Deno.test("Codex runs the user's hook behind the group that uninstall has emptied", async () => {
  using box = guarded();
  await install(box, "codex");
  const { hooks } = box.readJson(".codex/hooks.json");
  box.write(".codex/hooks.json", { hooks: { ...hooks, PreToolUse: [...hooks.PreToolUse, ...mine(box, "users")] } });
  await box.run(["uninstall"]);
  await runClient("codex", box, DENIED);
  assert.deepEqual([box.exists("ran"), hasRun(box, "users")], [true, true]);
});

for (const client of ["opencode", "opencode2", "kilo"]) {
  Deno.test(`${client} sends the briefing within its one system message`, async () => {
    using box = guarded();
    const error = "Exit code 127\nbash: frobnicate: command not found";
    await box.run(["check"], {
      stdin: payload("frobnicate", { hook_event_name: "PostToolUseFailure", error, facts: {} }),
    });
    await install(box, client.replace(/\d$/, ""));
    for (const request of await runClient(client, box, DENIED)) {
      const system = JSON.parse(request).messages.filter(({ role }) => role === "system");
      assert.deepEqual(system.map((message) => JSON.stringify(message).split("frobnicate").length - 1), [1]);
    }
  });
}

for (const name of ["qwen-code-older", "@qwen-code/qwen-code"]) {
  Deno.test(`${name} waits for the hook, once 0.2.0's entry is renewed`, async () => {
    using box = guarded({ ".qwen/settings.json": released("project/dot-qwen/settings.json") });
    await install(box, "qwen");
    const onceReady = () => provideOnNewNode(box, name, "qwen");
    assertDenied(box, await runClient("qwen", box, DENIED, undefined, { onceReady }));
  });
}

for (const [client, variable, usual] of [["pi", "PI_CODING_AGENT_DIR", ".pi/agent"], ["qwen", "QWEN_HOME", ".qwen"]]) {
  Deno.test(`${client} is guarded from a folder that ${variable} names with a ~`, async () => {
    using box = guarded();
    const onceReady = async () => {
      Deno.renameSync(join(box.home, usual), join(box.home, "x"));
      box.env[variable] = "~/x";
      await install(box, client, "--global");
    };
    assertDenied(box, await runClient(client, box, DENIED, undefined, { onceReady }));
    assert.ok(!box.exists("~"));
  });
}

const WITH_A_NOTICE = { "traps.json": { rules: [rule("touch", { action: "deny" }), { id: "broken" }] } };

for (const name of ["copilot-older", "@github/copilot"]) {
  Deno.test(`${name} heeds a refusal that comes with a notice`, async () => {
    using box = sandbox(WITH_A_NOTICE);
    await install(box, "copilot");
    const onceReady = () => {
      // It starts the newest version that it finds unpacked there.
      if (name === "copilot-older") delete box.env.COPILOT_CACHE_HOME;
      return provide(box, name, "copilot");
    };
    assertDenied(box, await runClient("copilot", box, DENIED, undefined, { onceReady }));
  });
}
