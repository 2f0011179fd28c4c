import assert from "node:assert/strict";
import { shellCall, toolCall } from "../../lib/event/call.ts";
import { factsOf } from "../../lib/gate/facts.ts";
import { explain } from "../../lib/rules/explain.ts";
import { earlierMarks } from "../../lib/guard/earlier.ts";
import { builtInWordings } from "../../lib/rules/wordings.ts";
import { judge } from "../../lib/guard/judge.ts";
import { posixTest } from "../support/platform.ts";
import { sandbox } from "../support/sandbox.ts";
import { condition, given, ruleSet, separates, tool } from "./support.ts";

Deno.test("a fact that is not known keeps its rule quiet, under `not` too", () => {
  const facts = { harness: "codex", os: "macos", shell: "zsh", branch: "main", exists: "a", installed: "a" };
  const others = { harness: "claude", os: "linux", shell: "bash", branch: "fix", exists: [], installed: [] };
  for (const [name, value] of Object.entries(facts)) {
    const [same, other] = [given(facts, "x"), given(others, "x")];
    condition({ [name]: value }, same, [...other, "x"]);
    condition({ not: { [name]: value } }, other, [...same, "x"]);
  }
  condition({ any: [{ os: "macos" }, { flag: "-f" }] }, ["x -f"], ["x"]);
  condition({ program: "x", not: { folder: "web" } }, ["x"], ["cd $somewhere && x", "ssh host x"]);
});

Deno.test("facts are read only for a rule that is otherwise met", () => {
  const { rules } = ruleSet({ when: { not: { installed: "a" }, program: "x", flag: "-f" }, target_matcher: "now" });
  const asked = [];
  for (const line of ["y -f now", "x now", "x -f", "x -f now --help", "x -f now"]) {
    judge(rules, { call: shellCall(line) }, { installed: () => asked.push(line) > 0 });
  }
  assert.deepEqual(asked, ["x -f now"]);
});

Deno.test("the shell and the system are those that will run the command", () => {
  const mac = { os: "macos", shell: "zsh" };
  condition({ program: "x", shell: "zsh" }, given(mac, "x", "sudo x", "eval x", "$SHELL -c x"), given(mac, "sh -c x"));
  condition({ program: "x", shell: "powershell" }, [tool("PowerShell", { command: "x" }), "pwsh -c x"], ["x"]);
  condition({ program: "x", os: "macos" }, given(mac, "sh -c x"), given(mac, "ssh host x", "docker exec web x"));
});

Deno.test("`folder` follows the agent's folder, each cd and -C, and ends with a subshell", () =>
  condition({ program: "make", folder: "web/**" }, [
    ...given({ folder: "web/src" }, "make", "cd .. && make", "cd /tmp; cd -; make"),
    ...["cd web && make", "make -C web", "pushd web; make", "{ cd web; }; make", "sh -c 'cd web; make'"],
    ...["env -C web make", "D=web; cd $D; make", 'cd a; cd "$(git rev-parse --show-toplevel)/web"; make'],
    tool("Bash", { command: "make", workdir: "web" }),
    tool("PowerShell", { command: "Set-Location web\\src; make" }),
  ], [
    ...given({ folder: "web" }, "cd .. && make", "make -C ../api"),
    ...["make", "(cd web); make", "pushd web; popd; make", "cd web | cat; make", "sh -c 'cd web'; make"],
    ...["cd website; make", "cd api/web; make", "x=$(cd web); make", "cd web & make"],
  ]));

