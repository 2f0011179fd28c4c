// Languages, with their package managers, task runners and checkers.
import { each, type Program, type Programs } from "../program.ts";
import { prefix } from "./wrappers.ts";

const INTERPRETER: Program = { operands: "used", edits: "code", runs: [{ from: "code" }] };
const PYTHON: Program = {
  ...INTERPRETER,
  value_flags: "-c -m -W -X",
  versioned: true,
  same: "-V=--version",
  with_flags: { "-m": { edits: undefined, runs: [{ from: "operands", flags: "-m" }] } },
};
/** With `-p` or `-n`, its code is a substitution or a filter, as that of `sed` is. */
const LINE_EDITOR: Program = {
  ...INTERPRETER,
  with_flags: { "-p -n": { flag_roles: { "-e": "mention" }, runs: [] }, "-i": { operands: "changed" } },
};
/** The words after `--` are arguments for the project's own program, and no command. */
const RUNS_THE_PROJECT: Programs = { run: { runs: [] } };
const EXEC: Program = { runs: [{ from: "operands" }] };
const NPX: Program = {
  same: "-v=--version",
  value_flags: "-p --package -c --call -w --workspace --prefix --registry",
  runs: [{ from: "operands" }, { from: "flag", flags: "-c --call" }],
};

const QUERIES = each("view info ls list outdated why", { effect: "inspects" });

/** `pnpm prisma` runs the package's own program, while these words are the package manager's. */
const PACKAGE_MANAGER: Program = {
  same: "-v=--version",
  runs: [{
    from: "operands",
    except: "add audit build ci config create dev i info init install link list ls outdated pack publish remove rm " +
      "run start store test uninstall up update upgrade version view why workspace workspaces " +
      // These are nearly always the project's scripts, which only check the files that they are given.
      "check lint typecheck type-check",
  }],
  subcommands: { ...RUNS_THE_PROJECT, ...QUERIES, ...each("exec dlx x", EXEC) },
};

/** Describes a linter: it changes the files that it is given only with one of these flags. */
const checker = (flags: string): Program => ({
  operands: "used",
  with_flags: { [flags]: { operands: "destination" } },
});
/** Describes a formatter: it rewrites the files that it is given, except with one of these flags. */
const formatter = (flags: string): Program => ({
  operands: "destination",
  with_flags: { [flags]: { operands: "used" } },
});

export const TOOLCHAINS: Programs = {
  ...each("node php", { ...INTERPRETER, same: "-v=--version" }),
  ...each("python py", PYTHON),
  perl: { ...LINE_EDITOR, value_flags: "-e -E -I -M -m -F", same: "-e=-E" },
  ruby: { ...LINE_EDITOR, value_flags: "-e -E -I -r -C -F", same: "-v=--version" },

  ...each("npx pnpx bunx", NPX),
  bun: { ...PACKAGE_MANAGER, folder_flags: "--cwd", operands: "used", with_flags: { "-e --eval": INTERPRETER } },
  deno: {
    same: "-A=--allow-all -R=--allow-read -W=--allow-write -N=--allow-net -E=--allow-env -S=--allow-sys",
    operands: "used",
    subcommands: { ...RUNS_THE_PROJECT, eval: INTERPRETER, fmt: formatter("--check"), lint: checker("--fix") },
  },
  npm: {
    value_flags: "-w --workspace --registry --userconfig --loglevel --cache --tag --access --otp --omit --include " +
      "--package",
    text_flags: "-m",
    folder_flags: "--prefix -C",
    same: "-g=--global -D=--save-dev -w=--workspace -h=--help -v=--version " +
      "install=i=add uninstall=remove=rm run=run-script",
    operands: "used",
    subcommands: {
      ...RUNS_THE_PROJECT,
      ...QUERIES,
      ...each("exec x", { runs: [{ from: "operands", separator: true }, { from: "flag", flags: "--call" }] }),
    },
  },
  pnpm: {
    ...PACKAGE_MANAGER,
    leading_flags: "-C --dir -F --filter",
    value_flags: "--filter",
    folder_flags: "-C --dir",
    same: "-g=--global -v=--version -F=--filter install=i test=t",
    operands: "used",
  },
  yarn: {
    ...PACKAGE_MANAGER,
    leading_flags: "--cwd",
    folder_flags: "--cwd",
    operands: "used",
    subcommands: {
      ...PACKAGE_MANAGER.subcommands,
      ...each("workspace workspaces", { runs: [{ from: "marker", flags: "exec" }] }),
      npm: { runs: [] },
    },
  },

  ...each("pipenv pipx pdm hatch rye", { subcommands: { run: prefix("--spec --python -p") } }),
  ...each("conda mamba micromamba", { value_flags: "-n --name -p --prefix", subcommands: { run: EXEC } }),
  coverage: { subcommands: { run: prefix("--source --rcfile --omit --include --data-file") } },
  pip: { versioned: true, same: "-V=--version" },
  "py.test": { is: "pytest" },
  pytest: { same: "-h=--help --co=--collect-only", operands: "used" },
  pixi: { subcommands: each("run exec", prefix("-e --environment --manifest-path -s --spec")) },
  poetry: { folder_flags: "-C --directory", subcommands: { run: EXEC } },
  uv: {
    value_flags: "--with --with-requirements --with-editable --from --python -p --project --package --extra --group " +
      "--only-group --no-group --env-file --index --index-url",
    folder_flags: "--directory",
    subcommands: { run: EXEC, tool: { subcommands: { run: EXEC } } },
  },
  uvx: prefix("--with --from --python -p --index --index-url"),

  ...each("bundle cabal stack composer", { subcommands: { exec: EXEC } }),
  cargo: { same: "-V=--version", operands: "used", subcommands: RUNS_THE_PROJECT },
  dotnet: { subcommands: each("build test run", { operands: "used", runs: [] }) },
  go: {
    one_dash: true,
    folder_flags: "-C",
    operands: "used",
    subcommands: { ...RUNS_THE_PROJECT, fmt: { operands: "changed" } },
  },
  ...each("java xcodebuild", { one_dash: true, operands: "used" }),

  ...each("make gmake ninja", { tasks: true, folder_flags: "-C --directory" }),
  ...each("mvn mvnw gradle gradlew rake ant sbt", { tasks: true }),

  ...each(
    "tsc vue-tsc tsgo tsx ts-node jest vitest mocha playwright mypy py_compile compileall pyright pylint flake8 rspec phpstan " +
      "javac rustc gcc g++ clang cc staticcheck yamllint hadolint actionlint cloc tokei open code bats vale js-yaml " +
      "madge depcruise ctags xdg-open",
    { operands: "used" },
  ),
  ...each("eslint oxlint stylelint markdownlint markdownlint-cli2 golangci-lint", checker("--fix")),
  "ast-grep": checker("-U --update-all -i --interactive"),
  ...each("prettier gofmt goimports shfmt", checker("--write -w")),
  ...each("black isort rustfmt", formatter("--check --check-only --diff")),
  biome: checker("--write --fix --apply"),
  "clang-format": checker("-i"),
  rubocop: checker("-a -A --autocorrect --autocorrect-all"),
  ruff: { subcommands: { check: checker("--fix"), format: formatter("--check --diff") } },
};
