// A rule's `when`, tried on one command of a shell call, or on any other call as a whole.
import { plainName, usesArm } from "../arms/usage.ts";
import { shareAName, uncut } from "../event/names.ts";
import type { Subject } from "../event/subject.ts";
import type { CommandTest, OfCommand, PathTest, Relation, Rule, Test, ValueCheck } from "../rules/compiled.ts";
import { afterSubcommand, type Arguments, flagsNamed, joinedFlags, programNames } from "../shell/arguments.ts";
import { bareSql, looksLikeSql } from "../shell/code.ts";
import { type Command, type Operand, type Word, word } from "../shell/command.ts";
import { carriesItsInput, effectOf, isRehearsal, rolesOf } from "../shell/effects.ts";
import { leavesItsFiles, type NamedFile } from "../shell/files.ts";
import { composed } from "../sys/text.ts";
import type { Budget } from "./budget.ts";
import { allOf, anyOf, type Facts, negated, type Truth } from "./facts.ts";
import { beneath, isAbsolute, Places, takesIn } from "./places.ts";
import { Situation } from "./situation.ts";
import { isAround, succeeded } from "./success.ts";
import { type WrappedLine, wrappedLines } from "./wrapped.ts";

export class Conditions {
  readonly situation: Situation;
  readonly places: Places;
  /** While this is set, every fact counts as unknown, and none is read. */
  #withoutFacts = false;

  constructor(
    private subject: Subject,
    private rule: Pick<Rule, "ignoresReading" | "base" | "nested">,
    private budget: Budget,
    facts: Facts = {},
  ) {
    this.places = new Places(subject, rule, facts);
    this.situation = new Situation(subject, this.places, facts, budget);
  }

  /** Whether the test is known to hold, along with the rest of its rule. Facts are read last, if they can still matter. */
  areMet(test: Test | undefined, command: Command | undefined, restHolds = () => true): boolean {
    this.#withoutFacts = true;
    const byWords = !test || this.holds(test, command);
    this.#withoutFacts = false;
    if (byWords === false || !restHolds() || !this.places.isInScope(command)) return false;
    return byWords ?? (test !== undefined && this.holds(test, command) === true);
  }

  holds(test: Test, command: Command | undefined): Truth {
    const { names, fields } = this.subject;
    this.budget.spend(1 + (command?.args ?? fields).length);
    switch (test.is) {
      case "all":
        return allOf(test.of, (part) => this.holds(part, command));
      case "any":
        return anyOf(test.of, (part) => this.holds(part, command));
      case "not":
        return negated(this.holds(test.test, command));
      case "fact":
        // Whether a command pushes at all shows in its words.
        if (test.fact.is === "pushes_to" && !(command && afterSubcommand(command, "push"))) return false;
        return this.#withoutFacts ? undefined : this.situation.holds(test.fact, command);
      case "earlier": {
        const before = this.#related("preceded_by", command).filter((other) => !isAround(other, command));
        const inThisCall = anyOf(before, (other) => !isRehearsal(other) && this.holds(test.test, other));
        if (inThisCall || this.#withoutFacts) return inThisCall || undefined;
        return anyOf([inThisCall, this.situation.metEarlier(test.key)], (truth) => truth);
      }
      case "succeeded":
        this.budget.spend(this.subject.commands.length);
        return succeeded(command, this.subject) === (test.surely || undefined);
      case "piped_to":
      case "preceded_by":
      case "followed_by":
      case "next":
        return anyOf(this.#related(test.is, command), (other) => this.holds(test.test, other));
      case "tool":
        return shareAName(test.names, uncut(names, test.names.map((name) => name.split("__")[1] ?? "")).tools) ||
          shareAName(test.names.map((name) => name.replace(/^mcp__.+?__/, "")), names.orphan ? [names.orphan] : []);
      case "server":
        return names.orphan
          ? test.orUnknown
          : shareAName(test.names.map(plainName), uncut(names, test.names).servers.map(plainName));
      case "arm":
        return names.orphan !== undefined && test.orUnknown || usesArm(test.usage, names, command ? [command] : []);
      case "argument":
        return fields.some(({ path, value }) =>
          test.names.some((name) => path === name || path.endsWith(`.${name}`)) &&
          this.#passes(test, () => {
            if (typeof value !== "string") return word(JSON.stringify(value));
            return { value, typed: `"${value}"` };
          })
        );
      case "path":
        return this.#filesMeant(test, command).some((file) => this.#touches(test, file));
      case "sql":
        return this.#texts(command).filter(looksLikeSql).some((sql) => this.budget.search(test.regex, bareSql(sql)));
      default:
        return command !== undefined && this.#holdsOfCommand(test, command);
    }
  }