Deno.test("`path` follows them too, and sees a folder go with what is in it", () => {
  const file = "web/src/client/a.ts";
  condition({ path: "web/src/client/**" }, [
    ...[`sed -i s/a/b/ ${file}`, "cd web && sed -i s/a/b/ src/client/a.ts", "cd web/src/client; echo > a.ts"],
    ...["rm -rf web/src/client", "rm -rf web", "rm -rf web/src/*", "mv web/src old", "git -C web rm -r src"],
    ...["cp a.ts web/src/client/", "cp -r new/client web/src", `prettier --write ${file}`, `curl -o ${file} host`],
    ...given({ folder: "web/src" }, "touch client/a", "rm -r ../src"),
    tool("Edit", { file_path: `/project/${file}` }),
    { ...tool("Write", { file_path: "client/a.ts" }), facts: { folder: "web/src" } },
  ], [
    ...[`git checkout -- ${file}`, `git restore ${file}`, `npx tsc --noEmit ${file}`, `eslint ${file}`, `cat ${file}`],
    ...["cd api && touch src/client/a.ts", "rm -rf web/src/other", "cp a.ts web/", `cp ${file} .`, "rm web"],
    ...given({ folder: "web/src/client" }, "make test", "git push origin fix/a.b", "touch ../a.ts"),
    tool("Read", { file_path: file }),
  ]);
  condition({ path: "src/generated" }, ["touch src/generated/a", "touch api/src/generated/a"], [
    "touch src/generated2",
  ]);
  condition({ path: "/src/**" }, ["touch src/a"], ["touch api/src/a"]);
  condition({ path: "project/**" }, ["touch project/a"], [tool("Edit", { file_path: "/project/a" })]);
  condition({ path: ["~/.ssh/config", "/etc/hosts"] }, ["echo >> ~/.ssh/config", "cd /etc; tee hosts"], ["tee hosts"]);
});

Deno.test("`path` sees the files that a listing, a patch, a script or braces name", () =>
  condition({ path: "src/gen/**" }, [
    ...["find src/gen -exec sed -i s/a/b/ {} +", "rg -l a src/gen | xargs sed -i s/a/b/", "rm -r src/{a,gen}"],
    ...["cd src/gen; find . -type f | xargs rm", 'cd src; rm "$(pwd)/gen/a"', "prettier --write src/gen"],
    ...["dd of=src/gen/a", "tar -xf a.tar -C src/gen", "unzip a.zip -d src/gen", "wget -O src/gen/a host"],
    "apply_patch <<'E'\n*** Begin Patch\n*** Update File: src/gen/a\n*** End Patch\nE",
    "git apply <<'E'\n--- a/src/gen/a\n+++ b/src/gen/a\nE",
    "python3 - <<'E'\np = 'src/gen/a'\ns = open(p).read()\nopen(p, 'w').write(s)\nE",
    `node -e "fs.writeFileSync('src/gen/a', '')"`,
  ], [
    ...["find src/gen -exec cat {} +", "find . -name '*.bak' | xargs rm -rf", "rg -l src/gen | xargs sed -i s/a/b/"],
    ...["find src -not -path 'src/gen/*' -delete", "cat src/gen/list | xargs rm", "rm -r 'src/{a,gen}'"],
    ...["tar -czf a.tgz src/gen/a", "hexdump src/gen/a", "pnpm lint src/gen/a", "docker cp src/gen/a web:/a"],
    `python3 -c "open('b', 'w').write(open('src/gen/a').read())"`,
  ]));

Deno.test("`path` passes over a tool or a command that only looks at the file, or only speaks of it", () => {
  const on = (name: string) => tool(name, { path: "src/gen/a.ts" });
  condition({ path: ["src/gen/**", "*.lock"] }, [
    ...["mcp__s__replace_symbol_body", "mcp__s__find_and_replace", "mcp__s__delete_tree"].map(on),
    tool("mcp__fs__move_file", { source: "src/gen/a.ts", destination: "a.ts" }),
    ...["sed -i '' s/a/b/ src/gen/a.ts", "find . -name '*.lock' -exec rm {} +", "find . -name '*.lock' -delete"],
  ], [
    ...["LSP", "mcp__s__find_symbol", "mcp__fs__directory_tree", "mcp__s__text_file_read"].map(on),
    ...["find src/gen/api -exec wc {} +", "find . -name '*.lock' -exec cat {} +", "export A=./src/gen/a.ts"],
    ...["sed -i '' 's|./src/gen/a|b|' a.ts", "gh api repos/a/b/contents/src/gen/a.ts"],
    "find . ! -name '*.lock' | xargs touch",
  ]);
});

