// Real test runners, linters and compilers, each run red and green behind a pipe that hides its exit status.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { shellCall } from "../../lib/event/call.ts";
import { readResult } from "../../lib/result/read.ts";
import { builtInWordings } from "../../lib/rules/wordings.ts";
import { REPO, sandbox } from "../support/sandbox.ts";
import { newNode, packageBin, required } from "./support/packages.ts";

const js = (from: string) => `${from}test("a", () => { if (VALUE !== 1) throw new Error("no"); });\n`;
const CARGO = { "Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n' };
const GO = { "go.mod": "module a\n\ngo 1.21\n" };

/** `VALUE` is 1 in the green run, and `red` in the other. Some tools say nothing when all is well. */
const TOOLS = [
  { command: "pytest -q", files: { "test_a.py": "def test_a():\n    assert VALUE == 1\n" } },
  { command: "python3 -m pytest", files: { "test_a.py": "assert VALUE == 1\ndef test_a(): pass\n" } },
  {
    command: "python3 -m unittest",
    files: {
      "test_a.py": "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): self.assertEqual(VALUE, 1)\n",
    },
  },
  { command: "ruff check", files: { "a.py": "print(VALUE)\n" }, red: "missing" },
  { command: "ruff format --check", files: { "a.py": "print(VALUE)\n" }, red: "  1" },
  { command: "mypy a.py", files: { "a.py": "a: int = VALUE\n" }, red: '"1"' },
  { command: "jest", files: { "package.json": {}, "a.test.js": js("") } },
  { command: "vitest run --globals", files: { "a.test.js": js("") } },
  { command: "node --test", files: { "a.test.js": js('const { test } = require("node:test");\n') } },
  { command: "npm test", files: { "package.json": { scripts: { test: "jest" } }, "a.test.js": js("") } },
  { command: "bun test", files: { "a.test.js": js("") } },
  { command: "deno test", files: { "a.test.js": js("const { test } = Deno;\n") } },
  { command: "deno lint", files: { "a.js": "VALUE;\n" }, red: "debugger" },
  { command: "tsc --noEmit a.ts", files: { "a.ts": "const a: number = VALUE;\n" }, red: '"1"', isQuiet: true },
  {
    command: "go test -vet=off ./...",
    files: {
      ...GO,
      "a_test.go": 'package a\nimport "testing"\nfunc TestA(t *testing.T) { if VALUE != 1 { t.Fail() } }\n',
    },
  },
  { command: "go build ./...", files: { ...GO, "a.go": "package a\nvar A int = VALUE\n" }, red: "b", isQuiet: true },
  { command: "cargo test", files: { ...CARGO, "src/lib.rs": "#[test]\nfn a() { assert_eq!(VALUE, 1); }\n" } },
  { command: "cargo check", files: { ...CARGO, "src/lib.rs": "pub const A: u8 = VALUE;\n" }, red: "b", isQuiet: true },
  { command: "make check", files: { Makefile: "check:\n\ttest VALUE = 1\n" }, isQuiet: true },
];

for (const { command, files, red = "2", isQuiet } of TOOLS) {
  Deno.test(`${command} is read by what it prints`, async () => {
    const bins = [
      await packageBin("typescript", "tsc"),
      await packageBin("vitest", "vitest"),
      await packageBin("jest", "jest"),
      await packageBin("bun", "bun"),
      newNode(),
      Deno.execPath(),
      required(join(REPO, ".cache/ci/checkers/bin/pytest")),
      required(join(REPO, ".cache/ci/toolchains/bin/cargo")),
    ];
    const endings = [];
    for (const value of [red, "1"]) {
      using box = sandbox(JSON.parse(JSON.stringify(files).replaceAll("VALUE", JSON.stringify(value).slice(1, -1))));
      const PATH = [...bins.map(dirname), box.env.PATH].join(":");
      const env = {
        PATH,
        GOCACHE: join(REPO, ".cache/go"),
        GOPROXY: "off",
        CGO_ENABLED: "0",
        npm_config_update_notifier: "false",
      };
      if (command.startsWith("go ")) await box.exec(["bash", "-c", "go telemetry off"], { env });
      const line = `${command} 2>&1 | tail -20`;
      const { code, stdout: output } = await box.exec(["bash", "-c", line], { env, timeoutMs: 180_000 });
      assert.equal(code, 0);
      const reading = readResult({ call: shellCall(line), result: { outcome: "ok", output } }, {
        wordings: builtInWordings(),
      });
      endings.push({ ending: reading.endingOf(reading.commands[0]), blames: reading.blames.length, output });
    }
    const expected = [["failed", 0], [isQuiet ? "unknown" : "passed", 0]];
    assert.deepEqual(endings.map(({ ending, blames }) => [ending, blames]), expected, JSON.stringify(endings));
  });
}
