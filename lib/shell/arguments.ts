// Sorts a command's words into flags and operands, and answers questions about them.
import { flatMapped } from "../sys/values.ts";
import { type Command, type Flag, type Operand, programName, type Word, word } from "./command.ts";
import { knowsFlags } from "./describe.ts";
import { descend, entryOf, extended, listed, placeInList, type Program } from "./program.ts";
import { Spellings } from "./spellings.ts";

export type Arguments = Pick<
  Command,
  "args" | "flags" | "operands" | "description" | "subcommandLength" | "otherOperands"
>;

/**
 * A guess at whether a word is several one-letter flags, for programs that have no description. `-fsSL` is four flags,
 * but `-batchmode` and `-logFile` are one each.
 */
const LIKELY_CLUSTER = /^-(?![A-Za-z][a-z]+[A-Z][a-z]{2})[A-Za-z][A-Za-z\d]{1,5}$/;
/** A flag whose value the shell works out, as in `-j$(nproc)`. */
const LETTER_AND_EXPANSION = /^-[A-Za-z]\$/;
/**
 * One-letter flags that start with a digit, as in `perl -0pi` and `xargs -0r`. They count as flags only where the
 * program's flags are known, since such a word can also be a value: `date -v -1d`.
 */
const DIGIT_CLUSTER = /^-\d+[A-Za-z]/;
/** Long flags whose value is prose in any program. */
const TEXT_FLAGS = "--message --body --title --description --notes --comment --subject --summary --reason --prompt";

const isFlag = (text: string) => /^--?[^\s\d-]|^-\d+$/.test(text);

export function parseArguments(name: string, program: Program, args: Word[]): Arguments {
  const flags: Flag[] = [];
  const operands: Operand[] = [];
  const known = knowsFlags(program);
  const oneDash = program.one_dash || /^[A-Z][a-z]+-[A-Z]/.test(name);
  const spellings = new Spellings(program.is ?? name.toLowerCase());
  let description = program;
  let subcommandLength = 0;
  let subcommandEnded = false;
  const takesValue = (flag: string) =>
    listed(description.value_flags, flag) || listed(description.output_flags, flag) ||
    isTextFlag({ description }, flag) || (!subcommandEnded && listed(description.leading_flags, flag)) ||
    isFolderFlag(program, flag, operands.length > 0);
  const joining = (flag: string): Joining =>
    takesValue(flag) || listed(description.joined_flags, flag) ? "yes" : spellings.mayTakeValue(flag) ? "maybe" : "no";
  const isCluster = (text: string) =>
    !oneDash && /^-[^-]/.test(text) &&
    (known || LIKELY_CLUSTER.test(text) || LETTER_AND_EXPANSION.test(text) || spellings.mayTakeValue(text.slice(0, 2)));

  const isOwnFlag = (text: string) =>
    isFlag(text) || known && DIGIT_CLUSTER.test(text) || program.shell !== undefined && /^\+\w+$/.test(text);

  const namesOf = (flag: string) => [...spellingsOf({ description }, flag), ...spellings.namesOf(flag)];
  const leading = new Map<Flag | undefined, string[]>();

  let flagsEnded = false;
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as Word;
    if (arg.value === "--" && !flagsEnded) {
      flagsEnded = true;
    } else if (flagsEnded || !isOwnFlag(arg.value)) {
      // A setting may come before the subcommand, as in `cargo +nightly build` and `just os=linux build`.
      const flag = flags.at(-1);
      const mayBeValue = known
        ? flag?.value === arg && spellings.awaitsSubcommand && spellings.mayTakeValue(flag.name)
        : flag?.value === arg || /^(?:\+|\w+=)/.test(arg.value);
      operands.push({ value: arg.value, typed: arg.typed, unquoted: arg.unquoted, index, mayBeValue });
      if (spellings.awaitsSubcommand) spellings.enter(spellingsOf({ description }, arg.value), mayBeValue);
      const subcommand = subcommandEnded ? undefined : entryOf(description.subcommands, arg.value);
      if (subcommand) [description, subcommandLength] = [descend(description, subcommand), operands.length];
      else subcommandEnded ||= !mayBeValue;
    } else {
      const { names, attached, guessed } = isCluster(arg.value) ? splitCluster(arg, joining) : splitAtEquals(arg);
      for (const name of names) spellings.use(name);
      const name = names.pop() ?? arg.value;
      for (const name of names) flags.push({ name, value: guessed?.get(name), valueIsCertain: false, index });
      const next = args[index + 1];
      if (attached) flags.push({ name, value: attached, valueIsCertain: true, index });
      else if (next && takesValue(name)) flags.push({ name, value: next, valueIsCertain: true, index: index++ });
      else flags.push({ name, value: next && !isFlag(next.value) ? next : undefined, valueIsCertain: false, index });
      if (!subcommandEnded && listed(description.leading_flags, name)) leading.set(flags.at(-1), namesOf(name));
    }
  }
  for (const [flag, names] of leading) {
    if (flag && namesOf(flag.name).some((name) => !names.includes(name))) flag.leadingNames = names;
  }
  if (program.tasks) operands.slice(0, -1).forEach((task) => task.mayBeValue = true);
  const { same } = spellings;
  if (same) description = { ...description, same: description.same ? `${description.same} ${same}` : same };
  const parsed = { args, flags, operands, description, subcommandLength };
  parsed.description = describeThisCall(parsed);
  return parsed;
}

