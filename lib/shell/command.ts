// The types that a parsed command line is made of.
import type { Flow, Step } from "./flow.ts";
import type { Program } from "./program.ts";

export interface Word {
  /** What the program receives, as far as the call itself tells. */
  value: string;
  /** As it was typed, quotes included. */
  typed: string;
  /**
   * The word with each variable and each quoted or escaped part replaced by `_`. What is left is open to glob and brace
   * expansion.
   */
  unquoted?: string;
}

/** What is true of a whole script: the call itself, or one that a wrapper hands to a shell. */
export interface Script {
  /** `unbalanced`: a quote, a bracket or a block is left open, or closed twice. No shell takes that. */
  syntaxError?: "unbalanced" | "other";
  /** The variables that it gives a single value, by assignment or in a `for` loop. */
  variables: Set<string>;
  /** The expansions, as they were typed, whose values the call does not show. They stand in its words unchanged. */
  unexpanded: Set<string>;
}

export interface Flag {
  /** One flag: `-it` gives `-i` and `-t`. */
  name: string;
  /** The attached value, or the next word if that is no flag. */
  value?: Word;
  /** False when `value` is only the next word, and may be an operand. */
  valueIsCertain: boolean;
  /**
   * Its names, where it stands before a subcommand that has another flag of that name. The `-C` of `git -C . commit` is
   * not `--reuse-message`.
   */
  leadingNames?: string[];
  /** Its position in `args`. */
  index: number;
}

export interface Operand extends Word {
  index: number;
  /** The subcommand may come after it: it may be the value of an unknown flag, a setting, or one of several tasks. */
  mayBeValue: boolean;
}

/** A script or task of the project that a runner is asked for. */
export interface ScriptRun {
  /** Without its package or arguments: `test`, for Gradle's `:core:test`. */
  name: string;
  typed: string;
  /** The packages that it runs in, as they were typed. With none, it runs in its command's `folder`. */
  packages: string[];
}

/** How a file is opened for a command's input or output. */
export interface Opening {
  /** With its descriptor: `<`, `>`, `>>`, `2>`. */
  operator: string;
  /** Where the shell is as it opens the file. A `cd` inside a redirected group comes later. */
  folder: string;
}

