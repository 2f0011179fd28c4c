// Walks a POSIX or bash command line in the order that the shell would run it.
import { type Command as Simple, type Redirection, type SyntaxNode, type Word as Node, type WordPart } from "unbash";
import { flatMapped } from "../sys/values.ts";
import { splitWords } from "./arguments.ts";
import { type Command, type Script, type Setting, type ShellState, UNKNOWN, type Word, word } from "./command.ts";
import { allOf, type Block, eitherOf, isReached, type Status, turnedRound } from "./flow.ts";
import { SavedStatuses } from "./saved-statuses.ts";
import { backticksIn, parseScript, substitutionsIn, unquotedOf, waitIn } from "./syntax.ts";

/**
 * The body of a `for` loop is read once for each value. With more values than this, it is read once, with the values
 * joined by spaces.
 */
const MAX_ROUNDS = 8;
/** `"$@"`, `$*` or `"${words[@]}"`. */
const WHOLE_LIST = /^"?\$(?:\{?@\}?|\{(\w+)\[@\]\})"?$|^\$\*$/;
/**
 * If a script has one of these words, it may kill or disown its background jobs, so a later `wait` is no proof that it
 * waits for them.
 */
const ENDS_JOBS = /kill|disown|stop|shutdown/;
const DECLARES = /^(?:export|declare|local|readonly)$/;
const BLOCK_LEFT_BY = new Map<string | undefined, Block>(
  [["exit", "shell"], ["return", "function"], ["break", "loop"], ["continue", "loop"]],
);

/** Whether `set -e` and `set -o pipefail` hold. A `set` in a branch is taken to run. */
interface Options {
  errexit?: boolean;
  pipefail?: boolean;
}

/** The options after these arguments of `set` or of a shell. */
function optionsAfter(args: readonly Word[], { errexit, pipefail }: Options): Options {
  const given = args.map(({ value }) => ` ${value}`).join("");
  const isOn = (option: RegExp, before = false) => (option.exec(given)?.[1] ?? (before ? "-" : "+")) === "-";
  return { errexit: isOn(/ ([-+])(?:\w*e|o errexit)/, errexit), pipefail: isOn(/ ([-+])\w*o pipefail/, pipefail) };
}

