// Finds the commands that a program starts, in the places that its description names.
import { type Arguments, flagsNamed, splitWords } from "./arguments.ts";
import { shellCommandsIn } from "./code.ts";
import { type Operand, UNKNOWN, type Word, word } from "./command.ts";
import { listed, type RunPlace } from "./program.ts";

export type Language = NonNullable<RunPlace["as"]>;

export interface Invocation extends Arguments {
  stdin: string | undefined;
  code?: string[];
}

/** Gives what this call has written to a file, and forgets it, so that the script is read only once. */
type TakeScript = (path: string) => string | undefined;

export interface Unwrapped {
  /** The wrapper's own arguments. */
  own: Word[];
  /** Commands given as words, each with the wrapper's arguments that stand before it. */
  commands?: { words: Word[]; before: Word[] }[];
  /** Commands given as text for a shell. */
  scripts?: string[];
  language?: Language;
  /** What the script has for `$1`, `$2` and so on. */
  parameters?: Word[];
  /** The scripts were pieced together from what the call wrote to a file, and may not be all of it. */
  fromFile?: boolean;
  /** The wrapper reads the input itself, so what it starts does not get it. */
  takesStdin?: boolean;
}

/**
 * For a program whose description has no `runs`: after the subcommand `exec`, `run` or `x`, the words behind `--` are
 * taken for a command, as in `op run -- COMMAND`.
 */
const BY_CONVENTION: RunPlace[] = [{ from: "marker", flags: "--" }];
/** More jobs than this are read as one, with all their arguments together. */
const MAX_JOBS = 32;

export function unwrap(invocation: Invocation, takeScript: TakeScript): Unwrapped | undefined {
  const { args, description, operands } = invocation;
  if (description.is?.includes(" ")) {
    return { own: args, commands: [{ words: [...splitWords(description.is), ...args], before: [] }] };
  }
  // In `mise run test -- -v`, the words after the dashes are the task's own.
  const isConventional = () =>
    listed("exec run x", operands[0]?.value ?? "") &&
    !args[args.findIndex(({ value }) => value === "--") + 1]?.value.startsWith("-");
  for (const run of description.runs ?? (isConventional() ? BY_CONVENTION : [])) {
    const found = FINDERS[run.from](invocation, run, takeScript);
    if (found) return { ...found, language: run.as };
  }
}

type Finder = (invocation: Invocation, run: RunPlace, takeScript: TakeScript) => Unwrapped | undefined;

const FINDERS: Record<RunPlace["from"], Finder> = {
  operands: fromOperands,
  marker: fromMarker,
  jobs: fromJobs,
  operand(invocation, { skip = 0 }) {
    const script = restOf(invocation)[skip];
    if (!script) return undefined;
    const { args } = invocation;
    // The word after the script is its `$0`.
    return { own: args.slice(0, script.index), scripts: [script.value], parameters: args.slice(script.index + 2) };
  },
  each_operand: (invocation) => asScripts(invocation, restOf(invocation)),
  phrases: (invocation) => asScripts(invocation, restOf(invocation).filter(({ value }) => value.includes(" "))),
  flag: (invocation, { flags = "" }) =>
    asScripts(invocation, flags.split(" ").flatMap((name) => flagsNamed(invocation, name)).map(({ value }) => value)),
  input(invocation, { skip = 0 }) {
    const { args, stdin } = invocation;
    const namesScript = (restOf(invocation)[skip]?.value ?? "-") !== "-";
    return stdin && !namesScript ? { own: args, scripts: [stdin], takesStdin: true } : undefined;
  },
  file(invocation, _, takeScript) {
    const script = takeScript(restOf(invocation)[0]?.value ?? "");
    return script ? { own: invocation.args, scripts: [script], fromFile: true } : undefined;
  },
  code({ args, code = [] }) {
    const scripts = code.flatMap(shellCommandsIn);
    return scripts.length ? { own: args, scripts } : undefined;
  },
  words(invocation) {
    const [file, ...list] = restOf(invocation);
    const own = invocation.flags.flatMap(({ name, value, valueIsCertain }) =>
      value && valueIsCertain ? [word(name), value] : []
    );
    return file && { own, commands: [{ words: [file, ...splitWords(joined(list))], before: [] }] };
  },
};

