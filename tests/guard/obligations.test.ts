import assert from "node:assert/strict";
import * as fc from "fast-check";
import { filesDue, NO_WORK, withDeeds } from "../../lib/guard/work/work.ts";
import { SEEDED } from "../support/property.ts";
import { condition, tool } from "./support.ts";

const edit = (path = "src/a.ts", text = "b") => ({ edit: path, old: "a", new: text });
const red = (command: string, output = "") => ({ command, result: { failed: true, output } });
const says = (command: string, output: string) => ({ command, result: { output } });
const commit = (...after: unknown[]) => ({ command: "git commit -m x", after });
const end = (...after: unknown[]) => ({ turn_end: true, after });
const atCommit = (unchecked: object) => ({ program: "git", subcommand: "commit", unchecked });
const LINT = { files: "src/**", by: { script: "lint" } };

Deno.test("a check counts only if it passed and nothing relevant has changed since", () =>
  condition(atCommit(LINT), [
    commit(edit()),
    commit("pnpm lint", edit()),
    commit(edit(), "pnpm lint", "echo x >> src/b.ts"),
    commit(edit(), "pnpm lint && sed -i s/a/b/ src/a.ts"),
    commit(edit(), red("pnpm lint")),
    commit(edit(), "pnpm lint", red("pnpm lint")),
    commit(edit(), "pnpm lint &"),
    commit(edit(), { command: "pnpm lint", facts: { background: true } }),
    commit(edit(), "pnpm lint --help"),
    commit(edit(), "make -n lint"),
    commit(edit(), "test -f done || pnpm lint"),
    commit(edit(), "if test -f todo; then pnpm lint; fi"),
    commit("rm src/a.ts"),
    commit({ write: "src/new.ts", content: "x" }, "pnpm test"),
  ], [
    commit(),
    commit(edit("README.md"), { read: "src/a.ts" }, "cat src/a.ts", edit("/tmp/src/a.ts")),
    commit({ ...edit(), result: { failed: true } }),
    commit(edit(), "npm run lint", edit("README.md"), "git add -A"),
    commit(edit(), red("pnpm lint"), edit(), "pnpm lint"),
    commit("sed -i s/a/b/ src/a.ts && pnpm lint"),
    { command: "git status", after: [edit()] },
  ]));

Deno.test("a check whose status is hidden counts only if its end is in view and shows no trouble", () => {
  const after = ([command, output]: string[]) => commit(edit(), says(command, output));
  condition(
    atCommit(LINT),
    [
      ["pnpm lint | tail -5", "✖ 2 problems (2 errors, 0 warnings)"],
      ["pnpm lint | tail -5", "3 files inspected, 1 offense detected"],
      ["pnpm lint | tail -5", "style gate FAILED"],
      ["pnpm lint | head -2", "a\nb"],
      ["pnpm lint | wc -l", "0"],
      ["pnpm lint 2>&1 | tail", "Killed"],
      ["pnpm lint >/dev/null 2>&1; echo done", "done"],
      ["pnpm lint > log; echo done", "done"],
      ['pnpm lint > log; echo "exit=$?"', "exit=2"],
      ["pnpm lint; echo $?", "1"],
      ["pnpm lint || true", "src/a.ts"],
      ['out=$(pnpm lint); echo "$out"', "1 error"],
      ['out=$(pnpm lint); echo "$out" | wc -l', "0"],
      ['out=$(pnpm lint); echo "$other"', "ok"],
    ].map(after),
    [
      ["pnpm lint 2>&1 | tail -5", "Checked 14 files. 0 errors, 0 failed"],
      ["pnpm lint | tail", "fetched github.com/pkg/errors and fail-fast.ts"],
      ["pnpm lint | tail", "2 offenses detected, 2 offenses corrected"],
      ["pnpm lint | head -20", "ok"],
      ["pnpm lint >/dev/null; echo $?", "0"],
      ["pnpm lint > log", ""],
      ['out=$(pnpm lint 2>&1); echo "$out" | tail -5', "ok"],
      ['echo "lint: $(pnpm lint 2>&1 | tail -3)"', "lint: ok"],
    ].map(after),
  );
});

