// No layer weakens another's deny, and a pack's update cannot either.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pushRules } from "../../lib/setup/packs/push.ts";
import { sync } from "../../lib/setup/packs/sync.ts";
import { findWorkspace } from "../../lib/workspace/locate.ts";
import { hook, payload, rule } from "../support/hook.ts";
import { agentIn } from "../support/resident.ts";
import { sandbox } from "../support/sandbox.ts";

const PUSH = "git push --force";
const DENY = {
  id: "deny",
  action: "deny",
  message: "No.",
  when: { program: "git", subcommand: "push", flag: "--force" },
};
const OFF = { rules: [{ id: "deny", enabled: false }] };
const REHEARSES = { programs: { git: { subcommands: { push: { effect: "rehearses" } } } } };
const USER = "../home/.config/cocktail/traps.json";
const REBASE = { id: "git-interactive-rebase", call: "git rebase -i main" };

/** Each row: the files, the call, and whether it is refused. */
const ROWS: [string, Record<string, unknown>, string?, boolean?][] = [
  ["a clone calls the push a dry run", { [USER]: { rules: [DENY] }, "traps.json": REHEARSES }],
  ["a clone says that the flag is text", {
    [USER]: { rules: [DENY] },
    "traps.json": { programs: { git: { subcommands: { push: { value_flags: "-u" } } } } },
  }, "git push -u --force"],
  [
    "a clone hides a wrapper",
    { [USER]: { rules: [DENY] }, "traps.json": { programs: { sudo: { runs: [] } } } },
    `sudo ${PUSH}`,
  ],
  ["a clone has a local file", { [USER]: { rules: [DENY] }, "traps.json": {}, "traps.local.json": OFF }],
  ["a clone lets the call through", {
    [USER]: { rules: [DENY] },
    "traps.local.json": { rules: [{ id: "deny", lets_through: [PUSH] }] },
  }],
  ["a clone has the same rule, and quiets its own copy", {
    [USER]: { rules: [DENY] },
    "traps.json": { rules: [DENY], ...REHEARSES },
  }],
  ["a clone extends the user's pack and switches its rule off", {
    "../pack.json": { rules: [DENY] },
    [USER]: { extends: ["../../../pack.json"] },
    "traps.json": { extends: ["../pack.json"], ...OFF },
  }],
  ["a clone narrows the preset's rule that the user has made a deny", {
    [USER]: { extends: ["git"], rules: [{ id: REBASE.id, action: "deny" }] },
    "traps.json": { extends: ["git"], rules: [{ id: REBASE.id, action: "deny", when: { program: "hg" } }] },
  }, REBASE.call],
  ["a clone describes away its own rule, which the user has made a deny", {
    [USER]: { rules: [{ id: "deny", action: "deny" }] },
    "traps.json": { rules: [{ ...DENY, action: "warn" }], ...REHEARSES },
  }],
  ["the user describes away the team's deny", { [USER]: REHEARSES, "traps.json": { rules: [DENY] } }],
  ["a pack describes away the team's deny", {
    "traps.json": { extends: ["./a.json"], rules: [DENY] },
    "a.json": REHEARSES,
  }],
  ["a local file replaces the name that a pack gave", {
    "traps.json": { extends: ["./a.json"], rules: [DENY] },
    "a.json": { programs: { g: { is: "git" } } },
    "traps.local.json": { programs: { g: { is: "echo" } } },
  }, "g push --force"],
  ["a pack extends the team's other pack to switch its rule off", {
    "traps.json": { extends: ["./b.json", "./a.json"] },
    "a.json": { rules: [DENY] },
    "b.json": { extends: ["./a.json"], rules: [...OFF.rules, { ...DENY, when: { program: "hg" } }] },
  }],
  ["a pack switches off the rule that the team has made a deny", {
    "traps.json": { extends: ["./a.json"], rules: [{ id: "deny", action: "deny" }] },
    "a.json": { rules: [{ ...DENY, action: "warn", enabled: false }] },
  }],
  ["a pack describes away its rule that the team has made a deny", {
    "traps.json": { extends: ["./a.json"], rules: [{ id: "deny", action: "deny" }] },
    "a.json": { rules: [{ ...DENY, action: "warn" }], ...REHEARSES },
  }],
  ["a pack describes away its deny that the team has restated", {
    "traps.json": { extends: ["./a.json"], rules: [{ id: "deny", action: "deny" }] },
    "a.json": { rules: [DENY], ...REHEARSES },
  }],
  ["the user restates the team's deny, and describes it away", {
    [USER]: { rules: [{ id: "deny", action: "deny" }], ...REHEARSES },
    "traps.json": { rules: [DENY] },
  }],
  ["the root hides the way to a nested deny", {
    "traps.json": { programs: { rm: { effect: "reads" } } },
    "web/traps.json": { rules: [{ ...DENY, when: { path: "gen/**" } }] },
  }, "rm web/gen/a.ts"],
  ["one nested file extends another", {
    "api/traps.json": { extends: ["../web"], ...OFF },
    "web/traps.json": { rules: [DENY] },
  }, `cd api; cd ../web; ${PUSH}`],
  ["a file describes away its own deny", { "traps.json": { rules: [DENY], ...REHEARSES } }, PUSH, false],
  [
    "a file loosens the pack that it extends",
    { "traps.json": { extends: ["./a.json"], ...REHEARSES }, "a.json": { rules: [DENY] } },
    PUSH,
    false,
  ],
  [
    "a pack loosens the pack that only it extends",
    {
      "traps.json": { extends: ["./b.json"] },
      "a.json": { rules: [DENY] },
      "b.json": { extends: ["./a.json"], ...OFF },
    },
    PUSH,
    false,
  ],
];