/** The program's description, with whichever of its `without_operands` and `with_flags` entries apply to this call. */
function describeThisCall(parsed: Arguments): Program {
  let { description } = parsed;
  const { without_operands, with_flags, runs = [] } = description;
  const first = parsed.operands[parsed.subcommandLength];
  if (!first && without_operands) description = extended(description, without_operands);
  if (!with_flags || !mayHaveFlags(parsed)) return description;
  // A wrapper's or an interpreter's own flags end where the command or the script begins.
  const end = first && runs.some(({ from }) => from !== "marker") ? first.index : Infinity;
  for (const [names, exception] of Object.entries(with_flags)) {
    const uses = flatMapped(names.split(" "), (name) => flagsNamed(parsed, name));
    if (uses.some(({ index }) => index < end)) description = extended(description, exception);
  }
  return description;
}

/** `git -C` names a folder before the subcommand, and something else after it. */
function isFolderFlag(program: Program, name: string, afterOperand: boolean): boolean {
  return listed(program.folder_flags, name) && !(afterOperand && listed(program.leading_flags, name));
}

/** The values of flags such as `git -C`, which change the folder that the command works in, in order. */
export function foldersNamed({ flags, operands }: Arguments, program: Program): Word[] {
  const firstOperand = operands[0]?.index ?? Infinity;
  return flatMapped(
    flags,
    ({ name, value, index }) => value && isFolderFlag(program, name, index > firstOperand) ? [value] : [],
  );
}

interface Split {
  names: string[];
  attached?: Word;
  /** For a letter in the middle of a cluster, the letters after it, where those may be its value. */
  guessed?: Map<string, Word>;
}

/** Whether the rest of a cluster is a letter's value. */
type Joining = "yes" | "maybe" | "no";

function after({ value, typed }: Word, length: number): Word {
  return { value: value.slice(length), typed: typed.startsWith("-") ? typed.slice(length) : typed };
}

function splitAtEquals(arg: Word): Split {
  const at = arg.value.indexOf("=");
  return at < 0 ? { names: [arg.value] } : { names: [arg.value.slice(0, at)], attached: after(arg, at + 1) };
}

function splitCluster(arg: Word, joining: (name: string) => Joining): Split {
  if (/^-\d+$/.test(arg.value)) return { names: [arg.value] };
  const names: string[] = [];
  const guessed = new Map<string, Word>();
  let at = 1;
  while (at < Math.min(arg.value.length, 32) && /[A-Za-z\d]/.test(arg.value.charAt(at))) {
    const name = `-${arg.value.charAt(at++)}`;
    names.push(name);
    const joins = joining(name);
    // A few letters may as well be more flags, so they are recorded both ways: `-Bdev`, but `-dfr`.
    if (joins === "maybe" && /^[A-Za-z]{1,3}$/.test(arg.value.slice(at))) guessed.set(name, after(arg, at));
    else if (joins !== "no") break;
    if (/^\d+$/.test(arg.value.slice(at))) {
      // In `-j16`, the number is the letter's value. A single digit could also be a flag of its own, as in `gzip -c9`,
      // so it is recorded both ways.
      if (at === arg.value.length - 1) names.unshift(`-${arg.value.charAt(at)}`);
      break;
    }
  }
  const attached = at < arg.value.length ? after(arg, arg.value[at] === "=" ? at + 1 : at) : undefined;
  return { names, attached, guessed };
}

/** Every spelling that this command's program accepts for a flag or subcommand word, the given one first. */
export function spellingsOf(command: Pick<Arguments, "description">, name: string): string[] {
  const same = sameAs(command, name);
  return same.length === 0 ? [name] : [name, ...same.filter((other) => other !== name)];
}

/** The first of a subcommand word's spellings in its description, which is used to stand for them all. */
export function usualSpelling(command: Pick<Arguments, "description">, word: string): string {
  return sameAs(command, word)[0] ?? word;
}