Deno.test("a check in the same call counts only if the call stops when it fails", () => {
  const edited = (command: string) => ({ command, after: [edit()] });
  const passes = ["pnpm lint && git commit", "set -e; pnpm lint; git commit", "pnpm lint || exit 1; git commit"];
  condition(atCommit(LINT), [
    ...["pnpm lint; git commit", "pnpm lint | tail && git commit", "! pnpm lint && git commit"].map(edited),
    ...["pnpm lint || git commit", "git commit && pnpm lint", "echo pipefail; pnpm lint | cat && git commit"].map(
      edited,
    ),
    ...["if pnpm lint; then echo ok; fi; git commit", "if pnpm lint; then echo ok; else git commit; fi"].map(edited),
    ...["pnpm lint; test -f a || exit 1; git commit", "pnpm lint && exit; git commit"].map(edited),
    edited("test -f done || pnpm lint && git commit"),
    "echo x > src/a.ts && git commit",
    "pnpm lint && rm src/a.ts && git commit",
  ], [
    ...[...passes, "set -o pipefail; pnpm lint | tail && git commit"].map(edited),
    edited("if pnpm lint && pnpm test; then git add .; timeout 9 git commit; fi"),
    edited("if ! pnpm lint; then exit 1; fi; git commit"),
    { command: "pnpm lint; git commit", after: [edit(), "pnpm lint"] },
    "echo x > src/a.ts && pnpm lint && git commit",
  ]);
});

Deno.test("a check's status counts wherever the call keeps it, and not where it loses it", () => {
  const edited = (lines: string[]) => lines.map((line) => ({ command: `${line} git commit`, after: [edit()] }));
  condition(
    atCommit(LINT),
    edited([
      ...["echo $(pnpm lint) &&", "export A=$(pnpm lint) &&", "cat <(pnpm lint) &&", "pnpm lint & wait &&"],
      ...["(pnpm lint || exit 1);", "(set -e); pnpm lint;", "(set -e; pnpm lint; echo ok) &&", "pnpm lint || return;"],
      ...["pnpm lint; echo; [ $? -eq 0 ] &&", "pnpm lint; [ $? -ne 0 ] &&", "pnpm lint | tail; [ $? -eq 0 ] &&"],
      ...["pnpm lint; rc=$?; rc=0; [ $rc = 0 ] &&", "rc=0; pnpm lint; make || rc=$?; [ $rc = 0 ] &&"],
      ...["set -e; pnpm lint && echo ok;", "if pnpm lint; then :; fi; test -f a || exit 1;"],
      "set -e; trap 'exit 1' INT; pnpm lint || true;",
    ]),
    edited([
      ...["pnpm lint; [ $? -eq 0 ] &&", "pnpm lint; if [[ $? != 0 ]]; then exit 1; fi;", "out=$(pnpm lint) &&"],
      ...['pnpm lint; rc=$?; echo; test "$rc" = 0 &&', "pnpm lint; a=$?; make; (( a == 0 && $? == 0 )) &&"],
      ...["pnpm lint | tail; [ ${PIPESTATUS[0]} -eq 0 ] &&", "pnpm lint & job=$!; make; wait $job &&"],
      ...[
        "die() { exit 1; }; pnpm lint || die;",
        "bash -ec 'pnpm lint; make' &&",
        "(set -e; pnpm lint; make); [ $? = 0 ] &&",
      ],
      ...["for p in a b; do pnpm -F $p lint || exit; done;", "pnpm lint && { make; make; } &&"],
      "set -e; pnpm lint > log || { tail log; false; };",
    ]),
  );
  condition(atCommit(LINT), [commit(edit(), "out=$(pnpm lint); echo done")], [
    ...["out=$(pnpm lint)", "pnpm lint >/dev/null || exit 1; ls"].map((line) => commit(edit(), line)),
  ]);
});