export function readBash(source: string, session: ShellState, around: Setting, parameters?: Word[]): Command[] {
  const { tree, text, syntaxError } = parseScript(source, session);
  const script: Script = { syntaxError, variables: new Set(), unexpanded: new Set() };
  const outer = { ...around, script };
  // A function's body runs only if it is called.
  const functions = new Map<string, SyntaxNode>();
  // The words of each array, and under "@" those that the script or the running function was given.
  const lists = new Map<string, Word[]>(parameters?.length ? [["@", [...parameters]]] : []);
  const endsJobs = ENDS_JOBS.test(source);
  const standalone: Setting = {
    ...outer,
    stdin: undefined,
    reads: undefined,
    writes: [],
    statusUsed: false,
    joiner: ";",
  };
  const { flow } = session;
  const statuses = new SavedStatuses(flow);
  let options = around.parent?.description.shell === "itself" ? optionsAfter(around.parent.args, {}) : {};
  // `set -e` does nothing anywhere inside a command whose status is tested.
  let isTested = false;
  // The substitutions in the words of the simple command that is being read.
  let substitutions: { result: Command[]; status: Status }[] = [];

  function visit(node: SyntaxNode | undefined, setting: Setting): Command[] {
    switch (node?.type) {
      case "Script":
      case "CompoundList": {
        let joiner = setting.joiner;
        const waitAt = endsJobs ? -1 : waitIn(node.commands);
        return flatMapped(node.commands, (statement, index) => {
          const statusUsed = setting.statusUsed && index === node.commands.length - 1;
          const background = setting.background || index > waitAt;
          const inner = { ...setting, joiner, statusUsed };
          joiner = statement.background ? "&" : ";";
          return statement.background
            ? job(statement.command, { ...inner, background })
            : visit(statement.command, inner);
        });
      }
      case "AndOr":
        return flatMapped(node.commands, (part, index) => {
          const before = index > 0 ? node.operators[index - 1] : undefined;
          const after = node.operators[index];
          return flow.after(before, () =>
            (after ? tested : visit)(part, {
              ...setting,
              joiner: before ?? setting.joiner,
              statusUsed: setting.statusUsed || after !== undefined,
              fallback: setting.fallback || before === "||" || after === "||",
            }));
        });
      case "Pipeline": {
        if (!node.prefixes.some(({ type }) => type === "Negation")) return orExit(pipeline(node.commands, setting));
        const commands = whileTested(() => pipeline(node.commands, { ...setting, isNegated: true }));
        flow.status = turnedRound(flow.status);
        return commands;
      }
      case "Command":
        return orExit(simple(node, setting));
      case "Redirected":
        return visit(node.command, redirected(node.redirects, setting));
      case "Subshell":
        return orExit(inSubshell(node.body, setting));
      case "Coproc":
        return job(node.body, { ...setting, background: true });
      case "BraceGroup":
        return visit(node.body, setting);
      case "ArithmeticCommand":
      case "TestCommand": {
        const proof = statuses.testedBy(text.slice(node.pos, node.end));
        node.type === "TestCommand" ? visit(node.expression, setting) : readSubstitutions([node]);
        flow.forget();
        flow.endsAs(proof);
        return orExit([]);
      }
      case "ArithmeticFor":
        readSubstitutions([node.initialize, node.test, node.update]);
        return round(node.body, setting);
      case "Select":
        readSubstitutions(node.wordlist ?? []);
        return round(node.body, setting);
      case "If": {
        const ends: Status[] = [];
        const inBranch = { ...setting, joiner: ";", isInBranch: true };
        const commands = [node, ...node.elif].flatMap(({ clause, then }) => {
          const tests = tested(clause, { ...setting, statusUsed: true });
          const { ifPassed, ifFailed } = flow.status;
          flow.succeed(ifPassed);
          const body = visit(then, inBranch);
          ends.push(flow.status);
          flow.fail(ifFailed);
          return [...tests, ...body];
        });
        if (!node.else) flow.succeed();
        const others = visit(node.else, inBranch);
        flow.status = ends.reduce(eitherOf, flow.status);
        return [...commands, ...others];
      }
      case "While":
        return flow.within("loop", () => {
          const tests = tested(node.clause, { ...setting, statusUsed: true });
          const { ifPassed, ifFailed } = node.kind === "until" ? turnedRound(flow.status) : flow.status;
          flow.forget(ifPassed);
          const body = visit(node.body, { ...setting, joiner: ";", isInBranch: true });
          flow.forget(ifFailed);
          return [...tests, ...body];
        });
      case "For": {
        const values = (node.wordlist ?? []).flatMap(expand).map(({ value }) => value);
        const rounds = values.length > 0 && values.length <= MAX_ROUNDS ? values : [values.join(" ") || UNKNOWN];
        script.variables.add(node.name.value);
        return rounds.flatMap((value) => {
          session.reread(node.end - node.pos);
          remember(node.name.value, value);
          return round(node.body, setting);
        });
      }
      case "Case": {
        readSubstitutions([node.word, ...node.items]);
        const items = node.items.map(({ body }) => flow.aside(() => visit(body, { ...setting, isInBranch: true })));
        flow.succeed();
        flow.status = items.map(({ status }) => status).reduce(eitherOf, flow.status);
        return items.flatMap(({ result }) => result);
      }
      case "Function":
        functions.set(node.name.value, node.body);
        return [];
      case "TestGroup":
        return visit(node.expression, setting);
      case "TestLogical":
        return node.operands.flatMap((operand) => visit(operand, setting));
      case "TestNot":
      case "TestUnary":
        return visit(node.operand, setting);
      case "TestBinary":
        return [node.left, node.right].flatMap((side) => visit(side, setting));
      case "Word":
        valueOf(node);
        return [];
      default:
        return [];
    }
  }

  function inSubshell(node: SyntaxNode | undefined, setting: Setting, own = options): Command[] {
    const outerOptions = options;
    options = own;
    const commands = statuses.inSubshell(() => session.inSubshell(() => visit(node, setting)));
    options = outerOptions;
    return commands;
  }

  function whileTested(read: () => Command[]): Command[] {
    const wasTested = isTested;
    isTested = true;
    const commands = read();
    isTested = wasTested;
    return commands;
  }

  function tested(node: SyntaxNode, setting: Setting): Command[] {
    return whileTested(() => visit(node, setting));
  }

  /** Applies `set -e` to the commands that have just been read. */
  function orExit(commands: Command[]): Command[] {
    if (options.errexit && !isTested) flow.exitOnFailure();
    return commands;
  }

  function job(node: SyntaxNode, setting: Setting): Command[] {
    const { result, status } = flow.aside(() => inSubshell(node, setting));
    flow.succeed();
    statuses.save("!", status);
    return result;
  }

  /**
   * Reads the body of a `for` loop, which is taken to run at least once. It may stand for many rounds, so the status of the last
   * proves nothing.
   */
  function round(body: SyntaxNode, setting: Setting): Command[] {
    const before = flow.passed;
    const commands = flow.within("loop", () => visit(body, setting));
    // What follows a body that always exits is reached only by a loop with no round.
    flow.forget(isReached(flow.passed) ? flow.passed : before);
    return commands;
  }

  function pipeline(nodes: readonly SyntaxNode[], setting: Setting): Command[] {
    if (nodes.length === 1) return visit(nodes[0], setting);
    let previous: Command[] | undefined;
    const stages: Status[] = [];
    const commands = flatMapped(nodes, (node, index) => {
      let inner = options.pipefail ? { ...setting, underPipefail: true } : setting;
      if (previous) inner = { ...inner, stdin: session.outputOf(previous), reads: undefined, joiner: "|" };
      if (index < nodes.length - 1) inner = { ...inner, writes: [], statusUsed: false };
      const { result, status } = flow.aside(() => inSubshell(node, inner));
      stages.push(status);
      previous?.forEach((command) => command.pipedTo.push(...result));
      return previous = result;
    });
    flow.forget();
    flow.endsAs(allOf(options.pipefail ? stages : stages.slice(-1)));
    flow.status = { ...flow.status, stages };
    return commands;
  }

  function simple(node: Simple, setting: Setting): Command[] {
    const substituted = substitutions = [] as typeof substitutions;
    const assigned = flatMapped(node.prefix, (item) => item.type === "Assignment" ? [assignment(item)] : []);
    const words = flatMapped(
      node.name ? [node.name, ...node.args] : node.args,
      (arg) => arg.type === "Assignment" ? [assignment(arg)] : expand(arg),
    );
    const name = words[0]?.value;
    const settings = name === undefined ? assigned : DECLARES.test(name) ? words.slice(1) : [];
    for (const { value } of settings) {
      const [, key = "", content = variable(key) ?? ""] = /^(\w*)(?:=([^]*))?/.exec(value) ?? [];
      remember(key, content);
      if (name === "export" || session.exported.has(key)) session.exported.set(key, content);
    }
    if (name === "set") options = optionsAfter(words, options);
    if (name === "shift") lists.get("@")?.splice(0, Number(words[1]?.value ?? 1));
    const inner = { ...redirected(node.redirects, setting), backticks: backticksIn(node) };
    // Of all commands, only one without a program has the status of a substitution in it.
    const handedOn = name === undefined ? substituted.at(-1)?.status : statusAskedFor(node);
    const copied = settings.map(({ typed }) => typed.split("=", 2))
      .map(([key = "", value = ""]) => ({ key, status: value.includes("$") ? statuses.named(value) : undefined }));
    if (name === "trap") flow.aside(() => flow.within("shell", () => call(words.slice(1, 2), inner)));
    const called = call(words, inner);
    // `$(< file)` has no word, and yet it reads the file.
    if (words.length + assigned.length + inner.writes.length === 0 && inner.reads === setting.reads) return [];
    const commands = session.run([...assigned, ...words], inner);
    const [command] = commands;
    if (command?.description.carries === "arguments" && command.description.prints) {
      for (const { result } of substituted) for (const other of result) other.echoedBy = command;
    }
    const block = BLOCK_LEFT_BY.get(name);
    const proof = called ?? handedOn;
    if (proof) flow.endsAs(proof);
    else if (settings.length > 0) flow.succeed(flow.status.ifPassed);
    else if (name === "false" || block && /^[1-9]\d?$/.test(words[1]?.value ?? "")) flow.fail();
    for (const { key, status } of copied) statuses.save(key, status);
    if (block) flow.leave(block);
    return commands;
  }

  /** The earlier status that a command tests, waits for or exits with. */
  function statusAskedFor({ name, args }: Simple): Status | undefined {
    switch (name?.value) {
      case "[":
      case "test":
        return statuses.testedBy([name, ...args].map(({ text }) => text).join(" "));
      case "wait":
        return statuses.named(args.at(-1)?.text ?? "");
      case "exit":
      case "return":
        return statuses.named(args[0]?.text ?? "$?");
    }
  }

  /** Reads the body of the function that these words call, if they call one, and gives its status. */
  function call(words: Word[], setting: Setting): Status | undefined {
    const name = words[0];
    const body = name && functions.get(name.value);
    if (!body) return undefined;
    session.reread(body.end - body.pos);
    const outerArgs = lists.get("@");
    // The function is removed while its body is read, so that a recursive function is read only once.
    functions.delete(name.value);
    lists.set("@", words.slice(1));
    const { background, reads, writes, redirections, discardsOutput } = setting;
    const inner = { ...standalone, background, reads, writes, redirections, discardsOutput };
    flow.within("function", () => visit(body, inner));
    functions.set(name.value, body);
    if (outerArgs) lists.set("@", outerArgs);
    else lists.delete("@");
    return flow.status;
  }

  function variable(name: string): string | undefined {
    if (!/^[1-9]$/.test(name)) return session.variable(name);
    const value = lists.get("@")?.[Number(name) - 1]?.value;
    session.reread(value?.length ?? 0);
    return value;
  }

  function assignment({ name, index, value, text, append }: Extract<SyntaxNode, { type: "Assignment" }>): Word {
    readSubstitutions([index]);
    if (value.type === "Word" && !append) script.variables.add(name);
    const elements = value.type === "Word" ? [] : value.elements.flatMap(expand);
    if (value.type !== "Word") lists.set(name, [...append && lists.get(name) || [], ...elements]);
    const content = value.type === "Word" ? valueOf(value) : elements.map(({ value }) => value).join(" ");
    return { value: `${name}=${content}`, typed: text.includes("$(") ? `${name}=${content}` : text };
  }

  function remember(name: string, value: string): void {
    session.assign(name, value.startsWith(UNKNOWN) ? undefined : value);
  }

  function redirected(redirects: readonly Redirection[], setting: Setting): Setting {
    const redirections = { ...setting.redirections };
    const result = { ...setting, writes: [...setting.writes], redirections };
    for (const redirect of redirects) {
      if (redirect.type === "HereDoc") {
        const body = redirect.body.parts ? redirect.body.parts.map(partValue).join("") : redirect.body.text;
        result.stdin = redirect.operator === "<<-" ? body.replace(/^\t+/gm, "") : body;
        continue;
      }
      const target = redirect.target ? valueOf(redirect.target) : "";
      const descriptor = redirect.descriptor?.type === "FileDescriptor" ? redirect.descriptor.value : "";
      if (descriptor === 2 && target === "/dev/null") result.fallback = true;
      else if (target === "/dev/null" && redirect.operator.includes(">")) result.discardsOutput = true;
      if (redirect.type === "HereString") result.stdin = target;
      else if (/^\/dev\/(null|std|tty)|^nul:?$/i.test(target) || /^[<>]&(\d+|-)$/.test(redirect.operator + target)) {
        continue;
      } else if (redirect.operator === "<") {
        Object.assign(result, { stdin: "", reads: target });
        redirections[target] ??= { operator: "<", folder: session.folder };
      } else {
        result.writes.push(target);
        redirections[target] = { operator: descriptor + redirect.operator, folder: session.folder };
      }
    }
    return result;
  }

  /**
   * The words that one word of the script becomes. An unquoted variable whose value is known is split at white space.
   */
  function expand(node: Node): Word[] {
    if (!node.parts) return [{ value: node.value, typed: node.text, unquoted: unquotedOf(node) }];
    const [whole, array = "@"] = WHOLE_LIST.exec(node.text) ?? [];
    const list = whole && lists.get(array);
    if (list) {
      session.reread(list.reduce((size, { value }) => size + value.length + 1, 0));
      return list;
    }
    const value = valueOf(node);
    const [only, second] = node.parts;
    if (!only || second || !/^(Simple|Parameter)Expansion$/.test(only.type)) {
      return [{ value, typed: node.text, unquoted: unquotedOf(node) }];
    }
    return value === node.text ? [word(value)] : splitWords(value);
  }

  /** Reading a word also records the commands that are substituted into it. */
  function valueOf(node: Node): string {
    return node.parts ? node.parts.map(partValue).join("") : node.value;
  }

  function partValue(part: WordPart): string {
    switch (part.type) {
      case "DoubleQuoted":
      case "LocaleString":
        return part.parts.map(partValue).join("");
      case "SimpleExpansion":
        return variable(part.text.slice(1)) ?? unexpanded(part);
      case "ParameterExpansion":
        if (part.operation?.type === "Default") {
          readSubstitutions([part.index]);
          const value = variable(part.parameter);
          // In `${DIR:?message}`, what follows the sign is an error's text, and never the word's value.
          if (part.operation.operator.endsWith("?")) return value || unexpanded({ text: `\${${part.parameter}}` });
          return value && !part.operation.operator.endsWith("+") ? value : valueOf(part.operation.operand);
        }
        readSubstitutions([part]);
        return (part.operation || part.prefix ? undefined : variable(part.parameter)) ?? unexpanded(part);
      case "CommandExpansion":
      case "ProcessSubstitution":
        return session.outputOf(readSubstitutions([part])).trimEnd() || UNKNOWN;
      default:
        if (part.type !== "Literal") readSubstitutions([part]);
        return "value" in part ? part.value : part.text;
    }
  }

  function unexpanded({ text }: Pick<WordPart, "text">): string {
    script.unexpanded.add(text);
    return text;
  }

  /** Records the commands that the shell runs as it expands these nodes. */
  function readSubstitutions(nodes: readonly unknown[]): Command[] {
    return substitutionsIn(nodes).flatMap(({ text, script }) => {
      // The parser goes over a substitution's text once more at each depth.
      session.reread(text.length);
      const own = substitutions;
      // A substitution does not inherit `set -e`.
      const read = flow.aside(() =>
        inSubshell(script, { ...standalone, isSubstituted: true }, { ...options, errexit: false })
      );
      (substitutions = own).push(read);
      return read.result;
    });
  }

  return visit(tree, outer);
}