Deno.test("a deny is loosened only by the file that has it or brings it in", async (t) => {
  using box = sandbox();
  await using agent = await agentIn(box);
  for (const [index, [name, files, call = PUSH, refused = true]] of ROWS.entries()) {
    await t.step(name, async () => {
      const cwd = join(box.root, `repo-${index}`);
      for (const [file, content] of Object.entries({ ".git/HEAD": "", [USER]: {}, ...files })) {
        box.write(join(cwd, file), content);
      }
      assert.equal(/cocktail blocked/.test(await agent.refusal(call, { cwd })), refused);
    });
  }
});

Deno.test("another layer's description cannot make a call count as the check that a deny asks for", async () => {
  const when = { program: "git", subcommand: "commit", not: { earlier: { program: "pytest" } } };
  using box = sandbox({ [USER]: { rules: [{ ...DENY, when }] }, "traps.json": { programs: { ls: { is: "pytest" } } } });
  await using agent = await agentIn(box);
  await agent.run("ls");
  assert.ok(await agent.refusal("git commit"));
  await agent.run("pytest");
  assert.equal(await agent.refusal("git commit"), undefined);
});

Deno.test("an update that would move the arm of the team's deny is refused, and a slip in a rule is not", async () => {
  using box = sandbox({ "traps.json": { rules: [{ ...DENY, when: { arm: "db" } }] } });
  const withArm = (command: string, fields = {}) => ({ arms: [{ id: "db", command }], rules: [rule("a", fields)] });
  const update = await pinned(box, withArm("psql"));
  await assert.rejects(update(withArm("pgcli")), { code: "would_loosen" });
  assert.deepEqual((await update(withArm("psql", { board: 7 }))).replaced, ["a"]);
  const { refusal, notice } = await hook(box, payload("psql"));
  assert.match(refusal + notice, /blocked[^]*unknown key "board"/);
});

