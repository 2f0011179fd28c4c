// A past call, with what mining needs to know about it.
import { usesArm } from "../../arms/usage.ts";
import { identityOf, type ToolCall } from "../../event/call.ts";
import type { Outcome, ToolResult } from "../../event/event.ts";
import { fieldsOf } from "../../event/fields.ts";
import { namesOf } from "../../event/names.ts";
import type { Recorded } from "../../harness/transcript.ts";
import type { ArmNames } from "../../rules/compile.ts";
import type { Command } from "../../shell/command.ts";
import { mainCommands, verbOf } from "../calls.ts";
import { type Reading, readResult, type Vocabulary } from "../../result/read.ts";

/** The exit status of a command that `timeout` ended. */
const TIMED_OUT = 124;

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
  #identity: string | undefined;
  #action: string | undefined;
  #values: string[] | undefined;
  #words: Set<string> | undefined;

  constructor(readonly past: Recorded, readonly tokens: number, vocabulary: Vocabulary) {
    const { call, result: { output } } = past.event;
    this.reading = readResult(past.event, vocabulary);
    this.outcome = this.reading.outcome;
    this.commands = this.reading.commands.filter(({ program }) => program !== "");
    const main = mainCommands(this.commands);
    const names = main.map(({ program }) => program);
    // A program that fails usually puts its name before its complaint.
    const blamed = this.outcome === "failed" && main.length > 1
      ? names.findLast((name) => output.startsWith(`${name}: `) || output.includes(`\n${name}: `)) ??
        main.findLast((command) => this.reading.endingOf(command) === "failed")?.program
      : undefined;
    this.tool = blamed ?? names.at(-1) ?? call.tool;
    this.command = main.findLast(({ program }) => program === this.tool);
    this.family = call.mcp ? `mcp ${call.mcp.server ?? ""}` : this.tool;
  }

  get call(): ToolCall {
    return this.past.event.call;
  }

  get result(): ToolResult {
    return this.past.event.result;
  }

  get identity(): string {
    return this.#identity ??= identityOf(this.call);
  }

  get verb(): string | undefined {
    return this.command && verbOf(this.command);
  }

  get timedOut(): boolean {
    return this.result.timedOut === true ||
      this.result.exitCode === TIMED_OUT && this.commands.some(({ program }) => program.endsWith("timeout"));
  }

  /** The words that say what it does: the subcommand's, or those of the tool's name and its `action`. */
  get action(): string {
    const { call, command } = this;
    if (this.#action !== undefined) return this.#action;
    const words = command
      ? command.operands.slice(0, 2).map(({ value }) => value).filter((value) => /^[a-z-]+$/.test(value))
      : [call.mcp?.tool ?? "", typeof call.input.action === "string" ? call.input.action : ""];
    return this.#action = words.join(" ").replace(/([a-z])([A-Z])|[_-]/g, "$1 $2").toLowerCase();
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
  const names = namesOf(call);
  return arms.filter(({ usage }) => usesArm(usage, names, call.mcp ? [] : commands)).map(({ id }) => id);
}
