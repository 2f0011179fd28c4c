import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { stampOf } from "../../lib/rules/copies.ts";
import { presetPack } from "../../lib/rules/packs.ts";
import { amendRule, saveRule } from "../../lib/rules/edit.ts";
import { loadRules } from "../../lib/rules/load.ts";
import { pushRules } from "../../lib/setup/packs/push.ts";
import { sync } from "../../lib/setup/packs/sync.ts";
import { readJsonc } from "../../lib/sys/jsonc.ts";
import { findWorkspace } from "../../lib/workspace/locate.ts";
import { PRESETS } from "../../presets/mod.ts";
import { rule } from "../support/hook.ts";
import { httpServer } from "../support/http.ts";
import { sandbox } from "../support/sandbox.ts";

const messages = (box, folder = ".") =>
  loadRules(findWorkspace(box.path(folder))).rules.filter(({ origin }) => origin.layer !== "user")
    .map(({ id, lesson }) => `${id} ${lesson}`).sort();
const pull = (box, options = {}, folder = ".") =>
  sync(findWorkspace(box.path(folder)), { cwd: box.path(folder), ...options });

async function git(box, cwd: string, script: string) {
  const prelude = 'git() { command git -c user.name=t -c user.email=t@t.test "$@"; }; set -e';
  const { code, stdout, stderr } = await box.exec(["sh", "-c", `${prelude}; ${script}`], { cwd });
  assert.equal(code, 0, stdout + stderr);
  return stdout.trim();
}

Deno.test("sync remembers a pack's source, updates it, drops what was withdrawn, and keeps the project's own", async () => {
  using box = sandbox({ "traps.json": { rules: [rule("own", { message: "mine" })] } });
  let rules = ["own", "a", "b"].map((id) => rule(id, { message: "v1" }));
  await using server = httpServer(() => Response.json({ rules }));
  await box.run(["sync", "--pull", "--from", `${server.url}/traps.json`]);
  rules = ["own", "b", "c"].map((id) => rule(id, { message: "v2" }));
  assert.match((await box.run(["sync", "--dry-run"])).stdout, /new +c\nupdated +b\ndropped +a.*\nkept +own/);
  assert.deepEqual(messages(box), ["a v1", "b v1", "own mine"]);
  await box.run(["sync"]);
  assert.deepEqual(messages(box), ["b v2", "c v2", "own mine"]);
});

Deno.test("rules whose examples fail, or that are broken, are not merged", async () => {
  for (const bad of [rule("b", { examples: { fire: ["other"] } }), rule("b", { target_matcher: "(" })]) {
    using box = sandbox({ "shared.json": { rules: [rule("a"), bad] } });
    const { code, stdout } = await box.run(["sync", "--from", "shared.json"]);
    assert.deepEqual([code, box.exists("traps.json")], [1, false]);
    assert.match(stdout, /FAILED b|"b" is off/);
  }
});

Deno.test("a pack in git stays at its pinned commit until sync, and follows the version that is named", async () => {
  using box = sandbox({
    "../team/traps.json": { extends: ["./base"], rules: [rule("a"), rule("b", { when: { arm: "db" } })] },
    "../team/base/traps.json": { rules: [rule("base")] },
  });
  const first = await git(box, "../team", "git init -qb main; git add .; git commit -qm one; git rev-parse HEAD");
  const address = pathToFileURL(box.path("../team")).href;
  const { packs, skipped } = await pull(box, { from: `${address}#main` });
  assert.deepEqual([packs[0].commit, skipped], [first, [{ id: "b", arm: "db" }]]);
  box.write("../team/traps.json", { rules: [rule("c")] });
  await git(box, "../team", "git commit -qam two");
  assert.deepEqual(messages(box), ["a LESSON a", "base LESSON base"]);
  assert.deepEqual((await pull(box)).removed, ["base", "a", "b"]);

  box.write("traps.json", { extends: [`git+../team#${first}`] });
  assert.match(loadRules(findWorkspace(box.project)).problems[0].message, /still in force.*cocktail sync/);
  assert.deepEqual(messages(box), ["c LESSON c"]);
  assert.deepEqual((await pull(box)).added, ["base", "a"]);
  await pull(box, { from: `${address}#main` });
  assert.deepEqual(box.readJson("traps.json").extends, ["git+../team#main"]);

  box.write("traps.json", { extends: ["git"] });
  await pull(box);
  assert.ok(!box.exists("traps.d"));
});

Deno.test("a fetched pack cannot draw in the user's files, and its address is kept without its secrets", async () => {
  using box = sandbox({ "../private.json": { rules: [rule("private")] } });
  let pack = { extends: [box.path("../private.json")], rules: [] };
  await using server = httpServer(() => Response.json(pack));
  const from = `${server.url}/traps.json?sig=sesame`;
  await assert.rejects(pull(box, { from }), /extends a path outside itself/);
  pack = { rules: [rule("a")] };
  const { files } = await pull(box, { from });
  assert.doesNotMatch(files.map(box.read).join(), /sesame/);
});

