// A call as lessons see it: without login names, so that a lesson holds none and still knows the same call again. It is
// parsed only if asked, since most calls concern no lesson.
// On the hook's path: no `node:` imports here.
import { commandLine, type ToolCall } from "../../event/call.ts";
import { commandsOf } from "../../event/commands.ts";
import type { ToolEvent } from "../../event/event.ts";
import { folderAskedFor } from "../../event/shell-tools.ts";
import type { Command } from "../../shell/command.ts";
import { effectOf } from "../../shell/effects.ts";
import { enter, TOP } from "../../shell/folder.ts";
import { listed, type Programs } from "../../shell/program.ts";
import { withoutLogins } from "../../sys/secrets/logins.ts";
import { withVariablesSealed } from "./as-typed.ts";
import { type Blame, callRepeats, commandRepeats, isAboutShell, sameWords, withoutDashes } from "./blame.ts";
import { INSTALLS, mayConcern, mayInstall } from "./glance.ts";
import { selectorsOf } from "./place.ts";

/** No error teaches anything about a call longer than this. */
const MAX_CHARACTERS = 20_000;
const CHANGES_PATH = "source . eval alias nvm fnm conda mamba micromamba pyenv rbenv asdf sdk module";
const LOOKS_UP = "command which type hash whereis get-command where test [";
const ASKS_HELP = "--help -help help";
const SHOWS_TEXT = "cat head tail sed awk grep rg bat curl ssh";
const HIDES_ERRORS = /[2&]>\s*(?:\/dev\/null|\$null)|\/dev\/null 2>&1/;

export class ReadCall {
  #call: ToolCall | undefined;
  #commands: Command[] | undefined;
  #asTyped: ReadCall | undefined;

  /** `root` is the project's. */
  constructor(private event: ToolEvent, private root: string, private programs?: Programs) {}

