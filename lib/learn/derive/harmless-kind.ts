// When a rule about a whole program or server misfires on a read-only call, its whole subcommand or tool can be
// exempted.
import { commandLine } from "../../event/call.ts";
import { commandsIn } from "../../event/commands.ts";
import { onlyReads } from "../../event/fields.ts";
import { exampleCall, situationOf } from "../../rules/example.ts";
import type { Condition, Example } from "../../rules/schema.ts";

/** Stands for a subcommand or a tool that no rule names. */
const UNNAMED = "unnamed";

/**
 * The condition for the call's subcommand or MCP tool, if that is known to change nothing and the rule does not single
 * it out. Then no call that meets the condition is worse than this one.
 */
export function harmlessKindOf(misfire: Example, fires: (example: Example) => boolean): Condition | undefined {
  const call = exampleCall(misfire);
  if (situationOf(misfire).length > 0) return undefined;
  if (commandLine(call) === undefined) {
    const sibling = { tool_name: `mcp__${call.mcp?.server}__${UNNAMED}`, tool_input: {} };
    return call.mcp && onlyReads(call) && fires(sibling) ? { tool: call.tool } : undefined;
  }
  const [command, another] = commandsIn(call);
  if (!command || another || command.subcommandLength === 0 || command.writes.length > 0) return undefined;
  const { program, operands, subcommandLength, description: { effect, with_flags = {}, without_operands } } = command;
  const mayAct = without_operands !== undefined || Object.values(with_flags).some((other) => other.effect);
  if (mayAct || effect !== "reads" && effect !== "inspects" || !fires(`${program} ${UNNAMED}`)) return undefined;
  return { program, subcommand: operands.slice(0, subcommandLength).map(({ value }) => value).join(" ") };
}
