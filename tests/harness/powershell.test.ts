// On Windows, most harnesses run PowerShell through the tool that runs bash elsewhere.
import assert from "node:assert/strict";
import { shellOf } from "../../lib/harness/shell.ts";
import { WITH_HOOKS } from "../../lib/harness/table.ts";
import { rule } from "../support/hook.ts";
import { posixTest } from "../support/platform.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";

const TOOLS = {
  cline: "run_commands",
  codex: "Bash",
  copilot: "Bash",
  cursor: "Shell",
  droid: "Execute",
  gemini: "run_shell_command",
  opencode: "bash",
  qwen: "run_shell_command",
  vscode: "run_in_terminal",
};
const deny = (id: string, fields: object) => rule(id, { action: "deny", ...fields });
const RULES = {
  extends: ["shell"],
  rules: [
    deny("generated", { when: { path: "src/generated/**" } }),
    deny("force", { when: { tool: "Bash", program: "git", subcommand: "push", flag: "--force" } }),
    deny("wipe", { when: undefined, tool_matcher: "^Bash$", target_matcher: "wipe-all" }),
    deny("recursive", { when: { program: "rm", flag: "-r" } }),
  ],
};
const WINDOWS = { os: "windows", shell: "powershell" };

async function verdict(box: Sandbox, harness: string, command: string, facts?: object, env = {}) {
  const stdin = { hook_event_name: "PreToolUse", tool_name: TOOLS[harness] ?? "Bash", tool_input: { command }, facts };
  const { stdout } = await box.run(["check", "--harness", harness], { stdin, env });
  return /this call \((.*?)\)/.exec(stdout)?.[1] ?? stdout;
}

Deno.test("each harness's shell tool is read as PowerShell when the shell fact says so", async () => {
  using box = sandbox({ "traps.json": RULES });
  for (const harness of Object.keys(TOOLS)) {
    assert.equal(await verdict(box, harness, "Remove-Item src\\generated\\a.ts", WINDOWS), "generated", harness);
    assert.equal(await verdict(box, harness, 'Write-Host "a`nb"', WINDOWS), "", harness);
  }
});

Deno.test("the rules for bash's tool hold on PowerShell, and the presets' rules for bash's syntax do not", async () => {
  using box = sandbox({ "traps.json": RULES });
  const cases = {
    "Set-Content -Path src\\generated\\a.ts -Value x": "generated",
    "'x' | Out-File .\\src\\generated\\a.ts": "generated",
    "Set-Content -Encoding utf8 src\\generated\\a.ts x": "generated",
    "new-item -itemtype File -Force src\\generated\\a.ts": "generated",
    "Remove-Item -Path:src\\generated\\a.ts": "generated",
    "Set-Content -Value src\\generated\\a.ts list.txt": "",
    "cd src; del generated\\a.ts": "generated",
    "Copy-Item a.ts src\\generated\\a.ts": "generated",
    "if ($?) { git push `\n  --force }": "force",
    "& git.exe push --force": "force",
    "wipe-all": "wipe",
    "rm -r build": "recursive",
    "Get-Content src\\generated\\a.ts": "",
    'git commit -m "one`ntwo`nthree"': "",
    "Get-ChildItem | ForEach-Object { $_.Name }; $path = (Get-Location).Path": "",
    'Write-Output "C:\\dir\\"': "",
  };
  for (const [command, id] of Object.entries(cases)) {
    assert.equal(await verdict(box, "gemini", command, WINDOWS), id, command);
  }
});

Deno.test("on Windows, the harness says which shell that is", () => {
  const onWindows = (name: string, variables = {}) =>
    WITH_HOOKS.find((harness) => harness.name === name).dialect.shells?.windows?.((name) => variables[name]);
  const shells = WITH_HOOKS.map(({ name, dialect }) => [name, shellOf(dialect.shells, { os: "windows" })]);
  assert.deepEqual(Object.fromEntries(shells.filter(([, shell]) => shell !== "powershell")), {
    claude: "bash",
    omp: "bash",
    pi: "bash",
    qwen: "cmd",
  });
  assert.equal(onWindows("qwen", { MSYSTEM: "MINGW64" }), "bash");
  assert.equal(onWindows("opencode", { SHELL: "/usr/bin/bash" }), "/usr/bin/bash");
});

posixTest("elsewhere, a user's PowerShell counts only where the harness runs the user's shell", async () => {
  using box = sandbox({ "traps.json": RULES });
  const judged = (harness: string) =>
    verdict(box, harness, "Remove-Item src\\generated\\a.ts", undefined, { SHELL: "/usr/bin/pwsh" });
  assert.deepEqual([await judged("vscode"), await judged("gemini")], ["generated", ""]);
});

Deno.test("a rule's example and rules explain go by the shell fact too", async () => {
  const command = "Remove-Item src\\generated\\a.ts";
  const examples = { fire: [{ command, facts: WINDOWS }], silent: [command] };
  using box = sandbox({ "traps.json": { rules: [{ ...RULES.rules[0], examples }] } });
  assert.equal((await box.run(["rules", "test"])).code, 0);
  assert.match((await box.run(["rules", "explain", "--shell", "powershell", command])).stdout, /generated \(deny\)/);
});