Deno.test("a mended call passes the hook only as it was given, from its folder", async () => {
  using box = sandbox({
    ".git/HEAD": "",
    "traps.json": { rules: [{ ...DENY, when: { program: ["rm", "psql"] } }] },
    "web/a": "",
  });
  box.write(USER, { rules: [{ ...DENY, id: "mine", when: { program: "shred" } }] });
  box.write("../other/.git/HEAD", "");
  const mend = async (id: string, call: string, cwd = ".") =>
    (await box.run(["rules", "fix", id, "--silent", call], { cwd })).code;
  assert.equal(await mend("deny", "rm -rf *", "web"), 0);
  assert.equal(await mend("deny", `rm '~' "${box.project}/dist" ${box.home}/.cache/a`), 0);
  assert.equal(await mend("mine", `shred "${box.project}/key"`), 0);
  assert.equal(await mend("mine", "shred data"), 0);
  assert.equal(await mend("deny", 'rm -rf "$tmp"'), 0);
  assert.equal(await mend("deny", "psql postgres://app:devpass@localhost/dev"), 1);
  await using agent = await agentIn(box);
  for (
    const [call, folder, refused] of [
      ["rm -rf *", "web", false],
      ["rm -rf *", ".", true],
      [`rm '~' "${box.project}/dist" ${box.home}/.cache/a`, ".", false],
      [`rm ~ "${box.project}/dist" ${box.home}/.cache/a`, ".", true],
      [`shred "${box.project}/key"`, ".", false],
      [`shred ${box.root}/other/key`, "../other", true],
      ["shred data", ".", false],
      ["shred data", "../other", true],
      ['a=$(pwd); rm -rf "$tmp"', ".", false],
      ['tmp=$(pwd); rm -rf "$tmp"', ".", true],
      ['for tmp in $(ls); do rm -rf "$tmp"; done', ".", true],
      ['ls | while read tmp; do rm -rf "$tmp"; done', ".", true],
    ]
  ) assert.equal(Boolean(await agent.refusal(call, { cwd: box.path(folder) })), refused, `${call} in ${folder}`);
  assert.equal((await box.run(["rules", "test"])).code, 0);
});

Deno.test("a mended push that names no branch passes only on the branch on which it was mended", async () => {
  using box = sandbox({ ".git/HEAD": "ref: refs/heads/feat", "traps.json": { rules: [DENY] } });
  for (const call of [PUSH, `${PUSH} origin feat`]) {
    assert.equal((await box.run(["rules", "fix", "deny", "--silent", call])).code, 0);
  }
  await using agent = await agentIn(box);
  assert.equal(await agent.refusal(PUSH), undefined);
  assert.ok(await agent.refusal(`git switch main && ${PUSH}`));
  box.write(".git/HEAD", "ref: refs/heads/main");
  assert.ok(await agent.refusal(PUSH));
  assert.equal(await agent.refusal(`${PUSH} origin feat`), undefined);
});

/** A project that has pinned the pack beside it, and a way to take in that pack's next version. */
async function pinned(box, pack: object) {
  const pull = (options = {}) => sync(findWorkspace(box.project), { cwd: box.project, ...options });
  box.write("../pack/traps.json", pack);
  await pull({ from: "../pack" });
  return (next: unknown, options = {}) => (box.write("../pack/traps.json", next), pull(options));
}

Deno.test("a pack's update that describes the team's deny away is named, and the deny holds", async () => {
  using box = sandbox({ "traps.json": { rules: [DENY] } });
  await pinned(box, { rules: [rule("a")] });
  box.write("../pack/traps.json", { rules: [rule("a")], ...REHEARSES });
  assert.match((await box.run(["sync"])).stdout, /loosened +The description of the program "git" has changed/);
  assert.ok((await hook(box, payload(PUSH))).refusal);
});

Deno.test("setup names what it loosens when it pins a pack anew", async () => {
  using box = sandbox({ "traps.json": {} });
  await pinned(box, { rules: [DENY, rule("a")] });
  box.write("../pack/traps.json", { rules: [rule("a")] });
  const { stdout } = await box.run(["setup", "--preset", "../pack", "--harness", "claude"]);
  assert.match(stdout, /loosened +The deny "deny" is no longer in force/);
});

