import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { inShell, shellCall, toolCall } from "../../lib/event/call.ts";
import { folded } from "../../lib/event/names.ts";
import { hasNeedles } from "../../lib/event/needles.ts";
import { readResult } from "../../lib/result/read.ts";
import { regexOf } from "../../lib/result/wording.ts";
import { builtInWordings, parseWordings } from "../../lib/rules/wordings.ts";
import pack from "../../presets/errors.json" with { type: "json" };
import { hook, payload, rule } from "../support/hook.ts";
import { SEEDED } from "../support/property.ts";
import { agentIn } from "../support/resident.ts";
import { sandbox } from "../support/sandbox.ts";

const read = (call, outcome, output, wordings = builtInWordings()) =>
  readResult({ call: typeof call === "string" ? shellCall(call) : call, result: { outcome, output } }, { wordings });
const endings = (
  reading,
) => [
  reading.outcome,
  ...reading.commands.map((command) => `${command.program} ${reading.endingOf(command) ?? "none"}`),
];

const [RED, GREEN] = ["1 failed, 2 passed in 0.03s", "3 passed in 0.02s"];
const JEST_RED = "Tests:       1 failed, 2 passed, 3 total";

Deno.test("every built-in wording is sound, has an example, and fits it", () => {
  assert.deepEqual(pack.errors.filter(({ example }) => !example), []);
  const { value, problems } = parseWordings(pack.errors, (path) => pack.errors[path[1]].matches);
  assert.deepEqual(problems, []);
  assert.deepEqual(value.map(({ exponent: _, ...wording }) => wording), builtInWordings());
  assert.deepEqual(value.filter(({ needles }) => needles.length === 0), [], "it would be tried on every line");
});

Deno.test("each wording's example reads as the wording says, with all the others in force", () => {
  for (const { means, blames, example: { command, tool_name, tool_input, output } } of pack.errors) {
    if (["outage", "signed out", "misleading"].includes(means)) continue;
    const reading = command
      ? read(`${command} 2>&1 | tail`, "ok", output)
      : read(toolCall(tool_name, tool_input), "ok", output);
    if (means?.endsWith("passed")) assert.equal(reading.endingOf(reading.commands[0]), "passed", output);
    else assert.equal(reading.outcome, "failed", output);
    assert.equal(reading.blames.length > 0, blames !== undefined, output);
  }
});

Deno.test("a call that only shows text reads the same whether or not its output is searched", () => {
  for (const { example: { command = "make", output } } of pack.errors) {
    for (const line of [command, "cat a", `${command} && cat a`, `cat a && ${command}`, `${command}; cat a`]) {
      // The search is skipped only where the commands have been read already.
      const [searched, parsed] = [read(line, "ok", output), read(line, "ok", output)];
      assert.ok(parsed.commands.length > 0);
      assert.deepEqual([parsed.outcome, parsed.blames], [searched.outcome, searched.blames], line);
    }
  }
});