Deno.test("in PowerShell too, a check in the same call counts only before &&", () => {
  const edited = (line: string) => ({ ...tool("PowerShell", { command: `${line} git commit` }), after: [edit()] });
  condition(
    atCommit(LINT),
    ["pnpm lint;", "pnpm lint | Out-Host &&", "echo (pnpm lint) &&"].map(edited),
    ["pnpm lint &&", "pnpm lint && git add . | Out-Null &&"].map(edited),
  );
});

Deno.test("a formatter in the same call makes a check stale, unless it is one of the rule's checks", () => {
  const checked = (line: string) => ({ command: `${line} git commit`, after: [edit(), "pnpm lint", "pnpm format"] });
  condition(
    atCommit(LINT),
    [
      ...["prettier --write src/a.ts &&", "npx prettier --write .;", "eslint --fix 'src/**/*.ts' &&", "black src &&"],
      ...["pnpm lint && pnpm format &&", "cargo fmt &&", "git diff --name-only | xargs gofmt -w &&"],
      ...["pnpm lint:fix &&", "golangci-lint fmt &&"],
    ].map(checked),
    [
      ...[
        "prettier --write docs &&",
        "prettier --check src/a.ts &&",
        "cargo fmt -- --check &&",
        "clang-format src/a.ts &&",
      ],
      ...["pnpm format && pnpm lint &&", "pnpm lint --fix;", "(cd web && pnpm format) &&"],
      ...["pnpm check:format &&", "make check-fmt &&", "pytest -k fix &&", "jest date-format &&", "ls | fmt &&"],
      ...["git checkout -b my-fix &&", "pnpm build &&", "./upload src/a.ts &&"],
    ].map(checked),
  );
  const both = { by_all: [{ script: "lint" }, { script: "format" }] };
  condition(
    atCommit(both),
    [checked("prettier -w . &&")],
    ["pnpm format;", "pnpm lint && pnpm format &&"].map(checked),
  );
});

Deno.test("several checks may all be due, or one of several", () => {
  const [lint, test] = [{ script: "lint" }, { script: "test" }];
  condition(atCommit({ by_all: [lint, test] }), [
    commit(edit(), "make lint"),
    commit(edit(), "make lint", edit(), "make test"),
  ], [commit(edit(), "make lint", "make test"), commit(edit(), "make lint test")]);
  condition(atCommit({ by: [lint, test] }), [commit(edit(), "make build")], [commit(edit(), "make test")]);
});

Deno.test("with `per`, a check counts for the package or the file that it was run on", () => {
  const changed = (...steps: unknown[]) => commit(edit("libs/web/a.ts"), ...steps);
  condition(atCommit({ by: [{ script: "test" }, { program: "pytest" }], per: "libs/*" }), [
    ...["cd libs/api && make test", "pnpm -F api test", "pytest libs/api/tests", "./gradlew :libs:api:test"]
      .map((line) => changed(line)),
    changed(edit("libs/api/a.ts"), "make -C libs/web test"),
    changed("make test", red("make -C libs/web test")),
  ], [
    ...["make -C libs/web test", "cd libs/web/src && pytest", "pnpm --filter @shop/web... test", "pnpm -r test"]
      .map((line) => changed(line)),
    ...["pytest -c ci/a.ini libs/web/t.py::x", "pytest libs/", "npm -w libs/web test"].map((line) => changed(line)),
    changed("make -C libs/web test", red("make -C libs/api test")),
  ]);
  condition(atCommit({ by: { program: "eslint" }, per: "file" }), [changed("eslint libs/web/b.ts")], [
    ...["eslint --fix libs/web/a.ts", "eslint .", "eslint libs/web/*.ts", "eslint $(git diff --name-only)"]
      .map((line) => changed(line)),
  ]);
});

Deno.test("any call may be the check", () => {
  const lint = tool("mcp__ide__lint", {});
  condition(atCommit({ by: { server: "ide", tool: "lint" } }), [commit(lint, edit())], [commit(edit(), lint)]);
});

