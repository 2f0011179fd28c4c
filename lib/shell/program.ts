// The description of a program: how it reads its arguments, what it does with them, and what it starts.
// Descriptions are plain data, so that a rule file can add its own. A list of names is one text, separated by spaces.
import { oncePer } from "../sys/values.ts";

/**
 * - `reads`: one of the everyday commands that `read_only_ignore` silences outright.
 * - `inspects`: changes nothing either, but a rule may be about this very program.
 * - `rehearses`: asks for help, a version or a dry run.
 */
export type Effect = "reads" | "inspects" | "rehearses" | "acts";

/**
 * What an argument is to its program.
 * - `text` is carried and never run, and `mention` is searched for.
 * - `read` names a file that is only read, and `used` one that is run, checked or restored but not edited.
 * - `changed` names a file that may change. An operand is taken for one unless its description says otherwise.
 * - `tree` changes with everything under it, and `destination` receives the other operands.
 */
export type Role = "text" | "mention" | "read" | "used" | "changed" | "tree" | "destination";

/** One place where a program finds a command to start. */
export interface RunPlace {
  /**
   * - `operands`: everything from an operand on, or from the value of one of `flags`. `operand`: that one alone.
   * - `each_operand`: every operand is a script. `phrases`: so is every operand that has a space.
   * - `flag`: the values of `flags`. `marker`: the words after one of `flags`.
   * - `input`: what is fed to it, if no operand names a script. `file`: the script that its first operand names.
   * - `code`: the command lines that a script in another language starts.
   * - `jobs`: a command for each argument after `:::`. `words`: the words of all its operands.
   */
  from:
    | "operands"
    | "operand"
    | "each_operand"
    | "phrases"
    | "flag"
    | "marker"
    | "input"
    | "file"
    | "code"
    | "jobs"
    | "words";
  /** The operands after the subcommand that come before the command, such as the host of `ssh`. */
  skip?: number;
  flags?: string;
  /** The words that end a command after a marker. */
  until?: string;
  /** The words are joined and read again in this language. */
  as?: "bash" | "powershell";
  /**
   * The program's own subcommands, such as `install` for `pnpm`. Any other first word names a program to start, as in
   * `pnpm prisma`. The words then count as arguments of both.
   */
  except?: string;
  /** Its input becomes more arguments, or replaces a placeholder, and so does not reach the command. */
  input?: "appended" | "consumed";
  /** A `--` after the command's name belongs to the wrapper. */
  separator?: boolean;
}

/** Where a runner is told which of the project's scripts or tasks to run. */
export interface ScriptPlace {
  /**
   * - `operand`: its first operand after the subcommand. `operands`: each of them.
   * - `flags`: the values of `flags`. `subcommand`: the subcommand stands for the script `name`, as `npm t` does.
   */
  from: "operand" | "operands" | "flags" | "subcommand";
  flags?: string;
  name?: string;
  /** First words that are the runner's own subcommands, and no script. */
  except?: string;
  /** The word `run` may stand before the script, which can then have any name. */
  optional_run?: boolean;
  /** Another script follows this word. */
  joiner?: string;
  /** The operand before or after the script names its package. */
  package?: "before" | "after";
  /** A script's word may start with its package, up to the first or the last of this separator. */
  package_until_first?: string;
  package_until_last?: string;
}

export interface Program {
  /** The program, or program and subcommand, that this is another name for. Rules may use either. */
  is?: string;
  /** Its name may end in a version, as in `python3.12`. */
  versioned?: boolean;
  /** Its other names in PowerShell. */
  powershell_aliases?: string;

  /** Flags that take a value. Listing these, or `leading_flags`, says that no other flag does. */
  value_flags?: string;
  /** Flags that take a value, and only before the next subcommand word. */
  leading_flags?: string;
  /** One-letter flags that may have a value, but only joined to them, as in `git commit -uno`. */
  joined_flags?: string;
  /** Flags whose value is a message or something searched for. */
  text_flags?: string;
  /** Flags whose value is the folder that it works in. */
  folder_flags?: string;
  /** Flags whose value picks the packages of a monorepo that it works on. */
  package_flags?: string;
  /** Flags whose value is a file that it writes. */
  output_flags?: string;
  /**
   * Spellings of one flag or subcommand word, joined by `=`. A derived rule names a subcommand by the first.
   * `-D=-d+-f` says that the pair amounts to `-D`.
   */
  same?: string;
  /** Whole subcommands that are one, with `+` between their words: `rmi=image+rm`. */
  same_subcommands?: string;
  /** Its long flags have one dash, so `-name` is not a cluster of letters. With `or_two`, `--name` is the same flag. */
  one_dash?: boolean | "or_two";
  /** It runs every task that it is given, as in `mvn clean deploy`. */
  tasks?: boolean;
  /** Where it finds the names of the project's scripts to run. */
  scripts?: ScriptPlace;
  /** Its first operand is a script that it runs. A rule may name that script as its `program`. */
  interprets?: boolean;