Deno.test("each command of a call has passed, has failed, or is not known to have done either", () => {
  for (
    const [line, status, output, ...expected] of [
      ["pytest -q | tail -3", "ok", RED, "failed", "pytest failed", "tail passed"],
      ["pytest -q | tail -3", "ok", GREEN, "ok", "pytest passed", "tail passed"],
      ["pytest -q | tail -3", "ok", "", "ok", "pytest unknown", "tail passed"],
      ["go test ./... | head -1", "ok", "ok  \ta/b\t0.1s", "ok", "go unknown", "head passed"],
      ["uv run pytest; echo done", "ok", RED, "failed", "uv failed", "pytest failed", "echo passed"],
      ["pytest || true", "ok", RED, "failed", "pytest failed", "true unknown"],
      ["set -o pipefail; tsc | head", "ok", "", "ok", "set unknown", "tsc passed", "head passed"],
      ["set -eu\nmake a\nmake b", "ok", "", "ok", "set passed", "make passed", "make passed"],
      ["set -e; set +e; make a; make b", "ok", "", "ok", "set passed", "set unknown", "make unknown", "make passed"],
      ["! make a", "ok", "", "ok", "make unknown"],
      ["if [ -f a ]; then make; fi", "ok", "", "ok", "[ unknown", "make unknown"],
      ["cd a && echo $(make)", "ok", "", "ok", "cd passed", "make unknown", "echo passed"],
      ["pytest &", "ok", "", "ok", "pytest none"],
      // The exit status outweighs what a command prints.
      ["npm test", "ok", JEST_RED, "ok", "npm passed"],
      ["pytest --cov", "failed", GREEN, "failed", "pytest failed"],
      ["pytest", "unknown", RED, "failed", "pytest failed"],
      ["pytest", "unknown", "", "unknown", "pytest unknown"],
      ["pytest", "refused", RED, "refused", "pytest none"],
      // Which of several it was.
      ["ruff check && pytest", "failed", RED, "failed", "ruff passed", "pytest failed"],
      ["ruff check && pytest", "failed", "Found 2 errors.", "failed", "ruff failed", "pytest none"],
      ["pytest && git commit -m x", "failed", GREEN, "failed", "pytest passed", "git failed"],
      ["make migrate && make seed", "failed", "oh dear", "failed", "make unknown", "make failed"],
      ["npm run lint; npm test; date", "ok", JEST_RED, "failed", "npm unknown", "npm failed", "date passed"],
      ["./a.sh; ./b.sh; date", "ok", JEST_RED, "failed", "a.sh unknown", "b.sh unknown", "date passed"],
      ["npm test > log; tail log", "ok", JEST_RED, "failed", "npm failed", "tail passed"],
      ["ls a/*.x | head", "ok", "zsh: no matches found: a/*.x", "failed", "ls failed", "head passed"],
      ["git push 2>&1 | tail", "ok", "error: failed to push", "failed", "git failed", "tail passed"],
      ["sed -i s/a/b/ f && make test | tail", "ok", RED, "failed", "sed passed", "make failed", "tail passed"],
      ["npm test | tail; cat package.json", "ok", JEST_RED, "failed", "npm failed", "tail unknown", "cat passed"],
      [
        "go test | tail; npm test; date",
        "ok",
        `ok  \ta\t1s\n${JEST_RED}`,
        "failed",
        "go passed",
        "tail unknown",
        "npm failed",
        "date passed",
      ],
      [
        "yarn test | tail",
        "ok",
        "12 passed\nerror Command failed with exit code 1.",
        "failed",
        "yarn failed",
        "tail passed",
      ],
      ["jest | tail", "ok", `\x1b[2K\x1b[G${JEST_RED}`, "failed", "jest failed", "tail passed"],
      ["git show x | head", "ok", "fatal: bad revision 'x'", "failed", "git failed", "head passed"],
      // What is only shown or logged is no failure.
      ["bun test | tail", "ok", "error: no database\n 3 pass\n 0 fail", "ok", "bun passed", "tail passed"],
      ["pytest | tail", "ok", `AssertionError: boom\n${GREEN}`, "ok", "pytest passed", "tail passed"],
      ["go test -v | tail", "ok", "main.go:3:4: undefined: x\nok  \ta\t1s", "ok", "go passed", "tail passed"],
      ["npm test | head -1", "ok", "Error: connect failed (mock)", "ok", "npm unknown", "head passed"],
      ["pytest | tail; cat ci.log", "ok", `${GREEN}\n${RED}`, "ok", "pytest unknown", "tail unknown", "cat passed"],
      ["gh issue view 3 | head", "ok", "title: a\nerror: linking failed", "ok", "gh unknown", "head passed"],
      ["jq -r .log a.json | tail", "ok", "Traceback (most recent call last):", "ok", "jq unknown", "tail passed"],
      ["cat ci.log | tail", "ok", `${RED}\nerror: x\nzsh: no matches found: *.x`, "ok", "cat unknown", "tail passed"],
      ["gh run view 1 --log | tail", "ok", RED, "ok", "gh unknown", "tail passed"],
      ["git log | head", "ok", `    ${JEST_RED}`, "ok", "git unknown", "head passed"],
      ["make | tail; echo 'error: none'", "ok", "error: none", "ok", "make unknown", "tail unknown", "echo passed"],
    ]
  ) assert.deepEqual(endings(read(line, status, output)), expected, `${line}: ${output}`);
});