Deno.test("a skill counts however it is loaded", () => {
  const tested = (step: unknown) => ({ command: "make test", after: [step] });
  condition(
    { script: "test", not: { earlier: { skill: "run-tests" } } },
    [tool("Skill", { skill: "deploy" }), "ls .agents/skills/run-tests/SKILL.md"].map(tested),
    [tool("Skill", { skill: "team:run-tests" }), "cat .agents/skills/run-tests/SKILL.md"].map(tested),
  );
  condition(
    { skill: "deploy" },
    [tool("Skill", { skill: "deploy" }), tool("Read", { file_path: "skills/deploy/SKILL.md" })],
    [tool("Skill", { skill: "run-tests" })],
  );
});

Deno.test("only a rule with turn_end is tried at the end of a turn", () => {
  const note = edit(".changeset/a.md");
  const needsNote = { changed: "src/**", not: { changed: ".changeset/*.md" } };
  condition({ turn_end: true, ...needsNote }, [end(edit())], [end(), end(note, edit()), commit(edit())]);
  condition(needsNote, [commit(edit())], [end(edit())]);
  condition({ not: { program: "pnpm" } }, ["ls"], [end(edit())]);
  const either = { any: [{ turn_end: true }, { subcommand: "commit" }], unchecked: LINT };
  condition(either, [end(edit()), commit(edit())], [end(edit(), "pnpm lint"), { command: "ls", after: [edit()] }]);
});

Deno.test("a check is never refused for not having run", () =>
  condition({ program: "pnpm", unchecked: LINT }, [{ command: "pnpm build", after: [edit()] }], [
    { command: "pnpm lint", after: [edit()] },
  ]));

Deno.test("a file is due exactly when it is neither as it was found nor as the last passing run saw it", () => {
  const step = fc.constantFrom("a", "b", "c", "passed", "failed", "unseen");
  fc.assert(
    fc.property(fc.array(step, { maxLength: 8 }), (steps) => {
      let [work, now, seen] = [NO_WORK, "a", undefined];
      for (const step of steps) {
        const isEdit = step.length === 1;
        const deed = isEdit ? { path: "/f", meets: ["files"], before: now, after: step } : { key: "by", ending: step };
        work = withDeeds(work, [deed]);
        if (isEdit) now = step;
        else if (step !== "unseen") seen = step === "passed" ? now : undefined;
      }
      assert.equal(filesDue(work, "files", "by").length > 0, now !== "a" && now !== seen);
    }),
    SEEDED,
  );
});

Deno.test("a check has not seen what another agent changed while it ran", () => {
  const change = (after: string) => ({ path: "/f", meets: ["files"], before: "a", after });
  const atStart = withDeeds(NO_WORK, [change("b")]);
  const pass = { key: "by", ending: "passed" };
  const dueAfter = (work) => filesDue(withDeeds(work, [change("c"), pass], atStart.steps), "files", "by").length;
  assert.deepEqual([dueAfter(atStart), dueAfter(withDeeds(atStart, [change("c")]))], [0, 1]);
});

Deno.test("a package is chosen by its manifest's name, in any of a filter's spellings", () => {
  const files = { "libs/@shop/web/package.json": '{\n  "name": "storefront"\n}' };
  const filtered = (selector: string) => ({
    ...commit(edit("libs/@shop/web/a.ts"), `pnpm --filter '${selector}' test`),
    facts: { files },
  });
  condition(
    atCommit({ by: { script: "test" }, per: "libs/*" }),
    ["api", "!storefront", "{libs/api}", "./libs/api...", "api[main]"].map(filtered),
    ["storefront", "@shop/web", "...^storefront", "!api", "./libs/@shop/web...", "...[HEAD]"].map(filtered),
  );
});

Deno.test("a check of each file is not due for one that is gone", () =>
  condition(atCommit({ files: "*.go", by: { program: "gofmt" }, per: "file" }), [
    commit("mv a.go b.go"),
    commit("rm a.go", { write: "a.go", content: "x" }),
  ], [
    commit("rm a.go"),
    commit("mv a.go b.go", "gofmt -w b.go"),
    { command: "git rm a.go && git commit -m x", after: [edit("a.go")] },
  ]));