  #holdsOfCommand(test: CommandTest, command: Command): boolean {
    switch (test.is) {
      case "program":
        return shareAName(test.names, programNames(command));
      case "wrapper":
        return shareAName(test.names, command.wrappers);
      case "subcommand":
        return hasSubcommand(command, test.names) ||
          this.#wrapped(test, command).some((line) => hasSubcommand(line, test.names));
      case "flag":
        return this.#meant(test, command).some((given) =>
          test.names.some((name) =>
            [
              ...flagsNamed(given, name),
              ...test.equals ? joinedFlags(given).filter((flag) => flag.name === name) : [],
            ].some(({ value }) => this.#passes(test, () => value))
          )
        );
      case "env":
        return test.names.some((name) => {
          const value = command.env.get(name);
          return value !== undefined && this.#passes(test, () => word(value));
        });
      case "operand":
        return this.#meant(test, command).flatMap((given): Word[] => [
          ...operandsAfter(test.after, given),
          ...given === command ? this.#wrapped(test, command).map(({ started }) => started.name) : [],
        ]).some((operand) => this.#passes(test, () => operand));
      case "operand_count":
        return this.#meant(test, command).some((given) => {
          const end = given.args.findIndex(({ value }) => value === "--");
          const { length } = operandsAfter(test.after, given).filter(({ index }) => end < 0 || index < end);
          return length >= test.least && length <= (test.most ?? length);
        });
      case "word":
        return [
          ...command.parent ? [] : command.lead,
          command.name,
          ...[command, ...this.#wrapped(test, command)].flatMap(({ args }) => args),
        ].some((given) => this.#passes(test, () => given));
      case "line":
        return [command, ...this.#wrapped(test, command)].some(({ args }) =>
          this.#passes(test, () => joinedArguments(args))
        );
      case "backticks":
        return (command.backticks ?? []).some((text) => this.#passes(test, () => word(text)));
      case "variable":
        return test.names.some((name) => command.script?.variables.has(name));
      case "syntax_error":
        return test.kind ? command.script?.syntaxError === test.kind : command.script?.syntaxError !== undefined;
      case "stdin":
        return command.stdin !== undefined && this.#passes(test, () => word(command.stdin ?? ""));
      case "status_used":
        return command.statusUsed;
      case "fallback":
        return command.fallback ?? false;
    }
  }

  #wrapped({ named }: OfCommand, command: Command): WrappedLine[] {
    if (!named || !command.wraps) return [];
    const lines = wrappedLines(command, this.subject.commands);
    for (const { args } of lines) this.budget.spend(args.length);
    return lines.filter(({ started }) => !(this.rule.ignoresReading && isRehearsal(started)));
  }

  /** A flag or an operand is the command's own, unless the rule's subcommand goes on into what the command starts. */
  #meant(test: OfCommand, command: Command): Arguments[] {
    const { after } = test;
    if (!after || !command.wraps || hasSubcommand(command, after)) return [command];
    const lines = this.#wrapped(test, command).filter((line) => hasSubcommand(line, after));
    return lines.length > 0 ? lines : [command];
  }

  #related(relation: Relation, command: Command | undefined): Command[] {
    if (!command || relation === "piped_to") return command?.pipedTo ?? [];
    const { commands } = this.subject;
    this.budget.spend(commands.length / 8);
    const position = commands.indexOf(command);
    if (relation === "preceded_by") return commands.slice(0, position);
    const later = commands.slice(position + 1);
    return relation === "next" ? later.slice(0, later.findIndex(({ wraps }) => !wraps) + 1) : later;
  }

  #passes({ equals, matches, typed, unquoted }: ValueCheck, read: () => Word | undefined): boolean {
    if (!equals && !matches && !typed && !unquoted) return true;
    const found = read();
    return found !== undefined && (!equals || equals.includes(composed(found.value))) &&
      (!matches || this.budget.search(matches, found.value)) && (!typed || this.budget.search(typed, found.typed)) &&
      (!unquoted || this.budget.search(unquoted, found.unquoted ?? "_"));
  }

  /**
   * The files that the call changes. Beside the name of a program or a tool that changes none, as in "pytest on
   * tests/e2e", `path` can only mean the files that it is given.
   */
  #filesMeant({ beside = {} }: PathTest, command: Command | undefined): NamedFile[] {
    const files = this.places.filesOf(command);
    if (!this.rule.ignoresReading) return files;
    const isLeft = ({ role }: NamedFile) => role === "read" || role === "used";
    const meansGiven = command
      ? beside.programs && (beside.subcommand || command.subcommandLength === 0) && leavesItsFiles(command, files)
      : beside.tool;
    return files.flatMap((file): NamedFile[] => {
      if (!isLeft(file)) return [file];
      // In a list such as cat, echo and tee, a program that only reads stands for its redirections.
      if (!meansGiven || file.role === "read" && command && beside.programs !== 1) return [];
      // A folder stands for the files in it, as a destination does. A test runner also takes `FILE::TEST` and `FILE:LINE`.
      return [{ ...file, path: file.path.replace(/::.*|(?::\d+)+$/, ""), role: "destination" }];
    });
  }

  #touches({ globs, regex, stems }: PathTest, file: NamedFile): boolean {
    const { base } = this.places;
    const full = this.places.locate(file);
    const way = beneath(base, full);
    const spellings = [
      // The folders above the project are no part of a path in it, unless the glob is absolute too.
      ...way === undefined ? [full] : [`/${way}`, ...globs.some(isAbsolute) ? [full] : []],
      ...(/^[~$]|^\.\.[\\/]/.test(file.path) ? [file.path.replaceAll("\\", "/")] : []),
      ...globs.flatMap((glob) => this.places.spelledLike(glob, full) ?? []),
    ];
    if (spellings.some((path) => this.budget.search(regex, composed(path)))) return true;
    if (file.role !== "tree" && file.role !== "destination") return false;
    const folder = composed(full).replace(/\/\*$/, "");
    return stems.some((stem) =>
      folder.endsWith(`/${stem}`) || (file.role === "tree" && takesIn(folder, `${composed(base)}/${stem}`))
    );
  }

  /** What the call hands over to be run. */
  #texts(command: Command | undefined): string[] {
    if (!command) {
      return this.subject.fields.flatMap(({ role, value }) =>
        role === "data" && typeof value === "string" ? [value] : []
      );
    }
    if (effectOf(command) !== "acts") return [];
    const roles = rolesOf(command);
    const args = command.args.filter((_, index) => !roles.has(index));
    const input = command.stdin && !carriesItsInput(command) ? [command.stdin] : [];
    return [...args.map(({ value }) => value.replace(/^--[\w-]+=/, "")), ...input];
  }
}

function hasSubcommand(given: Arguments, subcommands: readonly string[]): boolean {
  return subcommands.some((name) => afterSubcommand(given, name));
}

function operandsAfter(subcommands: readonly string[] | undefined, given: Arguments): Operand[] {
  return subcommands?.map((name) => afterSubcommand(given, name)).find(Boolean) ?? given.operands;
}

function joinedArguments(args: readonly Word[]): Word {
  const all = (key: keyof Word) => args.map((arg) => arg[key] ?? "_").join(" ");
  return { value: all("value"), typed: all("typed"), unquoted: all("unquoted") };
}