Deno.test("`path` passes over a check, and over a file that a flag leaves out or only reads", () =>
  condition({ path: "src/gen/**" }, [
    ...["pnpm lint:fix src/gen/a", "./check.sh --write src/gen/a", "mise run test:update src/gen/a", "gzip src/gen/a"],
    ...["black --exclude a src/gen", "rsync --ignore-existing a src/gen/ --exclude b", "mend test/a src/gen/a"],
    ...["latest src/gen/a", "check a > src/gen/a", "rm test src/gen/a", "ast-grep -U -p a -r b src/gen/a"],
  ], [
    ...["pnpm test:unit src/gen/a", "mise run test ./src/gen/...", "./scripts/check.sh src/gen/a", "xmllint src/gen/a"],
    ...["ruff format --exclude src/gen .", "rsync -a src/ /tmp/a --exclude src/gen", "mend --config src/gen/a b.ts"],
    ...["eslint --fix . --ignore-pattern 'src/gen/**'", "gzip -dc src/gen/a.gz", "yq -i '.a = ./src/gen/a' b.yml"],
  ]));

Deno.test("`path` sees a folder go when a wildcard surely names it", () => {
  condition({ path: "src/generated/**" }, [
    ...["rm -r src/gen*", "rm -rf */generated", "cd src; mv g*n*d old", "git rm -r s*", "rm -rf src/gen*/*"],
  ], ["rm -rf src/*.tmp", "rm -rf src/*/__pycache__", "rm -rf */dist", "rm -rf src/generated*d", "cp -r src/gen* /a"]);
  condition({ path: ".github/**" }, ["rm -r .git*"], ["rm -r *hub"]);
});

Deno.test("rules explain takes a rule on a path for near only if the call names that place", () => {
  const set = ruleSet({ when: { path: ["src/generated/**", "*.lock"] } });
  const isNear = (line: string) => explain(set, { call: shellCall(line) }).near.length > 0;
  separates(isNear, ["touch generated/a", "cat src/generated/a", "touch a.lock.bak"], ["git status", "touch src/a"]);
});

Deno.test("`pushes_to` sees every spelling of a push, and the branch after a checkout", () =>
  condition({ pushes_to: "main" }, [
    ...given({ branch: "main" }, "git push", "git push -u origin HEAD", "git checkout -- a && git push origin"),
    ...given({ branch: "main" }, "git checkout a.ts; git push", "git switch a; git switch -; git push"),
    ...given({ branch: "main" }, "git push origin $(git branch --show-current)", "cd web && git push"),
    ...given({ branch: "fix" }, "git checkout main && git push", "git branch -M main; git push"),
    ...given({ branch: "main" }, 'B=$(git branch --show-current) && git push -u origin "$B"'),
    ...given({ branch: "fix" }, "git checkout main || git checkout master; git push"),
    ...["git push origin main", "git push origin HEAD:main", "git push -f origin +a:refs/heads/main", "git push --all"],
  ], [
    ...given({ branch: "main" }, "git push origin fix", "git push origin main:fix", "git push --tags", "git push -n"),
    ...given({ branch: "main" }, "git checkout -b fix && git push", "git -c a=b switch -c fix; git push origin HEAD"),
    ...given({ branch: "main" }, "git -C /other push", "git worktree add w -b fix && cd w && git push"),
    ...given({ branch: "fix" }, "git push", "git checkout main -- a; git push", "git push; git switch main"),
    ...given({ branch: "fix" }, "B=$(git branch --show-current); git switch main; git push origin $B"),
    ...given({ branch: "main" }, "git stash branch fix && git push", "B=$(date); git push origin $B"),
    ...["git push", "git push origin main-fix", "git pull origin main"],
  ]));

