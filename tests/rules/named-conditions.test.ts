import assert from "node:assert/strict";
import { join } from "node:path";
import { judgeExample } from "../../lib/rules/examples.ts";
import { parseRules } from "../../lib/rules/parse.ts";
import { parseJsonc } from "../../lib/sys/jsonc.ts";
import { separates } from "../guard/support.ts";
import { hook, payload, rule } from "../support/hook.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";

const load = (conditions: unknown, whens: Record<string, unknown>) => {
  const rules = Object.entries(whens).map(([id, when]) => rule(id, { when }));
  return parseRules(parseJsonc(JSON.stringify({ conditions, rules }, null, 1), "traps.json"));
};
const deny = (id: string, when: object) => rule(id, { action: "deny", when });
const refused = async (box: Sandbox, ...commands: string[]) => {
  const replies = await Promise.all(commands.map((command) => hook(box, payload(command, { cwd: box.project }))));
  return commands.filter((_, at) => replies[at].refusal);
};
const PROD = { prod: { flag: "--prod" } };
const PACK = { conditions: PROD, rules: [deny("wipe", { program: "wipe", use: "prod" })] };

Deno.test("a named condition means what it would in the place of its name", () => {
  const conditions = {
    ...PROD,
    push: { program: "git", subcommand: "push" },
    forced: { use: "push", flag: "-f", not: { flag: "--tags" } },
    pop: { subcommand: "stash pop", operand_count: { at_most: 0 } },
  };
  const check = (when: object, fire: string[], silent: string[]) => {
    const set = load(conditions, { r: when });
    assert.deepEqual(set.problems, []);
    separates((example) => judgeExample(set.rules, example, set).fired.length > 0, fire, silent);
  };
  check({ use: "push", operand_count: { at_most: 0 } }, ["git push"], ["git push origin", "git pull"]);
  check({ program: "ship", not: { use: "prod" } }, ["ship"], ["ship --prod"]);
  check({ program: "make", followed_by: { any: [{ use: "push" }] } }, ["make; git push"], ["git push; make"]);
  check({ use: ["forced", "prod"], not: { flag: "-u" } }, ["git push -f --prod"], [
    "git push -f",
    "git push --prod",
    "git push -f --prod --tags",
    "git push -fu --prod",
  ]);
  check({ program: "git", subcommand: "stash", use: "pop" }, ["git stash pop"], ["git stash", "git stash pop 1"]);
});

Deno.test("a fault in a name switches off only the rules that use it, and is told where it was written", () => {
  const doubling = Array.from(
    { length: 60 },
    (_, n) => [`d${n}`, { any: [{ use: `d${n + 1}` }, { use: `d${n + 1}` }] }],
  );
  const conditions = {
    ...PROD,
    a: { not: { use: "b" } },
    b: { use: "a" },
    regex: { flag: { name: "-x", matches: "(" } },
    typo: { any: [{ progam: "x" }] },
    empty: {},
    ...Object.fromEntries(doubling),
    d60: { program: "x" },
  };
  const faults = {
    prd: /rules\[0\]\.when\.use.* No condition is named "prd"; did you mean "prod"\?/,
    constructor: /No condition is named "constructor"\. A name holds only in the rule file/,
    a: /conditions\.b\.use.* circle: "a" uses "b" uses "a"/,
    regex: /conditions\.regex\.flag\.matches.* Not a valid regular expression/,
    typo: /conditions\.typo\.any\[0\]\.progam.* Unknown key "progam"; did you mean "program"\?/,
    empty: /No condition is named "empty"/,
    d0: /over the limit of 100000 characters/,
  };
  const whens = Object.fromEntries(Object.keys(faults).map((use) => [use, { use, flag: "-y" }]));
  const { rules, problems } = load(conditions, { ...whens, none: { use: [] }, sound: { use: "prod" } });
  assert.deepEqual(rules.map(({ id }) => id), ["sound"]);
  Object.entries({ ...faults, none: /"use" takes the name/ }).forEach(([id, pattern], index) => {
    assert.ok(problems[index].message.startsWith(`Rule "${id}" is off. `));
    assert.match(`${problems[index].at} ${problems[index].message}`, pattern);
  });
});