function sameAs({ description: { same, one_dash } }: Pick<Arguments, "description">, name: string): string[] {
  if (name.includes(" ")) return [];
  if (one_dash === "or_two" && /^--?[a-z][\w-]+$/.test(name)) {
    same = `${same ?? ""} ${name.replace(/^--?(.*)/, "-$1=--$1")}`;
  }
  const names: string[] = [];
  for (let at = 0; same && (at = placeInList(same, name, at, "=")) >= 0; at++) {
    const end = same.indexOf(" ", at);
    const group = same.slice(same.lastIndexOf(" ", at) + 1, end < 0 ? undefined : end);
    for (const other of group.split("=")) if (!names.includes(other)) names.push(other);
  }
  return names;
}

/** The script that a shell or an interpreter is given to run, as in `bash ./deploy.sh prod`. */
export function interpretedBy({ description, operands, subcommandLength }: Arguments): Operand | undefined {
  if (!description.interprets) return undefined;
  const script = operands.slice(subcommandLength).find(({ value, mayBeValue }) => !mayBeValue || /\.\w+$/.test(value));
  return script && !/[\s(]|^-$/.test(script.value) ? script : undefined;
}

/** The name by which a rule knows that script: the same as when it is started directly. */
export function interpretedNames(command: Arguments): string[] {
  const script = interpretedBy(command);
  return script ? [programName(script.value)] : [];
}

/** The names that a rule may give this command's program, its own first. */
export function programNames({ program, description: { is } }: Command): string[] {
  return is && !is.includes(" ") ? [program, is] : [program];
}

function mayHaveFlags({ flags, args }: Arguments): boolean {
  return flags.length > 0 || args.some(({ value }) => value.startsWith("-"));
}

/** The uses of a flag, under any of its spellings. */
export function flagsNamed(command: Arguments, name: string): Flag[] {
  if (!mayHaveFlags(command)) return [];
  return flatMapped(spellingsOf(command, name), (spelling): Flag[] => {
    const [first = "", second] = spelling.includes("+") ? spelling.split("+") : [];
    if (second) return flagsNamed(command, second).length ? flagsNamed(command, first) : [];
    if (!/^-[^-]./.test(spelling)) {
      return command.flags.filter((flag) => flag.name === spelling && (flag.leadingNames?.includes(name) ?? true));
    }
    // A word after one dash, such as `-quit`, may have been taken for a cluster: look at the words themselves.
    const whole = spelling.toLowerCase();
    return flatMapped(command.args, (arg, index) => {
      const { names: [name], attached } = splitAtEquals(arg);
      if (name?.toLowerCase() !== whole) return [];
      return [{ name, value: attached ?? command.args[index + 1], valueIsCertain: attached !== undefined, index }];
    });
  });
}

/**
 * In a program whose flags are not known, `-Prelease` or `-ojson` may also be one letter followed by its value. Gives
 * the flags under that reading.
 */
export function joinedFlags({ args, description }: Arguments): Flag[] {
  if (knowsFlags(description)) return [];
  return args.flatMap((arg, index) =>
    /^-[A-Za-z]\w\w/.test(arg.value)
      ? [{ name: arg.value.slice(0, 2), value: after(arg, 2), valueIsCertain: false, index }]
      : []
  );
}

export function hasFlag(command: Arguments, names: string): boolean {
  return names.split(" ").some((name) => flagsNamed(command, name).length > 0);
}

export function isTextFlag({ description }: Pick<Arguments, "description">, name: string): boolean {
  return listed(TEXT_FLAGS, name) || listed(description.text_flags, name);
}

/** The operands after a subcommand such as "stash pop", or undefined when the command has another. */
export function afterSubcommand(command: Arguments, subcommand: string): Operand[] | undefined {
  const { operands } = command;
  const asTyped = afterWords(command, operands, subcommand) ??
    otherSubcommands(command, subcommand).map((other) => afterWords(command, operands, other)).find(Boolean);
  // `run` alone is a way to spell things, and names no script.
  if (asTyped || subcommand === "run") return asTyped;
  const otherOperands = command.otherOperands?.();
  return otherOperands && afterWords(command, otherOperands, subcommand);
}

/** The other names of a whole subcommand, as `docker container rm` is of `docker rm`. */
function otherSubcommands({ description: { same_subcommands } }: Arguments, subcommand: string): string[] {
  const groups = same_subcommands?.split(" ").map((group) => group.replaceAll("+", " ").split("=")) ?? [];
  return groups.find((names) => names.includes(subcommand))?.filter((name) => name !== subcommand) ?? [];
}

function afterWords(command: Arguments, operands: readonly Operand[], subcommand: string): Operand[] | undefined {
  let at = 0;
  for (const expected of subcommand.split(" ").filter(Boolean)) {
    const spellings = spellingsOf(command, expected);
    for (;; at++) {
      const operand = operands[at];
      if (operand && spellings.includes(operand.value)) break;
      if (!operand?.mayBeValue) return undefined;
    }
    at++;
  }
  return operands.slice(at);
}

export function splitWords(text: string): Word[] {
  return text.split(/\s+/).filter(Boolean).map(word);
}