  effect?: Effect;
  /** The role of the operands after the subcommand. The first and the last may have their own. */
  operands?: Role;
  first_operand?: Role;
  last_operand?: Role;
  /** The roles of the values of flags, by lists of flags. */
  flag_roles?: Record<string, Role>;
  /** It looks for the values of its `text_flags`, or else for its first operand. */
  searches?: boolean;
  /** What it stores or shows without running it. */
  carries?: "arguments" | "input";
  /**
   * What it prints, where a later command may run that. `input` also goes to the files that it names,
   * and `paths` are those of files under its operands.
   */
  prints?: "arguments" | "lines" | "name" | "files" | "input" | "paths";
  /**
   * Where else it is told which files to change: in a patch that it is fed, in its code, or after `of=`.
   * With `sed` and `perl`, its operands name the files, and its script says how they change.
   */
  edits?: "patch" | "code" | "of" | "sed" | "perl";
  /** What it does to the operands that it changes. */
  change?: "write" | "edit" | "touch" | "delete";
  /** What it shows of the files that it is given or fed: their `text`, the `matches` in them and in folders, or neither. */
  shows?: "text" | "matches" | false;
  /** It changes the shell's folder. */
  moves?: "cd" | "pushd" | "popd";

  /** Where it finds a command to start. The places are tried in order, and the first that finds one is used. */
  runs?: RunPlace[];
  /** The shell that reads the scripts that it runs: the program itself, the user's, or the very one that called it. */
  shell?: "itself" | "user" | "caller";
  /** What it starts runs on another machine or in a container. */
  elsewhere?: boolean;
  /** It does not wait for what it starts. */
  detaches?: boolean;

  /** What differs when it has no operands after the subcommand. */
  without_operands?: Program;
  /** What differs when one of a list of flags is given. A later entry wins. */
  with_flags?: Record<string, Program>;
  subcommands?: Programs;
}

/** Descriptions by name, in lower case. */
export type Programs = Record<string, Program>;

export function listed(list: string | undefined, name: string): boolean {
  return list !== undefined && placeInList(list, name) >= 0;
}

/** Where a list has this name, from a position on, or -1. A space or `joiner` stands between two of its names. */
export function placeInList(list: string, name: string, from = 0, joiner = " "): number {
  for (let at = name ? list.indexOf(name, from) : -1; at >= 0; at = list.indexOf(name, at + 1)) {
    const before = at > 0 ? list[at - 1] : " ";
    const after = at + name.length < list.length ? list[at + name.length] : " ";
    if ((before === " " || before === joiner) && (after === " " || after === joiner)) return at;
  }
  return -1;
}

/** The same description under each of several names. */
export function each(names: string, program: Program): Programs {
  // V8 fills an object without a prototype far faster, and the hook builds every table as it starts.
  const programs: Programs = Object.create(null);
  for (const name of names.split(" ")) programs[name] = program;
  return programs;
}

export function entryOf(programs: Programs | undefined, name: string): Program | undefined {
  return programs && Object.hasOwn(programs, name) ? programs[name] : undefined;
}

const GROWING_LISTS = [
  "value_flags",
  "leading_flags",
  "joined_flags",
  "text_flags",
  "folder_flags",
  "package_flags",
  "output_flags",
  "same",
  "same_subcommands",
] as const;

/** One description on top of another. Lists of flags and subcommands add up, and anything else is replaced. */
export function extended(base: Program, more: Program): Program {
  const result = { ...base, ...more };
  for (const key of GROWING_LISTS) if (base[key] && more[key]) result[key] = `${base[key]} ${more[key]}`;
  if (base.flag_roles && more.flag_roles) result.flag_roles = { ...base.flag_roles, ...more.flag_roles };
  if (base.with_flags && more.with_flags) result.with_flags = mergePrograms(base.with_flags, more.with_flags);
  if (base.subcommands && more.subcommands) result.subcommands = mergePrograms(base.subcommands, more.subcommands);
  return result;
}

/** The descriptions of several files together. A later one extends an earlier one of the same name. */
export function mergePrograms(...tables: readonly (Programs | undefined)[]): Programs {
  const merged = new Map<string, Program>();
  for (const [name, program] of tables.flatMap((table) => Object.entries(table ?? {}))) {
    merged.set(name, extended(merged.get(name) ?? {}, program));
  }
  return Object.fromEntries(merged);
}

/**
 * A subcommand's description, on top of its parent's. It does not inherit `leading_flags`, `runs`, `scripts` or
 * `subcommands`, which describe the words right after the parent.
 */
export function descend(parent: Program, subcommand: Program): Program {
  return below(parent)(subcommand);
}

const below = oncePer((parent: Program) => {
  const inherited = {
    ...parent,
    leading_flags: undefined,
    runs: undefined,
    scripts: undefined,
    subcommands: undefined,
  };
  return oncePer((subcommand: Program) => extended(inherited, subcommand));
});
