// What a real call says about the arm that it used.
import { type Usage, usesArm } from "../arms/usage.ts";
import type { ToolCall } from "../event/call.ts";
import { commandsIn } from "../event/commands.ts";
import { namesOf } from "../event/names.ts";
import type { Reading } from "../result/read.ts";
import type { Command } from "../shell/command.ts";

/**
 * A successful answer that mentions an outage is not taken as proof of health if it is shorter than this. A longer one
 * is probably data that quotes an error.
 */
const SHORT_ANSWER = 1000;

/** Whether the call uses the arm for real work, and not just to get its version or its help. */
export function usesForWork(usage: Usage, call: ToolCall): boolean {
  return workOf(usage, call, commandsIn(call)).length > 0;
}

/** Undefined when the call did not use the arm, or its result says nothing about it, as with a typo in a query. */
export function stateShownBy(usage: Usage, reading: Reading): "works" | "down" | undefined {
  const own = workOf(usage, reading.call, reading.commands);
  if (own.some((command) => reading.endingOf(command) === "passed")) {
    return reading.result.output.length < SHORT_ANSWER && reading.mentionsOutage ? undefined : "works";
  }
  const isMissing = (command: Command | undefined) =>
    reading.blames.some(({ kind, word }) => kind === "program" && word === command?.name.value);
  return own.some((command) => isMissing(command) || reading.isOutage(command)) ? "down" : undefined;
}

/** The commands that are the arm's. Undefined stands for a call to its MCP server. */
function workOf(usage: Usage, call: ToolCall, commands: readonly Command[]): (Command | undefined)[] {
  const names = namesOf(call);
  if (call.mcp) return usesArm(usage, names, []) ? [undefined] : [];
  const asksOnly = ({ args }: Command) =>
    args.some(({ value }) => /^(?:--help|--version|-V|help|version)$/.test(value));
  return commands.filter((command) => usesArm(usage, names, [command]) && !asksOnly(command));
}
