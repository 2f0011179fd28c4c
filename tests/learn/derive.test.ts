import * as fc from "fast-check";
import assert from "node:assert/strict";
import { shellCall, type ToolCall, toolCall } from "../../lib/event/call.ts";
import { runExamples } from "../../lib/rules/examples.ts";
import { judge } from "../../lib/guard/judge.ts";
import { deriveRule } from "../../lib/learn/derive/derive.ts";
import { rulesFrom } from "../../lib/rules/parse.ts";
import { payload } from "../support/hook.ts";
import { SEEDED } from "../support/property.ts";
import { sandbox } from "../support/sandbox.ts";
import { callOf, mixedSet, textSet } from "./scenarios.ts";

const firing = (rule: object, calls: readonly ToolCall[]) =>
  calls.filter((call) => judge(rulesFrom([rule]).rules, { call }, { earlier: () => false }).fired.length).length;
const derive = (note: string, trapped: string[], safe: string[]) =>
  deriveRule({ note, trapped: trapped.map(callOf), safe: safe.map(callOf) });

for (const name of ["mixed", "subcommands", "flags", "missing-flags", "values", "tool-arguments"]) {
  Deno.test(`${name}: recall is at least 0.95, and false alarms at most 0.02`, () => {
    const scenarios = name === "mixed" ? mixedSet() : textSet(name);
    const rules = scenarios.map(({ note, trapped, safe }) => deriveRule({ note, trapped, safe }));
    const share = (list: "expect_fire" | "expect_silent") =>
      scenarios.reduce((sum, scenario, index) => sum + firing(rules[index], scenario[list]), 0) /
      scenarios.flatMap((scenario) => scenario[list]).length;
    assert.ok(share("expect_fire") >= 0.95, `recall ${share("expect_fire")}`);
    assert.ok(share("expect_silent") <= 0.02, `false alarms ${share("expect_silent")}`);
    assert.deepEqual(runExamples(rulesFrom(rules)).failures, []);
  });
}

const words = fc.array(
  fc.constantFrom(
    "up",
    "down",
    "-f",
    "-rf",
    "--force",
    "--mode=a",
    "--mode b",
    "-quit",
    "a.txt",
    "'x y'",
    "--help",
    "--dry-run",
    "--",
    "K=1",
    "--token=abcd",
    "'select 1'",
    "(",
    "é",
  ),
  { maxLength: 4 },
);
const command = fc.tuple(
  fc.constantFrom("tool", "git", "sudo tool", "A=1 tool", "cd x && tool", "cat", "docker exec"),
  words,
).map(([program, rest]) => [program, ...rest].join(" "));
const anyCall = fc.oneof(
  command.map(shellCall),
  fc.tuple(command, command).map((parts) => shellCall(parts.join(" | "))),
  fc.tuple(
    fc.constantFrom("mcp__db__query", "mcp__db__get", "Edit", "Read"),
    fc.dictionary(
      fc.constantFrom("action", "sql", "file_path", "a.b", "", "password"),
      fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom("play", "x/y.lock", "delete from t")),
      { maxKeys: 3 },
    ),
  ).map(([tool, input]) => toolCall(tool, input)),
);

Deno.test("a derived rule is anchored, fires on every trapped call, and on no safe one", async () => {
  let derived = 0;
  await fc.assert(
    fc.property(
      fc.array(anyCall, { minLength: 1, maxLength: 3 }),
      fc.array(anyCall, { maxLength: 8 }),
      fc.oneof(command, fc.string()),
      (trapped, safe, note) => {
        let rule;
        try {
          rule = deriveRule({ note, trapped, safe });
        } catch (error) {
          return assert.equal(error.code, "inseparable", error.stack);
        }
        derived++;
        assert.ok((rule.when.any ?? [rule.when]).every(({ program, tool }) => program || tool));
        assert.deepEqual([firing(rule, trapped), firing(rule, safe)], [trapped.length, 0]);
        assert.deepEqual(runExamples(rulesFrom([rule])).failures, []);
      },
    ),
    SEEDED,
  );
  assert.ok(derived > SEEDED.numRuns / 2, `only ${derived} rules were derived`);
});

Deno.test("of two conditions of one length, the one that admits more calls wins", () => {
  assert.deepEqual(derive("", ["tool --mode=fast"], ["tool"]).when, { program: "tool", flag: "--mode" });
  const { when } = derive("It needs STOP=1", ["tool a.x", "tool b.y"], ["tool a.x -v STOP=1", "tool b.y -v STOP=1"]);
  assert.deepEqual(when.not, { flag: { name: "-v", equals: "STOP=1" } });
});

Deno.test("the note breaks a tie, and its opening words are never the pattern", () => {
  const flagFor = (note: string) => derive(note, ["psql --pager --echo"], ["psql"]).when;
  assert.deepEqual(flagFor("The psql pager hangs"), { program: "psql", flag: "--pager" });
  assert.deepEqual(flagFor("The psql echo is loud"), { program: "psql", flag: "--echo" });
  assert.deepEqual(derive("", ["psql"], []).when, { program: "psql" });
});

Deno.test("a rule can be about a file that is edited", () => {
  const edit = (path: string) => `Edit {"file_path":"${path}"}`;
  assert.deepEqual(
    derive("Lock files are generated", [edit("a/deno.lock"), edit("yarn.lock")], [edit("a/main.ts")]).when,
    { tool: "Edit", path: "*.lock" },
  );
});

Deno.test("rules derive prints a rule file that check enforces, and explains when there is none", async () => {
  using box = sandbox();
  const bash = (command: string) => ({ tool_name: "Bash", tool_input: { command } });
  const run = (stdin: unknown) => box.run(["rules", "derive"], { stdin });
  box.write(
    "out.json",
    (await run({ note: "LESSON", trapped: [bash("ping db")], safe: ["ping -c 1 db"], id: "x" })).stdout,
  );
  assert.deepEqual(box.readJson("out.json").rules.map(({ action, examples }) => [action, examples]), [["pause", {
    fire: ["ping db"],
    silent: ["ping -c 1 db"],
  }]]);
  assert.match(
    (await box.run(["check", "--traps", "out.json"], { stdin: payload("sudo ping web") })).stdout,
    /"deny".*LESSON/s,
  );

  const refusals = [
    [{ trapped: ["a b"], safe: ["a b"] }, 1, /both trapped and safe: a b/],
    [{ trapped: ["a  b"], safe: ["a 'b'"] }, 1, /true of this safe call too: a 'b'/],
    [{ note: "x", trapped: [] }, 1, /no trapped call/],
    [{ trapped: [3] }, 2, /trapped\[0\]/],
    ["{oops", 2, /Not valid JSON/],
    ["", 2, /Send \{/],
  ] as const;
  for (const [stdin, exit, why] of refusals) {
    const { code, stdout, stderr } = await run(stdin);
    assert.deepEqual([code, stdout], [exit, ""]);
    assert.match(stderr, why);
  }
});

Deno.test("numbers above the safe ones become a bound: the note's, or else the highest safe one", () => {
  const search = (limit: number) => `mcp__crm__search {"limit":${limit}}`;
  const limits = [0, 9, 89, 90, 91, 100, 190, 191, 199, 200, 999, 1000];
  for (const [note, bound] of [["It is cut short", 90], ["The limit stops at 190", 190]] as const) {
    const rule = derive(note, [500, 250].map(search), [90, 20].map(search));
    assert.deepEqual(
      limits.filter((limit) => firing(rule, [callOf(search(limit))])),
      limits.filter((limit) => limit > bound),
    );
  }
});
