// A wrapper's own arguments end where the command that it starts begins. People write rules on the whole line all the
// same, as in the program `bundle` with the subcommand `exec rake db:drop`.
import type { Arguments } from "../shell/arguments.ts";
import type { Command } from "../shell/command.ts";

export interface WrappedLine extends Arguments {
  /** The command that the wrapper itself starts. */
  started: Command;
}

/** The wrapper's arguments followed by those of what it starts, once for each command at any depth inside it. */
export function wrappedLines(wrapper: Command, commands: readonly Command[]): WrappedLine[] {
  // In `pnpm vitest`, the words are the wrapper's own already.
  const started = commands.filter(({ parent, name }) => parent === wrapper && !wrapper.args.includes(name));
  return started.flatMap((inner) =>
    [inner, ...inner.wraps ? wrappedLines(inner, commands) : []].map((rest) => joined(wrapper, inner, rest))
  );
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