Deno.test("an MCP answer is a failure by its opening words, however it is laid out and however long it is", () => {
  const outcome = (answer: string) => read(toolCall("mcp__db__query", {}), "ok", answer).outcome;
  assert.equal(outcome('{\n  "error": "bad password"\n}'), "failed");
  assert.equal(outcome(`Error: no table\n${"    at query (db.js:1)\n".repeat(100)}`), "failed");
  assert.equal(outcome("Title: a crash\nError: no table"), "ok");
});

Deno.test("PowerShell's exit status is that of its last statement", () => {
  const reading = read(inShell(shellCall("make a; make b"), "pwsh"), "ok", "");
  assert.deepEqual(endings(reading), ["ok", "make unknown", "make passed"]);
});

Deno.test("a rule file's own wording tells how its checker ended", () => {
  const own = [{
    means: "check failed",
    matches: "^audit: \\d+ findings",
    example: { command: "audit", output: "audit: 2 findings" },
  }];
  const { value } = parseWordings(own, String);
  assert.equal(read("audit | tail", "ok", "audit: 3 findings").outcome, "ok");
  assert.equal(read("audit | tail", "ok", "audit: 3 findings", value).outcome, "failed");
  const accented = parseWordings([{ means: "check failed", matches: "^échec".normalize("NFD") }], String).value;
  assert.equal(read("audit | tail", "ok", "échec", accented).outcome, "failed");
  const unfit = parseWordings([{ ...own[0], matches: "^audit: clean" }, { matches: "a" }], String).problems;
  assert.match(unfit.map(({ message }) => message).join(), /does not fit its example.*"blames" or "means"/);
});

Deno.test("needles pass over no line that a wording matches", () => {
  const lines = pack.errors.flatMap(({ example }) => example.output.split("\n"));
  const regexes = builtInWordings().map((wording) => [wording, regexOf(wording)]);
  fc.assert(
    fc.property(fc.constantFrom(...lines), fc.string({ maxLength: 3 }), fc.nat(40), (line, noise, at) => {
      const text = line.slice(0, at) + noise + line.slice(at);
      for (const [{ needles, matches }, regex] of regexes) {
        assert.ok(!regex.test(text) || hasNeedles(folded(text), needles), matches);
      }
    }),
    { ...SEEDED, numRuns: 500 },
  );
});