Deno.test("`background` is a & that nothing waits for, or the harness's own switch", () =>
  condition({ program: "pnpm", subcommand: ["dev", "run dev"], background: false }, [
    "pnpm dev",
    "sleep 1 & pnpm --filter web run dev",
    ...["pnpm dev & wait", "api & pnpm dev & sleep 3; curl web; wait", "pnpm dev & p=$!; wait $p"],
    tool("Bash", { command: "pnpm dev", run_in_background: false }),
  ], [
    ...["pnpm dev &", "nohup pnpm dev > log 2>&1 &", "(cd web && pnpm dev) &", "tmux new -d 'pnpm dev'"],
    ...["pnpm dev & p=$!; kill $p; wait", "pnpm dev & build & wait $!", "(pnpm dev &); wait", "a & wait; pnpm dev &"],
    ...["(pnpm dev & wait) &", "tmux new -d 'pnpm dev' & wait", "systemd-run --user pnpm dev"],
    tool("Bash", { command: "pnpm dev", run_in_background: true }),
    tool("Bash", { command: "pnpm dev", is_background: true }),
    tool("Monitor", { command: "pnpm dev" }),
  ]));

const earlierMet = (rules, event) =>
  [...earlierMarks(rules, event, {}, { wordings: builtInWordings() })].flatMap(([key, isSet]) => isSet ? [key] : []);

Deno.test("`earlier` counts the call's own commands, and those of the session that succeeded", () => {
  const when = { program: "pytest", not: { earlier: { program: "make", subcommand: "migrate" } } };
  condition(
    when,
    ["uv run pytest", "pytest; make migrate", ...given({ earlier: "make migrate --dry-run" }, "pytest")],
    [
      "make migrate && pytest",
      ...given({ earlier: ["cd api && make migrate"] }, "pytest"),
    ],
  );
  const { rules } = ruleSet({ when });
  const met = (outcome) => earlierMet(rules, { call: shellCall("make migrate"), result: { outcome, output: "" } });
  const [{ key }] = rules[0].earlier;
  assert.deepEqual(["ok", "failed", "refused"].map((outcome) => met(outcome).includes(key)), [true, false, false]);
  assert.deepEqual(judge(rules, { call: shellCall("pytest") }).fired, []);
});

Deno.test("`earlier` goes by how the command ended, and is not known where the call does not tell", () => {
  const earlier = { program: "make", subcommand: "migrate" };
  const [needs, follows] = [{ not: { earlier } }, { earlier }].map((when) => ruleSet({ when }).rules);
  for (
    const [line, outcome, output, expected] of [
      ["make migrate && pytest", "ok", "", true],
      ["make migrate 2>&1 | tail", "ok", "done", true],
      ["make migrate", "unknown", "error: nothing to do", undefined],
      ["make migrate", "unknown", "done", true],
      ["make migrate && pytest", "failed", "", undefined],
      ["make migrate; false", "failed", "", undefined],
      ["make migrate || true", "ok", "", undefined],
      ["make migrate || true", "ok", "make: *** [migrate] Error 1", false],
      ["make migrate 2>&1 | tail", "ok", "Error: connection refused", false],
      ["cd api && make migrate && echo done", "failed", "", false],
      ["make migrate || exit 1", "failed", "", false],
    ]
  ) {
    const met = earlierMet(needs, { call: shellCall(line), result: { outcome, output } });
    const fires = (rules) => judge(rules, { call: shellCall("x") }, { earlier: (key) => met.includes(key) }).action;
    const quietUnless = (truth) => expected === truth ? "warn" : "pass";
    assert.deepEqual([fires(needs), fires(follows)], [quietUnless(false), quietUnless(true)], line);
  }
});

Deno.test("a command is seen in a function's arguments, in an array, and behind a wrapper's odd options", () =>
  condition({ program: "git", subcommand: "reset", flag: "--hard" }, [
    ...['run() { "$@"; }; run ls; run git reset --hard', 'try() { shift; "$@"; }; try 3 git reset --hard'],
    ...['undo() { git reset "$1"; }; undo --hard', 'c=(git reset); c+=(--hard); "${c[@]}"'],
    ...["env - git reset --hard", "yarn workspace a exec git reset --hard"],
  ], ['say() { echo "$@"; }; say git reset --hard', 'f() { f; git "$@"; }; f commit -m "reset --hard"']));

