import * as fc from "fast-check";
import assert from "node:assert/strict";
import { commandLine, type ToolCall, toolCall } from "../../lib/event/call.ts";
import { Budget } from "../../lib/guard/budget.ts";
import { judge } from "../../lib/guard/judge.ts";
import { readJsonc } from "../../lib/sys/jsonc.ts";
import type { Rule } from "../../lib/guard/rule.ts";
import { exampleCall } from "../../lib/rules/example.ts";
import { judgeExample } from "../../lib/rules/examples.ts";
import { parseRules, rulesFrom } from "../../lib/rules/parse.ts";
import { compileRegex } from "../../lib/rules/regex.ts";
import { ALL } from "../presets/support.ts";
import { SEEDED } from "../support/property.ts";
import { FIXTURES, REPO } from "../support/sandbox.ts";

function rulesIn(folder: string): Rule[] {
  const { rules, problems } = parseRules(readJsonc(`${folder}/traps.json`));
  assert.deepEqual(problems, []);
  return rules;
}

function corpus(name: string) {
  const folder = `${FIXTURES}/corpus/${name}`;
  const cases = Deno.readTextFileSync(`${folder}/cases.jsonl`).trim().split("\n").map((line) => JSON.parse(line));
  assert.ok(cases.length > 150);
  return { rules: rulesIn(folder), cases };
}

const [matching, spellings, infrastructure, services] = ["matching", "spellings", "infrastructure", "services"].map(
  corpus,
);
const firedBy = (rules: Rule[], call: ToolCall) => judge(rules, { call }).fired.map(({ id }) => id);

Deno.test("every case of the matching corpus gets its labelled verdict", () => {
  const wrong = matching.cases.flatMap(({ tool_name, tool_input, fire }) => {
    const fired = firedBy(matching.rules, toolCall(tool_name, tool_input));
    return fired.toSorted().join() === fire.toSorted().join() ? [] : [{ tool_input, fire, fired }];
  });
  assert.deepEqual(wrong, []);
});

Deno.test("the spellings corpus is wrong only where it says so", () => {
  const wrong = spellings.cases.filter(({ rule, fires, tool_name, tool_input }) =>
    firedBy(spellings.rules, toolCall(tool_name, tool_input)).includes(rule) !== fires
  );
  assert.deepEqual(wrong, spellings.cases.filter(({ known_wrong }) => known_wrong));
});

Deno.test("the infrastructure and services corpora are wrong only where they say so", () => {
  const combined = { ...infrastructure, rules: [...matching.rules, ...infrastructure.rules] };
  for (const { rules, cases } of [combined, services]) {
    const wrong = cases.filter(({ tool_name, tool_input, fire }) =>
      firedBy(rules, toolCall(tool_name, tool_input)).toSorted().join() !== fire.toSorted().join()
    );
    assert.deepEqual(wrong, cases.filter(({ known_wrong }) => known_wrong));
  }
});

function assertNothingHidden(rules: Rule[], call: ToolCall): void {
  const unfiltered = rules.map((rule) => ({ ...rule, needles: [] }));
  assert.deepEqual(firedBy(rules, call), firedBy(unfiltered, call), JSON.stringify(call));
}

Deno.test("needles hide no rule from a call of the corpora", () => {
  const rules = [...matching.rules, ...spellings.rules, ...rulesIn(`${REPO}/presets/git`)];
  for (const { tool_name, tool_input } of [...matching.cases, ...spellings.cases]) {
    assertNothingHidden(rules, toolCall(tool_name, tool_input));
  }
});

Deno.test("needles hide no rule, however its words and the call's are put together", async () => {
  const some = (words: string) => fc.constantFrom(...words.split(" "));
  const program = some("npm kubectl rm Remove-Item pip docker git");
  const term = some("install i ns namespace run-script compose push -f --force -rf -g --global -Recurse");
  const piece = fc.oneof(
    term,
    fc.tuple(term, term).map(([a, b]) => `(${a}|${b})`),
    fc.tuple(term, some("? + {1,2}")).map(([a, times]) => `(?:${a})${times}`),
    some("-[fg] [in]+ \\w+"),
  );
  const regex = fc.tuple(program, fc.array(fc.tuple(some("\\s+ .* \\b.*\\s [\\s-]"), piece), { maxLength: 2 }));
  const definition = fc.oneof(
    regex.map((parts) => ({ target_matcher: parts.flat(2).join("") })),
    fc.record({ when: fc.record({ program, subcommand: term }, { requiredKeys: ["program"] }) }),
    fc.record({ when: fc.record({ any: fc.array(fc.record({ program, subcommand: term }), { minLength: 1 }) }) }),
  );
  const typed = fc.oneof(program, some("del pip3 docker-compose /bin/rm NPM.cmd n'p'm \"git\" g\\it"));
  const words = fc.tuple(typed, fc.array(term, { maxLength: 3 })).map((parts) => parts.flat().join(" "));
  const frame = fc.constantFrom("%", "sudo %", "echo % | sh", 'pwsh -c "%"', 'cmd /c "%"', "A=1; % $A");
  const call = fc.tuple(some("Bash PowerShell"), frame, words)
    .map(([tool, around, line]) => toolCall(tool, { command: around.replace("%", line) }));
  await fc.assert(
    fc.property(fc.array(definition, { minLength: 20 }), fc.array(call, { minLength: 10 }), (definitions, calls) => {
      const { rules } = rulesFrom(definitions.map((fields, index) => ({ id: `r${index}`, message: "m", ...fields })));
      for (const call of calls) assertNothingHidden(rules, call);
    }),
    { ...SEEDED, numRuns: 60 },
  );
});