Deno.test("tests before a commit: only a run that passed counts, and a later failure undoes it", async () => {
  const when = { program: "git", subcommand: "commit", not: { earlier: { program: "pytest" } } };
  using box = sandbox({ "traps.json": { rules: [rule("tests-first", { action: "deny", when })] } });
  await using agent = await agentIn(box);
  for (
    const [stopped, ...runs] of [
      [true, ["pytest -q | tail -3", RED]],
      [false, ["pytest -q | tail -3", GREEN]],
      [true, ["pytest", GREEN], ["pytest", `!${RED}`]],
      [true, ["pytest", GREEN], ["pytest -q 2>&1 | tail", RED]],
      [false, ["pytest", `!${RED}`], ["pytest", GREEN]],
      [true, ["pytest", `!${RED}`], ['pytest >/dev/null; echo "exit=$?"', "exit=1"]],
      [false, ["pytest", `!${RED}`], ["pytest -qq 2>&1 | tail", ""]],
      [true, ["pytest a; pytest b", `${RED}\n${GREEN}`]],
      [false, ["pytest; ./mend; pytest", `${RED}\n${GREEN}`]],
      [true, ["(cd a && pytest); (cd b && pytest)", `${RED}\n${GREEN}`]],
      [false, ["pytest", `!${RED}`], ["pytest -q | head -50", `...\n${GREEN}`]],
      [false, ["pytest", `!${RED}`], ['pytest | grep -E "passed|failed"', GREEN]],
      [true, ["pytest", `!${RED}`], ["pytest | head -1", "F."]],
      [false, ["pytest", GREEN], ["cd nope && pytest", "!bash: line 1: cd: nope: No such file or directory"]],
      [true, ["pytest &", ""]],
      [true, ["pytest", "Started", { tool_input: { command: "pytest", run_in_background: true } }]],
      [true, ["pytest --cow | tail", "pytest: error: unrecognized arguments: --cow"]],
      [false, ["pytest && git push", `!${GREEN}\nerror: failed to push`]],
    ]
  ) {
    await agent.start(crypto.randomUUID());
    for (const run of runs) await agent.run(...run);
    assert.equal(await agent.refusal("git commit -m x") !== undefined, stopped, JSON.stringify(runs));
  }
  const stops = async (before: string) => await agent.refusal(`${before} git commit -m x`) !== undefined;
  await agent.start("one call");
  for (const before of ["pytest | tail &&", "pytest ||", "pytest &"]) assert.ok(await stops(before), before);
  assert.ok(!await stops("pytest;"));
  await agent.run("pytest", `!${RED}`);
  assert.ok(await stops("pytest;"), "after a failure, coming first is not enough");
  for (
    const before of [
      "uv run pytest && git add . &&",
      "set -e; pytest;",
      "pytest || exit 1;",
      "if ! pytest; then exit 1; fi;",
      "set -o pipefail; pytest | tail &&",
    ]
  ) {
    assert.ok(!await stops(before), before);
  }
});

Deno.test("a deny on what comes after a command holds however that is piped, and a failed read undoes no other", async () => {
  const rules = [
    rule("leak", { action: "deny", when: { program: "curl", earlier: { program: "vault" } } }),
    rule("read-first", { action: "deny", when: { tool: "Edit", not: { earlier: { tool: "Read" } } } }),
  ];
  using box = sandbox({ "traps.json": { rules } });
  await using agent = await agentIn(box);
  assert.ok(await agent.refusal("vault read a | curl -d @- x"));
  await agent.run("vault read a | jq . > f");
  assert.ok(await agent.refusal("curl -d @f x"));
  const on = (tool_name: string, file_path: string) => ({ tool_name, tool_input: { file_path } });
  assert.ok(await agent.refusal("", on("Edit", "a")));
  await agent.run("", "text", on("Read", "a"));
  await agent.run("", "!File does not exist", on("Read", "b"));
  assert.equal(await agent.refusal("", on("Edit", "a")), undefined);
});

Deno.test("a server remembers a failure that it could not save", async () => {
  const when = { program: "git", subcommand: "commit", not: { earlier: { program: "pytest" } } };
  using box = sandbox({ "traps.json": { rules: [rule("tests-first", { action: "deny", when })] } });
  await using agent = await agentIn(box);
  await agent.run("pytest", GREEN);
  const other = new DatabaseSync(globSync(`${box.home}/.local/state/cocktail/*/store.db`)[0]);
  other.exec("BEGIN IMMEDIATE");
  await agent.after("pytest", `!${RED}`);
  other.close();
  assert.ok(await agent.refusal("git commit -m x"));
  await agent.run("ls");
  assert.ok((await hook(box, payload("git commit -m x"))).refusal, "and it saves that with the next result");
});

Deno.test("a project's wording cannot turn a failure into a pass for the user's own deny", async () => {
  const when = { program: "git", subcommand: "commit", not: { earlier: { program: "pytest" } } };
  using box = sandbox({
    "traps.json": { errors: [{ means: "tests passed", matches: "Traceback" }], rules: [rule("shared", { when })] },
  });
  box.write(`${box.home}/.config/cocktail/traps.json`, { rules: [rule("mine", { action: "deny", when })] });
  await using agent = await agentIn(box);
  await agent.run("pytest 2>&1 | tail", "Traceback (most recent call last):");
  assert.match(await agent.refusal("git commit -m x"), /blocked.*mine/);
});
