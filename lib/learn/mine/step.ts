// A past call, with what mining needs to know about it.
import { usesArm } from "../../arms/usage.ts";
import type { ToolCall } from "../../event/call.ts";
import type { ToolResult } from "../../event/event.ts";
import { fieldsOf } from "../../event/fields.ts";
import { namesOf } from "../../event/names.ts";
import type { Recorded } from "../../harness/transcript.ts";
import type { ArmNames } from "../../rules/compile.ts";
import type { Command } from "../../shell/command.ts";
import { identityOf } from "../../gate/outcomes.ts";
import { principals, verbOf } from "../calls.ts";
import { type Reading, readResult, type Vocabulary } from "../../result/read.ts";
import type { Outcome } from "../../event/event.ts";
import { commandsIn } from "../../event/commands.ts";
import { programsStartedBy } from "./started-programs.ts";

/** The exit status of a command that `timeout` ended. */
const TIMED_OUT = 124;
const MAX_REMEMBERED = 1000;

export class Step {
  /** The program that the call is about, or else its tool. */
  readonly tool: string;
  /** What the call talks to: the program, or the MCP server. */
  readonly family: string;
  readonly programs: readonly string[];
  readonly reading: Reading;
  /** How it ended. An error behind a pipe is a failure too. */
  readonly outcome: Outcome;
  /** Its cost has been put down to a failure. */
  charged = false;
  #commands: readonly Command[] | undefined;
  #identity: string | undefined;
  #action: string | undefined;
  #values: string[] | undefined;
  #words: Set<string> | undefined;

  constructor(readonly past: Recorded, readonly tokens: number, vocabulary: Vocabulary) {
    const { call, result: { output } } = past.event;
    this.reading = readResult(past.event, vocabulary);
    this.outcome = this.reading.outcome;
    const { programs, principals } = programsStartedBy(this.reading.call, () => this.commands);
    // A program that fails usually puts its name before its complaint.
    const blamed = this.outcome === "failed" && principals.length > 1
      ? principals.findLast((program) => output.startsWith(`${program}: `) || output.includes(`\n${program}: `)) ??
        principals.findLast((name) =>
          this.commands.some((one) => one.program === name && this.reading.endingOf(one) === "failed")
        )
      : undefined;
    this.programs = programs;
    this.tool = blamed ?? principals.at(-1) ?? call.tool;
    this.family = call.mcp ? `mcp ${call.mcp.server ?? ""}` : this.tool;
  }

  get call(): ToolCall {
    return this.past.event.call;
  }

  get result(): ToolResult {
    return this.past.event.result;
  }

  get commands(): readonly Command[] {
    return this.#commands ??= this.reading.commands.filter(({ program }) => program !== "");
  }

  /** The command that starts `tool`. */
  get command(): Command | undefined {
    if (this.programs.length === 0) return undefined;
    return principals(this.commands).findLast(({ program }) => program === this.tool);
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
    return this.programs.length ? this.identity.includes(value) : this.values.includes(value);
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

/** Tells which arms a call uses. A command line is only read if one of its `programs` is an arm's. */
export function armFinder(arms: readonly ArmNames[]): (call: ToolCall, programs: readonly string[]) => string[] {
  const starters = new Set(arms.map(({ usage }) => usage.command?.program.toLowerCase()));
  const find = (call: ToolCall) => {
    const [names, commands] = [namesOf(call), commandsIn(call)];
    return arms.filter(({ usage }) => usesArm(usage, names, commands)).map(({ id }) => id);
  };
  const byTool = new Map<string, string[]>();
  return (call, programs) => {
    if (arms.length === 0) return [];
    if (!call.mcp) return programs.some((program) => starters.has(program)) ? find(call) : [];
    const ids = byTool.get(call.tool) ?? find(call);
    if (byTool.size < MAX_REMEMBERED) byTool.set(call.tool, ids);
    return ids;
  };
}
