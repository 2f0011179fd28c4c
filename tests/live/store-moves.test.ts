// Whose state it is, when a project is moved, copied, cloned or replaced.
import assert from "node:assert/strict";
import { join } from "node:path";
import { namesIn } from "../../lib/sys/read.ts";
import { hook, payload } from "../support/hook.ts";
import { posixTest } from "../support/platform.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { stateRoot } from "../support/state.ts";
import { lessonIds, RULES, sh, teach } from "../store/support.ts";

const GIT = "git -c user.name=a -c user.email=a@example.com";
const plain = (name: string) => `mkdir ${name}; echo '${JSON.stringify(RULES)}' > ${name}/traps.json`;
const repository = (name: string) =>
  `${plain(name)}; (cd ${name}; git init -q; git add .; ${GIT} commit -qm ${crypto.randomUUID()})`;

/** A sandbox whose project `a` has a lesson and a switch. */
async function withState(make: string) {
  const box = sandbox();
  await sh(box, make);
  await teach(box, "frob", { cwd: "a" });
  await box.run(["off", "wipe"], { cwd: "a" });
  return box;
}

/** Those of the folders that have the state, asked in this order. */
async function holders(box: Sandbox, ...folders: string[]): Promise<string[]> {
  const found = [];
  for (const cwd of folders) {
    const isOff = !(await hook(box, payload("wipe"), { cwd })).refusal;
    assert.deepEqual(await lessonIds(box, { cwd }), isOff ? ["frob-fails"] : [], cwd);
    if (isOff) found.push(cwd);
  }
  return found;
}

for (const [kind, make] of Object.entries({ repository, "folder without git": plain })) {
  for (const order of [["a", "far/b"], ["far/b", "a"]]) {
    posixTest(`a ${kind} takes its state along, and a new one at its path has none: ${order[0]} first`, async () => {
      using box = await withState(make("a"));
      await sh(box, `mkdir far; mv a far/b; ${make("a")}`);
      assert.deepEqual(await holders(box, ...order, order[0]).then((found) => [...new Set(found)]), ["far/b"]);
      assert.deepEqual(namesIn(box.path("far/b")).filter((name) => name !== ".git"), ["traps.json"]);
    });
  }

  posixTest(`a ${kind} keeps its state at its path, when every inode is new`, async () => {
    using box = await withState(make("a"));
    await sh(box, "cp -pR a copy; rm -rf a; mv copy a");
    assert.deepEqual(await holders(box, "a"), ["a"]);
    await sh(box, "mv a b");
    assert.deepEqual(await holders(box, "b"), ["b"]);
  });

  posixTest(`a new ${kind} that gets the inode of a deleted one does not get its state`, async () => {
    using box = await withState(make("a"));
    await sh(box, `rm -rf a; ${make("b")}; ${make("a")}`);
    // The system need not give the number out again, so the record is made to look as if it had.
    const file = join(stateRoot(box), namesIn(stateRoot(box))[0], "project.json");
    box.write(file, { ...box.readJson(file), inode: Deno.statSync(box.path("b")).ino });
    assert.deepEqual(await holders(box, "b", "a"), []);
  });
}

posixTest("worktrees share the state, also after a move, and a copy or a clone does not take it", async () => {
  using box = await withState(repository("a"));
  await sh(box, "git -C a worktree add -q ../tree; cp -pR a copy; git clone -q a clone");
  await sh(box, "mv a b; git -C b worktree repair");
  assert.deepEqual(await holders(box, "copy", "clone", "tree", "b"), ["tree", "b"]);
});

posixTest("a clone at the same path keeps the state, unless the first clone was only renamed", async () => {
  using box = await withState(`${repository("origin")}; git clone -q origin a`);
  await sh(box, "rm -rf a; git clone -q origin a");
  assert.deepEqual(await holders(box, "a"), ["a"]);
  await sh(box, "mv a b; git clone -q origin a");
  assert.deepEqual(await holders(box, "a", "b"), ["b"]);
});

posixTest("a folder keeps its state when it becomes a repository, or its record is damaged", async () => {
  using box = await withState(plain("a"));
  await sh(box, "git -C a init -q");
  assert.deepEqual(await holders(box, "a"), ["a"]);
  box.write(join(stateRoot(box), namesIn(stateRoot(box))[0], "project.json"), '{"pa');
  assert.deepEqual(await holders(box, "a"), ["a"]);
});

posixTest("a workspace keeps its state when the repository's root gains rules, and loses them again", async () => {
  using box = sandbox({ "a/web/traps.json": RULES });
  await sh(box, "git -C a init -q");
  await teach(box, "frob", { cwd: "a/web" });
  box.write("a/traps.json", { rules: [] });
  for (const cwd of ["a/web", "a"]) assert.deepEqual(await lessonIds(box, { cwd }), ["frob-fails"]);
  Deno.removeSync(box.path("a/traps.json"));
  assert.deepEqual(await lessonIds(box, { cwd: "a/web" }), ["frob-fails"]);
});

posixTest("a folder above two projects takes the state of neither", async () => {
  using box = sandbox({ "code/a/traps.json": RULES, "code/b/traps.json": RULES });
  for (const name of ["a", "b"]) await teach(box, `frob${name}`, { cwd: `code/${name}` });
  box.write("code/traps.json", { rules: [] });
  assert.ok(!(await lessonIds(box, { cwd: "code/b" })).includes("froba-fails"));
});

posixTest("a store that has lost the mark of its beginning gets it again", async () => {
  using box = await withState(plain("a"));
  const mark = join(stateRoot(box), namesIn(stateRoot(box))[0], "store.db-begun");
  Deno.removeSync(mark);
  await lessonIds(box, { cwd: "a" });
  assert.ok(box.exists(mark));
});

posixTest("a repository is known by its origin, however that is spelt", async () => {
  const clone = (url: string) => `rm -rf a; ${repository("a")}; git -C a remote add origin ${url}`;
  using box = await withState(clone("https://x.test/a/b"));
  for (const url of ["https://me@x.test/a/b.git", "git@x.test:a/b.git", "ssh://git@X.test:22/a/b/"]) {
    await sh(box, clone(url));
    assert.deepEqual(await holders(box, "a"), ["a"], url);
  }
  await sh(box, clone("https://x.test/a/c"));
  assert.deepEqual(await holders(box, "a"), []);
});
