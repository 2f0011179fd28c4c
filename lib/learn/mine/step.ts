// A past call, with what mining needs to know about it.
import { commandLine, type ToolCall } from "../../guard/call.ts";
import { fieldsOf } from "../../guard/fields.ts";
import { namesOf, shareAName } from "../../guard/names.ts";
import { type Command, programName } from "../../guard/shell/command.ts";
import type { PastCall } from "../../harness/transcript.ts";
import { type ArmNames, serversOf } from "../../workspace/rules/compile.ts";
import { commandsIn, identityOf, principals, verbOf } from "../calls.ts";

/** The exit status of a command that `timeout` ended. */
const TIMED_OUT = 124;
const MAX_COMMAND = 20_000;

export class Step {
  /** The program that the call is about, or else its tool. */
  readonly tool: string;
  /** What the call talks to: the program, or the MCP server. */
  readonly family: string;
  readonly commands: readonly Command[];
  readonly command: Command | undefined;
  /** Its cost has been put down to a failure. */
  charged = false;
  #identity: string | undefined;
  #words: Set<string> | undefined;

  constructor(readonly past: PastCall, readonly tokens: number) {
    const { call, outcome, output } = past;
    const line = commandLine(call);
    this.commands = line === undefined
      ? []
      : commandsIn(line.length > MAX_COMMAND ? { ...call, input: { command: line.slice(0, MAX_COMMAND) } } : call);
    const candidates = principals(this.commands);
    // A program that fails usually puts its name before its complaint.
    const blamed = outcome === "failed" && candidates.length > 1
      ? candidates.findLast(({ program }) => output.startsWith(`${program}: `) || output.includes(`\n${program}: `))
      : undefined;
    this.command = blamed ?? candidates.at(-1);
    this.tool = this.command?.program ?? call.tool;
    this.family = call.mcp ? `mcp ${call.mcp.server ?? ""}` : this.tool;
  }

  get call(): ToolCall {
    return this.past.call;
  }

  get identity(): string {
    return this.#identity ??= identityOf(this.call);
  }

  get verb(): string | undefined {
    return this.command && verbOf(this.command);
  }

  get timedOut(): boolean {
    return this.past.timedOut === true ||
      this.past.exitCode === TIMED_OUT && this.commands.some(({ program }) => program.endsWith("timeout"));
  }

  /** The words that say what it does: the subcommand's, or those of the tool's name and its `action`. */
  get action(): string {
    const { call, command } = this;
    const words = command
      ? command.operands.slice(0, 2).map(({ value }) => value).filter((value) => /^[a-z-]+$/.test(value))
      : [call.mcp?.tool ?? "", typeof call.input.action === "string" ? call.input.action : ""];
    return words.join(" ").replace(/([a-z])([A-Z])|[_-]/g, "$1 $2").toLowerCase();
  }

  /** The values that it hands over. */
  get values(): string[] {
    return this.command
      ? this.command.args.map(({ value }) => value.replace(/^--?[\w-]+=/, "")).filter((value) => !value.startsWith("-"))
      : fieldsOf(this.call).flatMap(({ value, role }) =>
        typeof value === "object" || role === "content" ? [] : [String(value)]
      );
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

/** Tells which arms a call uses: by the server's whole name, or by a program that it really starts. */
export function armFinder(arms: readonly ArmNames[]): (call: ToolCall, commands: readonly Command[]) => string[] {
  const known = arms.map((arm) => ({
    id: arm.id,
    servers: serversOf(arm),
    program: arm.type === "mcp" ? undefined : programName((arm.command ?? arm.id).replace(/ +-.*/, "")).toLowerCase(),
  }));
  return (call, commands) => {
    if (known.length === 0) return [];
    const servers = call.mcp ? namesOf(call).servers : [];
    return known.filter((arm) =>
      shareAName(arm.servers, servers) || commands.some(({ program }) => program.toLowerCase() === arm.program)
    )
      .map(({ id }) => id);
  };
}
