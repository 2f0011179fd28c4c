// Whether a call uses an arm.
import { folded, type Names, shareAName, uncut } from "../event/names.ts";
import { afterSubcommand, programNames } from "../shell/arguments.ts";
import { type Command, programName } from "../shell/command.ts";

/** How an arm's calls are recognised. It is plain JSON, so that the hook can keep it in a file. */
export interface Usage {
  /** The names under which a harness may know its MCP server. */
  servers: string[];
  toolPrefix?: string;
  /** `npx playwright test` is the program `playwright`, inside `npx`, with the subcommand `test`. */
  command?: { program: string; wrappers: string[]; subcommand: string; script?: string };
}

/**
 * `names` are those of the call's tool, and `commands` what it starts. A call that only mentions the arm, as
 * `grep psql notes` does, does not use it.
 */
export function usesArm(usage: Usage, names: Names, commands: readonly Command[]): boolean {
  if (commands.length > 0) return commands.some((command) => startsArm(usage, command));
  const { servers, tools } = uncut(names, usage.servers);
  const prefix = usage.toolPrefix && folded(usage.toolPrefix);
  return shareAName(usage.servers.map(plainName), servers.map(plainName)) ||
    Boolean(prefix && tools.some((tool) => folded(tool).startsWith(prefix)));
}

/** A server's name as it appears in its tools' names, where harnesses allow few characters. */
export function plainName(server: string): string {
  return server.replace(/[^\w-]/g, "_");
}

function startsArm({ command: wanted }: Usage, command: Command): boolean {
  if (!wanted || !shareAName([wanted.program], programNames(command))) return false;
  const script = wanted.script && programName(wanted.script);
  return wanted.wrappers.every((wrapper) => command.wrappers.includes(wrapper)) &&
    afterSubcommand(command, wanted.subcommand) !== undefined &&
    (!script || command.args.some(({ value }) => programName(value) === script));
}