/** One program that a shell call would start. A wrapper such as `sudo` and the program inside it are two. */
export interface Command extends Step {
  /** Without its folder, its Nix flake, `.exe` or `@version`. */
  program: string;
  /** The program's word, as it was given. */
  name: Word;
  /** Its own arguments: those of a program that it wraps are left out. */
  args: Word[];
  flags: Flag[];
  /** The arguments that are not flags or their values: subcommand words first. */
  operands: Operand[];
  /** What is known of the program, as it is called here: with this subcommand and these flags. */
  description: Program;
  /** How many of the operands make up a subcommand that the description knows. */
  subcommandLength: number;
  /** The project's scripts that it runs. */
  scripts?: ScriptRun[];
  /** The operands of its other spelling, for a runner to which `pnpm lint` and `pnpm run lint` are the same. */
  otherOperands?: () => Operand[] | undefined;
  /** The words before the program: variables and wrappers. */
  lead: Word[];
  /** The programs that it runs inside, outermost first. */
  wrappers: string[];
  /** The command that starts it. */
  parent?: Command;
  /** It starts another command of this call. */
  wraps: boolean;
  /** The variables that the call sets for it. */
  env: ReadonlyMap<string, string>;
  /** Undefined when nothing is fed to it, and empty when the call does not show what is. */
  stdin: string | undefined;
  /** What it is given to run in a language other than the shell's. */
  code?: string[];
  /** The file that its input is redirected from. */
  reads: string | undefined;
  /** The files that its output is redirected to. */
  writes: string[];
  /** By each file of `reads` and `writes`. The commands of a group that is redirected as a whole share one object. */
  redirections?: Readonly<Record<string, Opening>>;
  /** It stands in `$(…)`, so its output becomes part of another command. */
  isSubstituted?: boolean;
  /** That other command, if it prints its arguments. */
  echoedBy?: Command;
  /** Its output goes to /dev/null. */
  discardsOutput?: boolean;
  /** What it prints, for a command whose output is redirected. Empty when the call does not show that. */
  output?: string;
  pipedTo: Command[];
  /** `&&`, `||`, `if` or `while` acts on its exit status. */
  statusUsed: boolean;
  /** If the whole call exits with 0, this command has run and passed: no pipe, `;`, `||` or branch stands in the way. */
  passesWithCall: boolean;
  /** It stands in the body of an `if`, a `case` or a `while`. */
  isInBranch?: boolean;
  /** `set -o pipefail` holds, so its failure is that of its pipeline. */
  underPipefail?: boolean;
  /** It stands after `!`, which turns its exit status round. */
  isNegated?: boolean;
  /** Its author expects that it may fail: it is on one side of a `||`, or its stderr goes to /dev/null. */
  fallback?: boolean;
  /** The operator between it and the command before it. */
  joiner: string;
  /** It is written in PowerShell, where `rm` is `Remove-Item`. */
  inPowerShell?: boolean;
  /** Absent in PowerShell. */
  script?: Script;
  /** What the shell runs between backticks in its double-quoted words and its here-documents. */
  backticks?: string[];
  /** The shell that reads it, if not the call's own. `UNKNOWN` where its wrapper does not say. */
  shell?: string;
  /** It runs on another machine or in a container. */
  elsewhere?: boolean;
  /** Nothing waits for it: it has a `&` and no `wait`, or its wrapper leaves it running. */
  background?: boolean;
  /** The folder that it works in, after every `cd` and its own `-C`, from where the call starts. See `enter`. */
  folder: string;
}

/** What surrounds a command. A shell's reader fills this in on its way down the syntax tree. */
export type Setting = Pick<
  Command,
  | "lead"
  | "wrappers"
  | "env"
  | "stdin"
  | "reads"
  | "writes"
  | "redirections"
  | "discardsOutput"
  | "isSubstituted"
  | "statusUsed"
  | "isInBranch"
  | "underPipefail"
  | "isNegated"
  | "fallback"
  | "joiner"
  | "inPowerShell"
  | "parent"
  | "shell"
  | "elsewhere"
  | "background"
  | "script"
  | "backticks"
>;

/** What the readers of each shell's syntax share while they go through one call. */
export interface ShellState {
  /** A shell variable's value, where the call shows it. */
  variable(name: string): string | undefined;
  /** Undefined stands for a value that the call does not show. */
  assign(name: string, value: string | undefined): void;
  /**
   * Counts text that variables, loops or functions make the reader go over again. Throws a RangeError when the total
   * passes the limit for one call.
   */
  reread(length: number): void;
  /** Variables that every later command inherits. */
  exported: Map<string, string>;
  /** The folder that the shell is in. */
  readonly folder: string;
  readonly flow: Flow;
  /** Records a simple command, and returns it with every command that it wraps. */
  run(words: Word[], setting: Setting): Command[];
  /** Reads part of a call that a subshell runs, so that a `cd` or an `exit` in it ends with it. */
  inSubshell<T>(read: () => T): T;
  /** What these commands print, where the call shows it; otherwise nothing. */
  outputOf(commands: Command[]): string;
}

/** The folder that a path of the command's `reads` or `writes` counts from. */
export function folderOfRedirection({ redirections, folder }: Command, path: string): string {
  return redirections?.[path]?.folder ?? folder;
}

export function word(value: string): Word {
  return { value, typed: value };
}

export function programName(path: string): string {
  if (!/[/\\#.@]/.test(path)) return path;
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\"), path.lastIndexOf("#")) + 1);
  return name.replace(/\.(?:exe|cmd|bat)$|(?<=.)@[\w.^~-]*$/i, "");
}

/** Stands for a value that only running the call would show. */
export const UNKNOWN = "$(…)";