Deno.test("the needles of facts, neighbours and backticks hide no rule", () => {
  const conditions = [
    ...["zsh", "bash", "sh", "powershell", "cmd"].map((shell) => ({ shell })),
    { os: "macos" },
    { harness: ["codex", "gemini"] },
    { backticks: true },
    { piped_to: { program: "grep" } },
    { preceded_by: { program: "npm", subcommand: "install" } },
  ];
  const { rules } = rulesFrom(
    conditions.map((when, n) => ({ id: `r${n}`, message: "m", when, read_only_ignore: false })),
  );
  const unfiltered = rules.map((rule) => ({ ...rule, needles: [] }));
  const lines = ["a", "zsh -c a", "/bin/SH -c 'a $b'", "pwsh -c a", "cmd /c a", 'a "`b`"', "a | egrep b", "npm i; a"];
  const seen = new Set();
  for (const facts of [{}, { shell: "zsh", os: "macos", harness: "codex" }, { shell: "bash", os: "linux" }]) {
    for (const command of lines) {
      const fired = (rules) => judge(rules, { call: toolCall("Bash", { command }) }, facts).fired.map(({ id }) => id);
      assert.deepEqual(fired(rules), fired(unfiltered), command);
      fired(rules).forEach((id) => seen.add(id));
    }
  }
  assert.equal(seen.size, conditions.length);
});

Deno.test("a regex's needles hide none of its matches", () => {
  const some = (words: string) => fc.constantFrom(...words.split(" "));
  const atom = some("a B ab - _ = \\? \\. . é [?*] [^a] [a-c] \\w \\b ^ $ (?!a) (?<=b)");
  const group = fc.array(fc.array(atom, { maxLength: 2 }).map((atoms) => atoms.join("")), {
    minLength: 1,
    maxLength: 2,
  })
    .map((alternatives) => `(?:${alternatives.join("|")})`);
  const piece = fc.oneof(
    atom,
    fc.tuple(group, some("? * + {2} {0,2} {1}")).map((parts) => parts.join("")),
    some("| a? =+"),
  );
  const text = fc.array(some("a A b B c - _ = ? * . é É"), { maxLength: 5 }).map((characters) => characters.join(""));
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1, maxLength: 4 }), fc.array(text, { minLength: 10 }), (pieces, texts) => {
      const regex = compileRegex(pieces.join(""));
      const plain = new RegExp(regex.source, regex.flags);
      for (const text of texts) assert.equal(new Budget().search(regex, text), plain.test(text), `${plain} ${text}`);
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

Deno.test("no needle changes a verdict of the presets, however their examples are put together", () => {
  const { entries, rules, arms } = ALL.ruleSet;
  const bare = JSON.parse(JSON.stringify(rules, (key, value) => key === "needles" ? [] : value));
  const examples = entries.flatMap(({ definition: { examples } }) => [...examples.fire, ...examples.silent]);
  const verdict = (rules: Rule[], example) => judgeExample(rules, example, ALL.ruleSet).fired.map(({ id }) => id);
  const check = (example) => assert.deepEqual(verdict(rules, example), verdict(bare, example), JSON.stringify(example));
  examples.forEach(check);
  const lines = examples.flatMap((example) => commandLine(exampleCall(example, arms)) ?? []);
  const frame = fc.constantFrom("%", "sudo %", "timeout 5 %", "(%) | tail", "x=$(%)", "ssh host %", "% &");
  const line = fc.tuple(frame, fc.constantFrom(...lines)).map(([around, line]) => around.replace("%", () => line));
  const situation = fc.constantFrom(...examples.filter((example) => example.facts || example.result));
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 3 }), situation, (lines, { facts, result }) => {
      check({ command: lines.join("\n"), facts, result });
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

Deno.test("a rule on the output is decided on a long call with a long output", () => {
  const { rules } = rulesFrom([{ id: "r", message: "m", when: { result: { matches: "database is locked" } } }]);
  const call = toolCall("Bash", { command: "make; ".repeat(500) });
  const verdict = (output: string) => judge(rules, { call, result: { outcome: "ok", output } });
  const log = "compiled one more module\n".repeat(40_000);
  assert.deepEqual([verdict(log).action, verdict(log).undecided], ["pass", []]);
  assert.equal(verdict(`${log}database is locked`).action, "warn");
});