Deno.test("a pushed pack has the team's own rules without secrets or local paths, and others can use it", async () => {
  using box = sandbox({ "traps.local.json": { rules: [rule("mine")] }, "traps.d/b.json": rule("b") });
  const examples = { fire: [`a ${box.project}/x ${box.home}/y postgres://u:SECRET@db.internal/d --token SECRET`] };
  box.write("traps.json", { extends: ["git"], rules: [rule("a", { examples })] });
  await box.run(["sync", "--push", "--domain", "shop"]);
  const file = box.path("docs/sync-contribution-bundle-shop.json");
  assert.doesNotMatch(box.read(file), /SECRET|db\.internal|cocktail-test/);
  const { rules: _, ...oldBundle } = box.readJson(file);
  box.write("../old.json", oldBundle);
  pushRules(findWorkspace(box.project), { folder: box.path("../pack") });
  assert.throws(() => pushRules(findWorkspace(box.project), { folder: box.project }), /not written by this command/);

  for (const [index, source] of [file, box.path("../old.json"), box.path("../pack")].entries()) {
    box.write(`../extends-${index}/traps.json`, { extends: [source] });
    box.write(`../pulls-${index}/traps.json`, "");
    await pull(box, { from: source }, `../pulls-${index}`);
    for (const way of ["extends", "pulls"]) {
      assert.deepEqual(messages(box, `../${way}-${index}`), ["a LESSON a", "b LESSON b"]);
    }
  }
});

Deno.test("copies of a preset's rules hold once each, and the unedited ones give way to the preset", async () => {
  const [off, raised, edited, outdated, ...rest] = presetPack("git", "").rules.map(({ value }) => value);
  const old = { ...outdated, message: "An earlier wording" };
  const synced = Object.fromEntries([off, raised, edited, old, ...rest].map((rule) => [rule.id, stampOf(rule)]));
  const rules = [
    { ...off, enabled: false },
    { ...raised, action: "deny" },
    { ...edited, message: "Ours" },
    old,
    ...rest,
  ];
  const text = JSON.stringify({ rules: [...rules, rule("own")], synced }, null, 2);
  using box = sandbox({ "traps.json": `// The team's.\n${text}`.replaceAll("\n", "\r\n") });
  const inForce = () =>
    loadRules(findWorkspace(box.project)).rules.map(({ id, action, lesson }) => [id, action, lesson]).sort();

  box.write("../both/traps.json", { extends: ["git"], rules, synced });
  const lessonsOf = (id: string) => messages(box, "../both").filter((message) => message.startsWith(`${id} `));
  assert.deepEqual([edited, old].map(({ id }) => lessonsOf(id).map((text) => /Ours|earlier wording/.test(text))), [[
    true,
  ], [false]]);

  const others = () => inForce().filter(([id]) => id !== old.id);
  const before = others();
  assert.match(inForce().find(([id]) => id === old.id)[2], /^An earlier wording/);
  const { replaced, kept } = await pull(box, { domain: "git" });
  assert.deepEqual([replaced, kept, others()], [[old.id], [off.id, raised.id, edited.id], before]);
  const after = readJsonc(box.path("traps.json")).value;
  assert.deepEqual([after.rules.map(({ id }) => id), Object.keys(after.synced)], [[...kept, "own"], kept]);
  assert.match(box.read("traps.json"), /^\/\/ The team's\.\r\n(?:[^\n]*\r\n)*[^\n]*$/);
});

Deno.test("two branches that each save or amend a rule merge with plain git", async () => {
  using box = sandbox({ "README": "" });
  const workspace = () => findWorkspace(box.project);
  await git(box, ".", "git init -qb main; git add .; git commit -qm start; git switch -qc a");
  await saveRule(workspace(), rule("a"));
  await git(box, ".", "git add .; git commit -qm a; git switch -qc b main");
  await saveRule(workspace(), rule("../B", { when: { program: "b" } }));
  await amendRule(workspace(), "../B", { message: "amended" });
  await saveRule(workspace(), rule("mine"), { layer: "local" });
  assert.doesNotMatch(
    await git(box, ".", "git add .; git commit -qm b; git merge -q a -m both; git ls-files"),
    /local/,
  );
  assert.deepEqual(messages(box), ["../B amended", "a LESSON a", "mine LESSON mine"]);
  await assert.rejects(saveRule(workspace(), rule("a")), /already a rule/);
});

Deno.test("amending a pack's rule overrides only those fields, and leaves the pack as it is", async () => {
  const pack = { rules: [rule("a", { instead: "Other" })] };
  using box = sandbox({ "traps.json": { extends: ["./pack.json"] }, "pack.json": pack });
  await amendRule(findWorkspace(box.project), "a", { action: "deny" });
  await amendRule(findWorkspace(box.project), "a", { instead: undefined });
  await assert.rejects(amendRule(findWorkspace(box.project), "a", { when: {} }), /not saved/);
  assert.deepEqual([box.readJson("traps.d/a.json"), box.readJson("pack.json")], [{
    id: "a",
    action: "deny",
    instead: null,
  }, pack]);
  assert.deepEqual(messages(box), ["a LESSON a"]);
});

Deno.test("a manifest cannot send a rule, a pack or a removal outside the project", async () => {
  const text = JSON.stringify({ extends: ["git"] });
  for (const target of ["../x.json", "../home/.config/cocktail/traps.json"]) {
    using box = sandbox({
      "mcp-cocktail.json": { arms: [], traps_file: target },
      [target]: text,
      "../p.json": { rules: [] },
    });
    const workspace = findWorkspace(box.project);
    const attempts = [
      () => saveRule(workspace, rule("a")),
      () => amendRule(workspace, PRESETS.git.traps.rules[0].id, { enabled: false }),
      () => pull(box, { from: "../p.json" }),
    ];
    for (const attempt of attempts) await assert.rejects(attempt, { code: "outside_project" });
    assert.match((await box.run(["uninstall"])).stderr, /outside_project/);
    assert.equal(box.read(target), text);
  }
});

Deno.test("the query of a signed address is never shown", async () => {
  await using server = httpServer(() => new Response("", { status: 403 }));
  using box = sandbox();
  const { stderr } = await box.run(["sync", "--from", `${server.url}/traps.json?sig=sesame`]);
  assert.match(stderr, /HTTP 403[^]*traps\.json\n/);
});