const joined = (words: readonly Word[]) => words.map(({ value }) => value).join(" ");
const restOf = ({ operands, subcommandLength }: Invocation): Operand[] => operands.slice(subcommandLength);

function asScripts({ args }: Invocation, words: readonly (Word | undefined)[]): Unwrapped | undefined {
  const scripts = new Set(words.flatMap((script) => script?.value ?? []));
  return scripts.size ? { own: args.filter(({ value }) => !scripts.has(value)), scripts: [...scripts] } : undefined;
}

function fromOperands(invocation: Invocation, run: RunPlace): Unwrapped | undefined {
  const { args, flags, stdin } = invocation;
  const { value, index = 0 } = flags.find(({ name }) => listed(run.flags, name)) ?? {};
  if (value) {
    const own = args.slice(0, index + 1);
    const after = args.slice(index + (args[index + 1] === value ? 2 : 1));
    return { own, commands: [{ words: [value, ...after], before: own }] };
  }
  const rest = restOf(invocation).slice(run.skip);
  // A word that cannot name a program is the value of a flag that the description lacks.
  const isValue = ({ index, value }: Operand) =>
    value === "-" ||
    /^[\d,:+]|^$/.test(value) && flags.some((flag) => flag.index === index - 1 && !flag.valueIsCertain);
  const first = rest.slice(0, 8).find((operand) => !isValue(operand)) ?? rest[0];
  if (!first || listed(run.except, first.value)) return undefined;
  const own = args.slice(0, first.index);
  const words = args.slice(first.index).filter(({ value }, index) => !(run.separator && index === 1 && value === "--"));
  if (run.except) return { own: args, commands: [{ words, before: [] }] };
  // Several runners take a whole command line as one word too.
  const isLine = words.length === 1 && /^\w[\w.=-]* /.test(first.value);
  if (run.as || isLine) return { own, scripts: [joined(words)] };
  const supplied = run.input !== "appended" ? [] : stdin ? splitWords(stdin) : [word(UNKNOWN)];
  return { own, commands: [{ words: words.concat(supplied), before: own }], takesStdin: run.input !== undefined };
}

function fromMarker({ args }: Invocation, { flags, until, as }: RunPlace): Unwrapped | undefined {
  const own: Word[] = [];
  const commands: NonNullable<Unwrapped["commands"]> = [];
  let inner: Word[] | undefined;
  for (const arg of args) {
    if (inner && listed(until, arg.value)) inner = undefined;
    else (inner ?? own).push(arg);
    const isMarker = listed(flags, as === "powershell" ? arg.value.toLowerCase() : arg.value);
    if (!inner && isMarker && commands.length < MAX_JOBS) commands.push({ words: inner = [], before: [...own] });
  }
  if (commands.length === 0) return undefined;
  const scriptOf = (words: Word[]) => words.length === 1 ? joined(words) : words.map(({ typed }) => typed).join(" ");
  return as ? { own, scripts: commands.map(({ words }) => scriptOf(words)) } : { own, commands };
}

/** Each argument after `:::`, or each line of the input, goes in the place of `{}`, or else at the end. */
function fromJobs(invocation: Invocation): Unwrapped | undefined {
  const { args, stdin } = invocation;
  const start = restOf(invocation)[0]?.index ?? args.length;
  const words = args.slice(start).map(({ value }) => value);
  const split = words.findIndex((text) => text.startsWith(":::"));
  const template = (split < 0 ? words : words.slice(0, split)).join(" ");
  const given = split < 0 ? stdin?.split("\n") ?? [] : words.slice(split).filter((text) => !text.startsWith(":::"));
  const jobs = given.length > MAX_JOBS && template ? [given.join(" ")] : given.length ? given : [""];
  const scripts = jobs.map((job) => template.includes("{}") ? template.replace("{}", () => job) : `${template} ${job}`);
  return { own: args.slice(0, start), scripts, takesStdin: true };
}