Deno.test("a rule with `result` fires only after the call, and only advises", () => {
  const ended = (failed: boolean, output: string) => ({ command: "x", result: { failed, output } });
  const when = { program: "x", result: { failed: true, matches: "^locked" } };
  condition(when, [ended(true, "a\nlocked")], ["x", ended(false, "locked"), ended(true, "unlocked")]);
  condition({ not: { result: { failed: true } } }, [ended(false, "")], ["x", ended(true, "")]);
  assert.equal(ruleSet({ when, action: "deny" }).rules[0].action, "warn");
});

posixTest(
  "the machine's facts come from its files: branches in worktrees, through links, and never in a replay",
  async () => {
    using box = sandbox({ "web/pnpm-lock.yaml": "", "web/src/a.ts": "", main: "", "../outside": "" });
    const setUp = "git init -q -b main && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a && " +
      'git worktree add -q ../tree -b fix && git pack-refs --all && git switch -qc topic && ln -s "$PWD" ../link';
    assert.equal((await box.exec(["sh", "-c", setUp])).code, 0);
    const fires = (when: object, caller = {}) => ([cwd, command]) => {
      const rules = ruleSet({ when: { program: "x", ...when } }).rules.map((rule) => ({ ...rule, base: box.project }));
      const event = { call: toolCall("Bash", { command }), cwd: box.path(cwd) };
      return judge(rules, event, factsOf(caller, { root: box.project })).fired.length > 0;
    };
    separates(fires({ branch: "fix" }), [["../tree", "x"], ["web", "cd ../../tree; git -C ../link switch a; x"]], [
      [".", "x"],
      ["../tree", "git checkout --detach; x"],
    ]);
    separates(fires({ branch: "main" }), [["web", "git -C .. checkout main; x"]], [[".", "git checkout web; x"]]);
    separates(fires({ not: { branch: "main" } }), [[".", "x"]], [["../home", "x"], [".", "git clone a b; cd b; x"]]);
    const edits = (path: string) =>
      judge(ruleSet({ when: { branch: "fix" } }).rules, {
        call: toolCall("Write", { file_path: path }),
        cwd: box.project,
      }, factsOf({}, { root: box.project })).fired.length > 0;
    separates(edits, [box.path("../tree/new/a.ts")], ["a.ts"]);
    separates(fires({ folder: "web" }), [["../link/web", "x"]], [["../link", "x"]]);
    separates(fires({ exists: "pnpm-lock.yaml" }), [["web/src", "x"], [".", "cd web; x"]], [[".", "x"]]);
    separates(fires({ not: { exists: "outside" } }), [["web", "x"]], []);
    separates(fires({ installed: "git", not: { installed: "no-such-program" } }), [[".", "x"]], [[".", "ssh host x"]]);
    const anyFact = { any: [{ branch: "*" }, { exists: "main" }, { installed: "git" }, { not: { os: "windows" } }] };
    separates(fires(anyFact, { stated: {} }), [], [[".", "x"]]);
  },
);

Deno.test("rules explain shows the facts that it used, and rules test warns of a doubtful value", async () => {
  const rules = [
    { id: "main", message: "m", when: { pushes_to: "main", not: { harness: "claude" } } },
    { id: "dot", message: "m", when: { program: "npm", operand: "prod*" } },
  ];
  using box = sandbox({ "traps.json": { rules } });
  const { stdout } = await box.run(["rules", "explain", "--branch", "main", "git push"]);
  assert.match(stdout, /Facts used[^]*harness +not known[^]*main +it needs no harness claude, and that is not known/);
  const tested = await box.run(["rules", "test"]);
  assert.match(tested.stdout, /WARNING dot: .*"prod\*"/);
  assert.equal(tested.code, 0);
});