Deno.test("names hold in their file and its traps.d, and no other file can redefine or borrow one", async () => {
  const other = { prod: { flag: "--never" } };
  using box = sandbox({
    "pack/traps.json": PACK,
    "traps.json": { extends: ["./pack"], conditions: other, rules: [{ id: "wipe", message: "Ours." }] },
    "traps.d/one.json": deny("one", { program: "one", use: "prod" }),
    "traps.d/two.json": { conditions: PROD, rules: [deny("two", { program: "two", use: "prod" })] },
    "traps.local.json": { conditions: { mine: 3 }, rules: [deny("three", { program: "three", use: "prod" })] },
  });
  const calls = ["wipe", "one", "two", "three"].flatMap((program) => [`${program} --prod`, `${program} --never`]);
  assert.deepEqual(await refused(box, ...calls), ["wipe --prod", "one --never", "two --prod"]);
  const { notice } = await hook(box, payload("ls", { session_id: "new" }));
  assert.match(notice, /Rule "three" is off\. No condition is named "prod".*traps\.local\.json/);
  const { code, stdout, stderr } = await box.run(["rules", "test"]);
  assert.equal(code, 1);
  assert.match(stdout + stderr, /The named condition "mine" has no effect/);
  assert.match((await box.run(["rules", "explain", "wipe"])).stdout, /it needs flag --prod/);
});

Deno.test("a pushed pack and a pinned copy keep what the names meant", async () => {
  using box = sandbox({ "traps.json": { conditions: PROD }, "traps.d/wipe.json": PACK.rules[0] });
  box.write(join(box.root, "named/traps.json"), { ...PACK, rules: [deny("drop", { program: "drop", use: "prod" })] });
  assert.equal((await box.run(["sync", "--push", "--out", "../pushed"])).code, 0);
  Deno.removeSync(box.path("traps.d"), { recursive: true });
  box.write("traps.json", { conditions: { prod: { flag: "--never" } }, rules: [] });
  for (const pack of ["pushed", "named"]) {
    assert.equal((await box.run(["sync", "--from", `../${pack}`])).code, 0);
    Deno.removeSync(join(box.root, pack), { recursive: true });
  }
  assert.deepEqual(await refused(box, "wipe --prod", "wipe --never", "drop --prod"), ["wipe --prod", "drop --prod"]);
});

Deno.test("rules fix keeps the names in one's own rule, and writes out those of a pack's", async () => {
  using box = sandbox({
    "pack/traps.json": PACK,
    "traps.json": {
      extends: ["./pack"],
      conditions: { prod: { flag: "--live" } },
      rules: [deny("drop", { program: "drop", use: "prod" })],
    },
  });
  const fix = async (...args: string[]) => assert.equal((await box.run(["rules", "fix", ...args])).code, 0);
  await fix("drop", "--fire", "purge --all");
  assert.deepEqual(box.readJson("traps.json").rules[0].when.any[0], { program: "drop", use: "prod" });
  await fix("wipe", "--fire", "erase --all");
  const calls = ["drop --live", "purge --all", "wipe --prod", "erase --all"];
  assert.deepEqual(await refused(box, ...calls, "drop --prod", "wipe --live"), calls);
  await fix("wipe", "--when", '{"any": [{"program": "erase"}, {"program": "wipe", "use": "prod"}]}');
  assert.deepEqual(await refused(box, "wipe --prod", "wipe --live"), ["wipe --live"]);
  const unknown = await box.run(["rules", "fix", "drop", "--when", '{"use": "prd"}']);
  assert.deepEqual([unknown.code, /did you mean "prod"/.test(unknown.stderr)], [2, true]);
});
