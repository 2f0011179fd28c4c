// Turns a command line into the list of programs that it would start, looking inside wrappers and the scripts that it
// writes.
import { flatMapped } from "../sys/values.ts";
import { foldersNamed, parseArguments, splitWords } from "./arguments.ts";
import { readBash } from "./bash.ts";
import { codeGivenTo } from "./code.ts";
import { type Command, programName, type Setting, type ShellState, UNKNOWN, type Word, word } from "./command.ts";
import { descriptionOf } from "./describe.ts";
import { Flow, isAmong, type Status } from "./flow.ts";
import { folderAt, moved, type Whereabouts } from "./folder.ts";
import { readPowerShell } from "./powershell.ts";
import { listed, type Programs } from "./program.ts";
import { readScripts } from "./scripts.ts";
import { type Language, unwrap, type Unwrapped } from "./wrappers.ts";

const MAX_WRAPPERS = 24;
const MAX_COMMANDS = 20_000;
/**
 * Variables, loops and `eval` can expand a short call to any amount of text. Reading stops after this many characters,
 * plus four times the call's own length.
 */
const SPARE_CHARACTERS = 250_000;
/**
 * The most characters that a script may have, not counting quoted text and here-documents, which are cheap to parse at
 * any length.
 */
const MAX_SYNTAX = 250_000;
const PLAIN_TEXT = /<<-? ?['"\\]?(\w{1,64})[^]*?(?:\n\t*\1\r?\n|$)|[\w+/=]{64,}|\\[^]|"[^"]*"|'[^']*'/g;
const OTHER_INTERPRETER = /^#!(?!.*sh\b)(.+)/;
const PLACEHOLDER = /(?<!%)%-?\d{0,4}[sbd]/;
/** `printf` repeats its format for further values, so a short call could stand for a huge text. */
const MAX_REPEATED_FORMAT = 10_000;
const READERS = { bash: readBash, powershell: readPowerShell };

/** With every field present, even if undefined. */
type Complete<T> = T & Record<keyof T, unknown>;

/** Every setting starts as a copy of this one. V8 copies and reads objects far more quickly if all have the same fields. */
const OUTERMOST: Complete<Setting> = {
  lead: [],
  wrappers: [],
  env: new Map(),
  stdin: undefined,
  reads: undefined,
  writes: [],
  statusUsed: false,
  joiner: "",
  redirections: undefined,
  discardsOutput: undefined,
  isSubstituted: undefined,
  isInBranch: undefined,
  underPipefail: undefined,
  isNegated: undefined,
  fallback: undefined,
  inPowerShell: undefined,
  parent: undefined,
  shell: undefined,
  elsewhere: undefined,
  background: undefined,
  script: undefined,
  backticks: undefined,
};

/**
 * Every program that a command line would start, in order. Throws a RangeError for a line that is too large or too
 * deeply nested to read.
 *
 * @param programs Descriptions that rule files add to the built-in ones.
 */
export function readLine(line: string, language: Language, programs?: Programs): Command[] {
  const reader = new CallReader(SPARE_CHARACTERS + 4 * line.length, programs);
  reader.inSubshell(() => reader.read(line, language, OUTERMOST));
  for (const command of reader.commands) command.passesWithCall = isAmong(reader.flow.status.ifPassed, command);
  return reader.commands;
}

class CallReader implements ShellState {
  readonly commands: Command[] = [];
  readonly exported = new Map<string, string>();
  readonly flow = new Flow();
  /** What the call itself has written to files, which a later command of it may run. */
  readonly #files = new Map<string, string>();
  readonly #variables = new Map<string, string | undefined>();
  #whereabouts: Whereabouts = { folder: ".", previous: UNKNOWN };

  constructor(private allowance: number, private programs: Programs | undefined) {}

  get folder(): string {
    return this.#whereabouts.folder;
  }

  reread(length: number): void {
    if ((this.allowance -= length) < 0) throw new RangeError("The command expands to too much text");
  }

  variable(name: string): string | undefined {
    const value = this.#variables.get(name);
    this.reread(value?.length ?? 0);
    return value;
  }

  assign(name: string, value: string | undefined): void {
    this.#variables.set(name, value);
  }

  inSubshell<T>(read: () => T): T {
    const before = this.#whereabouts;
    const result = this.flow.within("shell", read);
    this.#whereabouts = before;
    return result;
  }

  read(source: string, language: Language, setting: Setting, parameters?: Word[]): Command[] {
    this.reread(source.length);
    if (source.length > MAX_SYNTAX && source.replace(PLAIN_TEXT, "_").length > MAX_SYNTAX) {
      throw new RangeError("The command has too many words");
    }
    return READERS[language](source, this, setting, parameters);
  }

  run(words: Word[], outer: Setting): Command[] {
    if (this.commands.length === MAX_COMMANDS) throw new RangeError("The call has too many commands");
    this.reread(this.exported.size + outer.lead.length);
    const start = words.findIndex(({ value }) => !/^[A-Za-z_]\w*=/.test(value));
    const assigned = start < 0 ? words : words.slice(0, start);
    const name = words[assigned.length] ?? word("");
    const args = words.slice(assigned.length + 1);
    const pairs = assigned.map(({ value }) => value.split(/=([^]*)/, 2) as [string, string]);
    const program = programName(name.value);
    const described = descriptionOf(program, this.programs, outer.inPowerShell);
    const { folder } = this;
    const parsed = parseArguments(program, described, args);
    const { scripts, otherOperands } = readScripts(program, described, parsed);
    // Spreading these parts into one object would take longer than parsing the line does.
    const command: Complete<Command> = {
      program,
      name,
      args,
      flags: parsed.flags,
      operands: parsed.operands,
      description: parsed.description,
      subcommandLength: parsed.subcommandLength,
      scripts,
      otherOperands,
      wraps: false,
      pipedTo: [],
      folder,
      position: this.commands.length,
      passedBefore: this.flow.passed,
      passesWithCall: false,
      code: undefined,
      output: undefined,
      echoedBy: undefined,
      lead: [...outer.lead, ...assigned],
      env: this.exported.size + pairs.length > 0 ? new Map([...this.exported, ...outer.env, ...pairs]) : outer.env,
      wrappers: outer.wrappers,
      stdin: outer.stdin,
      reads: outer.reads,
      writes: outer.writes,
      statusUsed: outer.statusUsed,
      joiner: outer.joiner,
      redirections: outer.redirections,
      discardsOutput: outer.discardsOutput,
      isSubstituted: outer.isSubstituted,
      isInBranch: outer.isInBranch,
      underPipefail: outer.underPipefail,
      isNegated: outer.isNegated,
      fallback: outer.fallback,
      inPowerShell: outer.inPowerShell,
      parent: outer.parent,
      shell: outer.shell,
      elsewhere: outer.elsewhere,
      background: outer.background,
      script: outer.script,
      backticks: outer.backticks,
    };
    const file = command.reads ?? command.flags.find(({ name }) => listed("-f --file", name))?.value?.value;
    command.stdin = this.#content(file) ?? command.stdin;
    const { description } = command;
    if (description.edits === "code" || description.runs?.some(({ from }) => from === "code")) {
      command.code = codeGivenTo(command, (path) => this.#content(path));
    }
    this.commands.push(command);

    const found = outer.wrappers.length < MAX_WRAPPERS ? this.#unwrap(command) : undefined;
    // Parse the wrapper again with only its own arguments. It keeps the description that was worked out from the whole
    // line.
    if (found) Object.assign(command, parseArguments(program, described, found.own), { description, wraps: true });
    command.folder = foldersNamed(command, described).reduce(folderAt, folder);
    const inner = found ? this.#start(command, found, found.own === args) : [];
    this.flow.ran(command, description.detaches ? [] : inner.map(({ status }) => status));
    if (description.moves) this.#whereabouts = moved(this.#whereabouts, description.moves, args);
    this.#store(command);
    return [command, ...flatMapped(inner, ({ result }) => result)];
  }

  outputOf(commands: Command[]): string {
    const last = commands.filter(({ pipedTo, writes }) => pipedTo.length + writes.length === 0);
    return last.map((command) => this.#printed(command)).filter(Boolean).join("\n");
  }

  #printed({ program, description: { prints }, args, operands, stdin = "" }: Command): string {
    switch (prints) {
      case "arguments":
      case "lines": {
        const words = args.map(valueOf).filter((text) => !/^-[neE]+$|^%s(\\n)?$/.test(text));
        const filled = program === "printf" && args[0]?.value === words[0] ? filledFormat(words) : undefined;
        const text = (filled ?? words.join(prints === "lines" ? "\n" : " ")).replaceAll("\\n", "\n");
        return program === "printf" || args[0]?.value === "-e" ? text.replaceAll("\\t", "\t") : text;
      }
      case "name":
        return operands[0]?.value ?? "";
      case "files":
        return operands.length ? operands.map(({ value }) => this.#content(value) ?? "").join("") : stdin;
      default:
        return prints === "input" ? stdin : "";
    }
  }

  #store(command: Command): void {
    if (command.writes.length > 0) command.output = this.#printed(command);
    const copies = command.description.prints === "input" ? command.operands.map(valueOf) : [];
    // `>` is treated like `>>`, since a call that writes to one file twice is usually building it up.
    for (const key of [...command.writes, ...copies].map(fileKey)) {
      const [before, added] = [this.#files.get(key), command.output ?? this.#printed(command)];
      this.#files.set(key, before && added ? `${before}\n${added}` : before || added);
    }
  }

  #content(path: string | undefined): string | undefined {
    const content = path === undefined ? undefined : this.#files.get(fileKey(path));
    this.reread(content?.length ?? 0);
    return content;
  }

  #unwrap(command: Command): Unwrapped | undefined {
    const takeScript = (path: string) => {
      const script = this.#content(path);
      // Forgotten once run, so that a script that starts itself is read once.
      this.#files.delete(fileKey(path));
      return script;
    };
    const { name, args } = command;
    if (this.#files.size === 0) return unwrap(command, takeScript);
    const interpreter = OTHER_INTERPRETER.exec(this.#content(name.value) ?? "")?.[1];
    if (interpreter) {
      return { own: args, commands: [{ words: [...splitWords(interpreter), name, ...args], before: [] }] };
    }
    const script = takeScript(name.value);
    return script ? { own: args, scripts: [script], fromFile: true } : unwrap(command, takeScript);
  }

  /** Reads what a wrapper starts. With `keepsArguments`, the wrapper is a program in its own right as well. */
  #start(wrapper: Command, found: Unwrapped, keepsArguments: boolean): { result: Command[]; status: Status }[] {
    const { own, commands = [], scripts = [], language = "bash", parameters, takesStdin } = found;
    const { description, stdin } = wrapper;
    const keepsInput = keepsArguments && !takesStdin;
    if (!keepsInput) wrapper.stdin &&= "";
    const inside = (before: Word[], shell: string | undefined): Setting => ({
      ...OUTERMOST,
      lead: [...wrapper.lead, wrapper.name, ...before],
      wrappers: [...wrapper.wrappers, wrapper.program],
      parent: wrapper,
      env: wrapper.env,
      stdin: takesStdin ? undefined : stdin,
      reads: takesStdin ? undefined : wrapper.reads,
      writes: wrapper.writes,
      redirections: wrapper.redirections,
      discardsOutput: wrapper.discardsOutput,
      isSubstituted: wrapper.isSubstituted,
      statusUsed: wrapper.statusUsed,
      isInBranch: wrapper.isInBranch,
      fallback: wrapper.fallback,
      script: wrapper.script,
      shell,
      elsewhere: wrapper.elsewhere || description.elsewhere,
      background: wrapper.background || description.detaches,
    });
    const scriptShell = found.fromFile ? UNKNOWN : shellOf(wrapper);
    const started = (read: () => Command[]) => this.flow.aside(() => this.flow.within("shell", read));
    const read = () => [
      ...commands.filter(({ words }) => words.length > 0).map(({ words, before }) =>
        started(() => this.run(words, inside(before, wrapper.shell)))
      ),
      ...scripts.map((source) =>
        started(() => this.read(source, language, inside(keepsInput ? [] : own, scriptShell), parameters))
      ),
    ];
    if (description.shell === "caller") return read();
    return this.inSubshell(() => {
      this.#whereabouts = { folder: description.elsewhere ? UNKNOWN : wrapper.folder, previous: UNKNOWN };
      return read();
    });
  }
}

/** The shell that reads the scripts that a wrapper runs. */
function shellOf({ description, program, shell }: Command): string | undefined {
  return description.shell === "itself" ? program.toLowerCase() : description.shell ? shell : UNKNOWN;
}

/** What `printf` prints, with widths ignored. Undefined for a format that has no placeholder, or repeats too often. */
function filledFormat([format = "", ...values]: string[]): string | undefined {
  const [start = "", ...between] = format.split(PLACEHOLDER).map((text) => text.replaceAll("%%", "%"));
  const rounds = Math.ceil(values.length / between.length) || 1;
  if (between.length === 0 || format.length * (rounds - 1) > MAX_REPEATED_FORMAT) return undefined;
  const filled = (round: number) => between.map((text, at) => (values[round * between.length + at] ?? "") + text);
  return Array.from({ length: rounds }, (_, round) => start + filled(round).join("")).join("");
}

const valueOf = ({ value }: Word) => value;
const fileKey = (path: string) => path.replace(/^\.[\\/]/, "");