  get call(): ToolCall {
    if (this.#call) return this.#call;
    const { call } = this.event;
    const line = commandLine(call);
    return this.#call = line ? { ...call, input: { ...call.input, command: withoutLogins(line) } } : call;
  }

  get line(): string {
    return commandLine(this.call) ?? "";
  }

  /** The same call, with no variable expanded. */
  get asTyped(): ReadCall {
    if (this.#asTyped) return this.#asTyped;
    const call = withVariablesSealed(this.call);
    return this.#asTyped = call === this.call ? this : new ReadCall({ ...this.event, call }, this.root, this.programs);
  }

  get commands(): Command[] {
    try {
      return this.#commands ??= this.line.length > MAX_CHARACTERS ? [] : commandsOf(this.call, this.programs);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return this.#commands = [];
    }
  }

  get reportsSuccess(): boolean {
    return this.event.result?.outcome === "ok";
  }

  /** The commands that use the blamed word in the same way again. */
  repeating(blame: Blame): Command[] {
    if (!isAboutShell(blame) || !mayConcern(this.call, this.line, blame)) return [];
    const isInPackage = (command: Command) =>
      !blame.package ||
      (blame.package.folder === this.folderOf(command) &&
        sameWords(selectorsOf(command, blame), blame.package.selectors));
    return this.commands.filter((command) => commandRepeats(blame, command) && isInPackage(command));
  }

  repeats(blame: Blame): boolean {
    return isAboutShell(blame) ? this.repeating(blame).length > 0 : callRepeats(blame, this.call);
  }

  /** Whether the call makes the blamed mistake again, and is not prepared for it. */
  willFail(blame: Blame): boolean {
    if (!isAboutShell(blame)) return this.repeats(blame);
    return this.repeating(blame).some((command) =>
      this.isTypical(command) && !this.expectsFailureOf(command, blame.word) && !this.#provides(blame, command) &&
      // Asking a program for its help may work, whatever else the command has.
      (blame.kind === "program" || !command.args.some(({ value }) => value !== blame.word && listed(ASKS_HELP, value)))
    );
  }

  /** Where the command runs, from the project's root, so that it is the same in every worktree. */
  folderOf(command: Command): string {
    const start = withoutLogins(enter(this.event.cwd ?? this.root, folderAskedFor(this.call)));
    const root = withoutLogins(enter(this.root, "."));
    const folder = withoutLogins(enter(start, command.folder.replace(TOP, root)));
    if (folder === root) return ".";
    // Elsewhere, as in the transcript of another worktree, the folder's name is all that can be compared.
    return folder.startsWith(`${root}/`) ? folder.slice(root.length + 1) : folder.replace(/.*\//, "");
  }

  /** False where the call itself changes what the command would find, so that it says nothing about other calls. */
  isTypical(command: Command): boolean {
    const changesPath = ({ program, wraps }: Command) => !wraps && listed(CHANGES_PATH, program);
    // A word that was meant as prose is run when it stands in backticks.
    const isAccident = this.line.includes(`\`${command.name.typed}`);
    const picksToolchain = command.program === "cargo" && command.args[0]?.value.startsWith("+");
    return !picksToolchain && !command.env.has("PATH") && !/(?<![\w$])PATH=/.test(this.line) && !isAccident &&
      !this.#before(command).some(changesPath);
  }

  /**
   * Whether the call is prepared for the command to fail: it looks first, hides the error, or has a fallback. Its result
   * could then never show that a lesson is wrong.
   */
  expectsFailureOf(command: Command, word: string): boolean {
    const looksFirst = this.#before(command).some(({ program, operands }) =>
      listed(LOOKS_UP, program.toLowerCase()) && operands.some(({ value }) => `/${value}`.endsWith(`/${word}`))
    );
    const joiners = this.commands.slice(this.commands.indexOf(command) + 1).map(({ joiner }) => joiner);
    const hasFallback = joiners.find((joiner) => joiner !== "" && joiner !== "|") === "||";
    // The shell's reader drops redirections that write no file, so these are looked for in the text.
    const hidesError = this.line.split(/[;\n|(]|&&/).some((stage) =>
      HIDES_ERRORS.test(stage) && stage.includes(word) && stage.split(/\s+/).includes(command.name.typed)
    );
    const filtersError = this.line.includes("2>&1") && command.pipedTo.some(({ description }) => description.searches);
    return looksFirst || hasFallback || hidesError || filtersError;
  }

  /** Whether the call installs what may bring the blamed word. */
  installs(blame: Blame): boolean {
    return mayInstall(this.line) && this.commands.some((command) => installsFor(blame, command));
  }

  /** Whether the call's status says that the command worked, while another shows text that may quote an error. */
  workedBesideShownText(command: Command): boolean {
    const later = this.commands.slice(this.commands.indexOf(command) + 1);
    const givesStatus = later.every(({ joiner }) => joiner === "&&") && !command.background && !command.fallback;
    const showsText = ({ program, joiner, args }: Command) =>
      joiner !== "|" && (listed(SHOWS_TEXT, program) || args.some(({ value }) => /^(?:logs|--log)\b/.test(value)));
    return this.reportsSuccess && givesStatus && !/\$\(|\b(?:if|for|while|until)\b/.test(this.line) &&
      this.commands.some((other) => other !== command && other.writes.length === 0 && showsText(other));
  }

  /** Whether the command ran, whatever became of the others. */
  surelyRan(command: Command): boolean {
    // A `cd` all but never fails.
    const isConditional = [...this.#before(command), command].some(({ joiner }, at, all) =>
      joiner === "||" || (joiner === "&&" && !all[at - 1]?.description.moves)
    );
    return !isConditional && !/\b(?:if|case|while|for|set -\w*e)\b/.test(this.line);
  }

  /** Whether the call may bring the blamed word into being before the command uses it. */
  #provides(blame: Blame, command: Command): boolean {
    const { kind, word, via, definedIn } = blame;
    const writesWord = ({ args, stdin = "" }: Command) => `${args.map(({ value }) => value)}${stdin}`.includes(word);
    // Whatever the word was to be, any build may make a program that is run by its path.
    const isBuilt = kind === "program" ? word.includes("/") : blame.program.includes("/") && kind !== "script";
    const mayDefine = (other: Command) =>
      (other.writes.length > 0 || effectOf(other) === "acts") && (isBuilt || isInstall(other) || writesWord(other));
    const earlier = this.#before(command).filter(({ wraps, description }) => !wraps && !description.moves);
    return this.line.includes(`${word}()`) || (kind === "program" && via.length > 0 && command.env.has("PYTHONPATH")) ||
      earlier.some((other) => installsFor(blame, other) || (definedIn !== undefined && mayDefine(other)));
  }

  #before(command: Command): Command[] {
    return this.commands.slice(0, this.commands.indexOf(command));
  }
}

function isInstall({ program, operands }: Command): boolean {
  if (operands.length === 0) return listed("yarn bundle", program);
  return program !== "git" && operands.slice(0, 2).some(({ value }) => listed(INSTALLS, value));
}

/** Whether the command installs the word, another version or a plugin of its program, or packages for its runner. */
function installsFor({ kind, word, via, program }: Blame, command: Command): boolean {
  if (command.program === word || !isInstall(command)) return false;
  const names = command.operands.map(({ value }) => value);
  const name = withoutDashes(word);
  if (name.length > 1 && names.some((value) => `-${value.replace(/[/@=:]/g, "-")}-`.includes(`-${name}-`))) return true;
  // A package need not have the name of the program or the module that it brings.
  if (kind === "program") return via.includes(command.program) || (via.at(-1) === "-m" && /^pip/.test(command.program));
  return kind !== "script" && command.program !== program &&
    names.some((value) => value.replace(/.*\//, "").replace(/[@=<>[].*|$/, "-").startsWith(`${program}-`));
}
