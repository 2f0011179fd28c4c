// Conditions on the other commands of the same call.
import type { Command } from "../../shell/command.ts";
import { anyOf } from "../facts.ts";
import { ofCall, type Testing } from "./entry.ts";

export const RELATIONS = {
  piped_to: relation("The command that its output is piped to.", "pipe to", ({ pipedTo }) => pipedTo),
  preceded_by: relation("Some earlier command of the same call.", "earlier", commandsBefore),
  followed_by: relation("Some later command of the same call.", "later", commandsAfter),
  next: relation("The very next command of the same call.", "next", (command, testing) => {
    // If that is a wrapper, what it starts is next too.
    const later = commandsAfter(command, testing);
    return later.slice(0, later.findIndex(({ wraps }) => !wraps) + 1);
  }),
};

function relation(description: string, adjective: string, related: (command: Command, testing: Testing) => Command[]) {
  return ofCall({
    description,
    schema: ({ condition }) => condition,
    compile: (condition, { another }) => ({ test: another(condition) }),
    holds: ({ test }, command, testing) =>
      anyOf(command ? related(command, testing) : [], (other) => testing.holds(test, other)),
    needles: ({ test }, needlesOf) => needlesOf(test),
    wording: ({ test }, wordingOf) => `${adjective} ${wordingOf(test)}`,
  });
}

export function commandsBefore(command: Command, testing: Testing): Command[] {
  return testing.subject.commands.slice(0, positionOf(command, testing));
}

function commandsAfter(command: Command, testing: Testing): Command[] {
  return testing.subject.commands.slice(positionOf(command, testing) + 1);
}

function positionOf(command: Command, { subject: { commands }, budget }: Testing): number {
  budget.spend(commands.length / 8);
  return commands.indexOf(command);
}
