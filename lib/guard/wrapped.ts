// A wrapper's own arguments end where the command that it starts begins. People write rules on the whole line all the
// same, as in the program `bundle` with the subcommand `exec rake db:drop`.
import type { Arguments } from "../shell/arguments.ts";
import type { Command } from "../shell/command.ts";

export interface WrappedLine extends Arguments {
  /** The command that the wrapper itself starts. */
  started: Command;
}

/** Every rule asks about the same commands, so each call's lines are put together once. */
const linesOfCalls = new WeakMap<readonly Command[], Map<Command, WrappedLine[]>>();

/** The wrapper's arguments followed by those of what it starts, once for each innermost command. */
export function wrappedLines(wrapper: Command, commands: readonly Command[]): WrappedLine[] {
  let lines = linesOfCalls.get(commands);
  if (!lines) linesOfCalls.set(commands, lines = linesIn(commands));
  return lines.get(wrapper) ?? [];
}

function linesIn(commands: readonly Command[]): Map<Command, WrappedLine[]> {
  const lines = new Map<Command, WrappedLine[]>();
  // A wrapper stands before what it starts, so going backwards finishes the inner lines first.
  for (const inner of commands.toReversed()) {
    const { parent } = inner;
    // In `pnpm vitest`, the words are the wrapper's own already.
    if (!parent || parent.args.includes(inner.name)) continue;
    if (!lines.has(parent)) lines.set(parent, []);
    for (const rest of lines.get(inner) ?? [inner]) lines.get(parent)?.push(joined(parent, inner, rest));
  }
  return lines;
}

function joined(wrapper: Command, started: Command, rest: Arguments): WrappedLine {
  const index = wrapper.args.length;
  const moved = <T extends { index: number }>(part: T) => ({ ...part, index: part.index + index + 1 });
  const program = { ...started.name, value: started.program, index, mayBeValue: false };
  const same = [wrapper, rest].flatMap(({ description }) => description.same ?? []).join(" ");
  return {
    started,
    args: [...wrapper.args, started.name, ...rest.args],
    flags: [...wrapper.flags, ...rest.flags.map(moved)],
    operands: [...wrapper.operands, program, ...rest.operands.map(moved)],
    description: { ...rest.description, same },
    subcommandLength: wrapper.subcommandLength,
  };
}