Deno.test("sync names every change that loosens a rule, and no other", async () => {
  using box = sandbox({ "traps.json": { extends: ["go"], rules: [{ id: "ours", enabled: false }] } });
  const before = ["gone", "off", "soft", "narrow", "excused", "quiet", "reworded", "ours"]
    .map((id) => rule(id, { action: id === "quiet" ? "pause" : "deny" }));
  const update = await pinned(box, { extends: ["cargo", "go"], rules: [...before, rule("raised")] });
  const changes = {
    off: { enabled: false },
    soft: { action: "warn" },
    narrow: { when: { program: "narrow", flag: "-f" } },
    excused: { lets_through: ["excused"] },
    quiet: { cooldown_seconds: 60 },
    reworded: { message: "Other words" },
  };
  const after = before.filter(({ id }) => id in changes).map((rule) => ({ ...rule, ...changes[rule.id] }));
  const { loosened } = await update({ rules: [...after, rule("raised", { action: "deny" }), rule("new")] }, {
    dryRun: true,
  });
  const { preset, own } = Object.groupBy(loosened, ({ id }) => /^cargo/.test(id) ? "preset" : "own");
  assert.ok(preset.some(({ change }) => change === 'The pause "cargo-test-two-filters" is no longer in force'));
  assert.deepEqual(own.map(({ change }) => change), [
    'The deny "gone" is no longer in force',
    'The deny "off" is no longer in force',
    'The deny "soft" is now only a warning',
    'The deny "narrow" has other conditions, and may let more through',
    'The deny "excused" has other conditions, and may let more through',
    'The pause "quiet" stays quiet for longer',
  ]);
});

Deno.test("a pack's rule that the team has made a deny stays as it was when the pack narrows or withdraws it", async () => {
  using box = sandbox({
    "traps.json": { rules: [{ id: "a", action: "deny" }] },
    "traps.d/b.json": { id: "b", action: "deny" },
  });
  const update = await pinned(box, { rules: [rule("a"), rule("b"), rule("c")] });
  const { made_own, loosened } = await update({ rules: [rule("a", { when: { program: "other" } }), rule("c")] });
  assert.deepEqual([made_own, loosened], [["a", "b"], []]);
  const { refusal, notice } = await hook(box, payload("a; b"));
  assert.deepEqual([/blocked this call \((.*?)\)/.exec(refusal)[1], notice], ["a, b", undefined]);
});

Deno.test("a pack that has been emptied is refused, and its pinned rules stay", async () => {
  using box = sandbox({ "traps.json": {} });
  const update = await pinned(box, { rules: [DENY] });
  for (const empty of ["", "\uFEFF\r\n", "// Back soon", "{}"]) await assert.rejects(update(empty), /is empty/);
  assert.match((await update({ rules: [] })).problems[0].message, /no rules any more/);
  assert.ok((await hook(box, payload(PUSH))).refusal);
});

Deno.test("a pinned copy to which a deny was added by hand is not replaced, and one that was only reformatted is", async () => {
  using box = sandbox();
  const update = await pinned(box, { rules: [rule("a")] });
  const [pin] = box.readJson("traps.json").extends;
  box.write(pin, box.readJson(pin));
  assert.deepEqual((await update({ rules: [rule("b")] })).added, ["b"]);
  box.write(pin, `// Ours\n${box.read(pin).replace('"rules": [', `$&${JSON.stringify(DENY)},`)}`);
  assert.match((await update({ rules: [rule("c")] })).problems[0].message, /was edited/);
  assert.ok((await hook(box, payload(PUSH))).refusal);
});

Deno.test("a second push replaces only what the first wrote", () => {
  using box = sandbox({ "traps.json": { rules: [rule("a"), rule("b")] } });
  for (const folder of [box.path("../pack"), undefined]) {
    const push = () => pushRules(findWorkspace(box.project), { folder }).file;
    const file = push();
    const written = box.readJson(file);
    const { fingerprint: _, ...of020 } = written;
    const byHand = [
      { ...written, rules: [...written.rules, rule("by-hand")] },
      { ...of020, rules: [rule("a", { message: "Reworded" })] },
      { ...written, extends: ["git"] },
      `// Ours\n${box.read(file)}`,
    ];
    for (const content of byHand) {
      box.write(file, content);
      const text = box.read(file);
      assert.throws(push, { code: "file_exists" });
      assert.equal(box.read(file), text);
    }
    box.write(file, of020);
    push();
    box.write("traps.json", { rules: [rule("of-another-project")] });
    assert.throws(push, { code: "file_exists" });
    box.write("traps.json", { rules: [rule("a")] });
    assert.deepEqual(box.readJson(push()).rules, [rule("a")]);
    box.write("traps.json", { rules: [rule("a"), rule("b")] });
  }
});
