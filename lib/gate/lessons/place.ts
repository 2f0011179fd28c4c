// What decides whether a word is right, beside the program's name: the code that a command runs, and its package.
// On the hook's path: no `node:` imports here.
import type { Command } from "../../shell/command.ts";
import { listed } from "../../shell/program.ts";
import { type Blame, verbsOf } from "./blame.ts";

/** A runner looks here for the programs that a package's dependencies bring. */
export const PACKAGE_PROGRAMS = ["node_modules/.bin/*", ".venv/bin/*"];

const SCRIPT_FILE = /\.(?:py|[cm]?[jt]s|rb|pl|php|sh|go|dll|jar)$/;
/** These hand the flags of a script to whatever the package has put behind its name. */
const SCRIPT_RUNNERS = "npm pnpm yarn bun";
/** Their `run` builds the project's own program and starts it. */
const SOURCE_RUNNERS = "cargo go dotnet swift deno bun";
const SELECTORS = "-p --package -F --filter -w --workspace --manifest-path -f --file --project --bin --example " +
  "--context -r --recursive --workspaces --if-present";

/** Whether a path leads to the same file from any folder. */
export const isFullPath = (path: string) => /^(?:[/~]|\w:)/.test(path);

/** The operands up to the one that names the code to run, such as `seed.py` or `run ./cmd/seed`. */
export function wordsToCode(command: Command): string[] {
  const { program, description: { effect, operands, edits, shell } } = command;
  const [first = "", second = ""] = verbsOf(command);
  if (first === "run" && listed(SOURCE_RUNNERS, program)) {
    return SCRIPT_FILE.test(second) || /^\.|\//.test(second) ? [first, second] : [];
  }
  if (first && (edits === "code" || shell === "itself")) return [first];
  // To a checker or a test runner, a file is only input, and its flags are the same for any other.
  const mayRunIt = !effect && (!operands || listed("bun deno tsx ts-node java", program));
  return mayRunIt && SCRIPT_FILE.test(first) ? [first] : [];
}

/** The path of the code that refused the word, where the call gives one. */
function codeOf(command: Command, { program, subcommand }: Blame): string | undefined {
  const code = wordsToCode(command).at(-1);
  if (code !== undefined && subcommand.includes(code)) return code;
  return program.includes("/") || SCRIPT_FILE.test(program) ? program : undefined;
}

export function selectsPackages({ flags }: Command): boolean {
  return flags.some(({ name }) => listed(SELECTORS, name));
}

/** The flags that choose a package, a program of it, or all packages, each with its value if it has one. */
export function selectorsOf(command: Command, blame: Blame): string[] {
  const { kind, word, carrier } = blame;
  if (kind === "program" || (kind !== "script" && codeOf(command, blame))) return [];
  const verbs = verbsOf(command, word);
  return command.flags.filter(({ name }) => listed(SELECTORS, name) && name !== word && name !== carrier).flatMap(
    ({ name, value, valueIsCertain }) =>
      value && (valueIsCertain || !verbs.includes(value.value)) ? [name, value.value] : [name],
  );
}

/** Adds where the word could come to be defined, and the package for which the error holds. */
export function placed(blame: Blame, declared: Blame["definedIn"], command: Command, folder: string): Blame {
  const { kind, via } = blame;
  const { program } = command;
  const code = codeOf(command, blame);
  const inPackage = (definedIn: readonly string[]): Blame => ({
    ...blame,
    definedIn,
    package: { folder, selectors: selectorsOf(command, blame) },
  });
  if (declared) return inPackage(declared);
  if (kind === "program" && via.length > 0) return inPackage(via.at(-1) === "-m" ? [] : PACKAGE_PROGRAMS);
  if (kind === "program") return blame.word.includes("/") ? inPackage([blame.word]) : blame;
  if (code) return isFullPath(code) ? { ...blame, definedIn: [code] } : inPackage([code]);
  const handsOn = listed(SCRIPT_RUNNERS, program) ||
    (listed(SOURCE_RUNNERS, program) && listed("run task", verbsOf(command)[0] ?? ""));
  return handsOn ? inPackage([]) : blame;
}
