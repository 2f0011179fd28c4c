// A past call, with what mining needs to know about it.
import { usesArm } from "../../arms/usage.ts";
import { identityOf, type ToolCall } from "../../event/call.ts";
import type { Outcome, ToolResult } from "../../event/event.ts";
import { fieldsOf } from "../../event/fields.ts";
import { namesOf } from "../../event/names.ts";
import type { Recorded } from "../../harness/transcript.ts";
import type { ArmNames } from "../../rules/compile.ts";
import type { Command } from "../../shell/command.ts";
import { mainCommands, onlyLaunches } from "../../shell/main-commands.ts";
import { verbOf } from "../calls.ts";
import { SeenCall } from "../../lessons/seen-call.ts";
import { type Reading, readResult } from "../../result/read.ts";
import type { KnownRules } from "../known.ts";
import { errorLine } from "./errors.ts";

export class Step {
  /** The program that the call is about, or else its tool. */
  readonly tool: string;
  /** What the call talks to: the program, or the MCP server. */
  readonly family: string;
  readonly commands: readonly Command[];
  /** The command that starts `tool`. */
  readonly command: Command | undefined;
  readonly reading: Reading;
  /** How it ended. An error behind a pipe is a failure too. */
  readonly outcome: Outcome;
  /** Its cost has been put down to a failure. */
  charged = false;
  #seen: SeenCall | undefined;
  #error: { line: string | undefined } | undefined;
  #identity: string | undefined;
  #action: string | undefined;
  #values: string[] | undefined;
  #words: Set<string> | undefined;

  constructor(readonly past: Recorded, readonly tokens: number, private known: KnownRules) {
    const { call } = past.event;
    this.reading = readResult(past.event, known);
    // Once its commands are read, a call that only shows text is known to have passed without a search of that text.
    this.commands = this.reading.commands.filter(({ program }) => program !== "");
    this.outcome = this.reading.outcome;
    const main = mainCommands(this.commands);
    this.command = (this.outcome === "failed" && this.commands.length > 1 ? this.#culpritAmong(main) : undefined) ??
      main.at(-1);
    this.tool = this.command?.program ?? call.tool;
    this.family = call.mcp ? `mcp ${call.mcp.server ?? ""}` : this.tool;
  }

  #culpritAmong(main: readonly Command[]): Command | undefined {
    const { reading, result: { output } } = this;
    const started = this.commands.filter((command) => !onlyLaunches(command));
    const hasFailed = (command: Command) => reading.endingOf(command) === "failed";
    // Copying and removing files is seldom what takes long.
    if (reading.timedOut) return main.findLast(({ description }) => !description.change && !description.prints);
    const [blame] = reading.blames;
    return started.find((command) => command.name.value === blame?.program && hasFailed(command)) ??
      // A program that fails usually puts its name before its complaint.
      started.findLast(({ program }) => output.startsWith(`${program}: `) || output.includes(`\n${program}: `)) ??
      this.#refusedByShell() ?? main.findLast(hasFailed);
  }

  /** A shell ends its complaint with the word that it is about: a folder for `cd`, or a pattern that matched nothing. */
  #refusedByShell(): Command | undefined {
    const { reading } = this;
    const word = reading.says("shell error") ? reading.complaint?.split(": ").at(-1) : undefined;
    return this.commands.find(({ args }) => args.some(({ value }) => value === word));
  }

  /** The call as the learner and the finder of fixes take it. */
  get seen(): SeenCall {
    return this.#seen ??= new SeenCall(this.past.event, this.known);
  }

  get call(): ToolCall {
    return this.past.event.call;
  }

  get result(): ToolResult {
    return this.past.event.result;
  }

  /** The line of a failure's output that says what went wrong, if one does. */
  get error(): string | undefined {
    return (this.#error ??= { line: errorLine(this) }).line;
  }

  get identity(): string {
    return this.#identity ??= identityOf(this.call);
  }

  get verb(): string | undefined {
    return this.command && verbOf(this.command);
  }

  /** The words that say what it does: the subcommand's, or those of the tool's name and its `action`. */
  get action(): string {
    const { call, command } = this;
    if (this.#action !== undefined) return this.#action;
    const words = command
      ? command.operands.slice(0, 2).map(({ value }) => value).filter((value) => /^[a-z-]+$/.test(value))
      : [call.mcp?.tool ?? "", typeof call.input.action === "string" ? call.input.action : ""];
    return this.#action = words.join(" ").replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, " ").toLowerCase();
  }

  /** The values that it hands over. */
  get values(): string[] {
    return this.#values ??= this.command
      ? this.command.args.map(({ value }) => value.replace(/^--?[\w-]+=/, "")).filter((value) => !value.startsWith("-"))
      : fieldsOf(this.call).flatMap(({ value, role }) =>
        typeof value === "object" || role === "content" ? [] : [String(value)]
      );
  }

  handsOver(value: string): boolean {
    return this.commands.length ? this.identity.includes(value) : this.values.includes(value);
  }

  /** From 0, for calls with no word in common, to 1. */
  likeness(other: Step): number {
    const [ours, theirs] = [this.#wordSet(), other.#wordSet()];
    return (ours.intersection(theirs).size + 1) / (ours.union(theirs).size + 1);
  }

  #wordSet(): Set<string> {
    const text = () => this.command?.args.map(({ value }) => value).join(" ") ?? JSON.stringify(this.call.input);
    return this.#words ??= new Set(text().slice(0, 2000).split(/[\s"=:,{}]+/).filter(Boolean));
  }
}

/** The ids of the arms that a call uses. */
export function armsUsedBy(call: ToolCall, arms: readonly ArmNames[], commands: readonly Command[]): string[] {
  if (arms.length === 0) return [];
  // A shell call is told by its commands alone.
  const names = call.mcp || commands.length === 0 ? namesOf(call) : { tools: [], servers: [] };
  return arms.filter(({ usage }) => usesArm(usage, names, call.mcp ? [] : commands)).map(({ id }) => id);
}
