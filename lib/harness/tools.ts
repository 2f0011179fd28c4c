// A harness's own names for tools and their arguments, turned into the ones that rules use.
import { type ToolCall, toolCall } from "../event/call.ts";
import { withFileArguments } from "../event/file-arguments.ts";
import { shellQuote } from "../sys/text.ts";
import { isRecord, listOf, recordOf, textOf, tryParseJson } from "../sys/values.ts";

export type ToolInput = Record<string, unknown>;

export interface Tools {
  /** By the harness's name for a tool, the name that rules use. A list gives it several, such as Edit and Write. */
  names: Readonly<Record<string, string | readonly string[]>>;
  /** The arguments, and their values, that each put a shell call in the background. */
  background?: Readonly<ToolInput>;
  /** The tools that always run their `command` in the background. */
  backgroundShells?: readonly string[];
  /** How a server's name is joined to its tool's, where that is not `mcp__SERVER__TOOL`. */
  mcp?: {
    prefix: string;
    separator: string;
    /** The length to which a longer server's name is cut. */
    cutAt?: number;
  };
  /** Reads a call that the entries above cannot describe. Returns undefined for every other call. */
  special?(tool: string, input: ToolInput): ToolCall | undefined;
}

const MAX_JOINED_NAME = 200;

/** Some harnesses send the arguments as JSON text. */
export function argumentsOf(input: unknown): ToolInput {
  const value = typeof input === "string" ? tryParseJson(input) : input;
  return recordOf(value);
}

/** False where the arguments that were given are cut short or of the wrong type, or a shell call has no command. */
export function hasReadableArguments({ tool, input }: ToolCall, given: unknown): boolean {
  if (tool === "Bash" || tool === "PowerShell") {
    return typeof input.command === "string" || Array.isArray(input.command);
  }
  return "patch" in input || (given ?? "") === "" || isRecord(typeof given === "string" ? tryParseJson(given) : given);
}

/** The call that a harness means by this tool and these arguments. */
export function callIn(tools: Tools, tool: string, given: unknown): ToolCall {
  const input = argumentsOf(given);
  const special = tools.special?.(tool, input);
  if (special) return special;
  if (tools.backgroundShells?.includes(tool) && textOf(input.command)) {
    return { tool: "Bash", input: { ...input, run_in_background: true }, aliases: [tool] };
  }
  // A patch may come as bare text.
  const plain = toolCall(tool, Object.keys(input).length > 0 ? input : given);
  if (plain.tool !== tool) return plain;
  const [name, ...others] = Object.hasOwn(tools.names, tool) ? listOf(tools.names[tool]) : [];
  if (name) return { tool: name, input: withRuleArguments(tools, name, input), aliases: [...others, tool] };
  return joinedMcpCall(tools, tool, input) ?? plain;
}

/** The arguments, with the names that rules know added beside the harness's own. */
function withRuleArguments({ background = {} }: Tools, name: string, given: ToolInput): ToolInput {
  const input = withFileArguments(given);
  if (name === "Skill") input.skill ??= given.name ?? given.id;
  if (Object.entries(background).some(([field, value]) => given[field] === value)) input.run_in_background = true;
  return input;
}

/** The command line for a tool that takes a program and its arguments apart. */
export function lineOf(program: unknown, args: unknown): string {
  return [program, ...listOf(args).map(String).map(shellQuote)].join(" ");
}

/**
 * An MCP call whose name joins the server's and the tool's. Either may itself hold the separator, so each way to split
 * the name becomes an alias, and a rule may use any of them.
 */
function joinedMcpCall({ mcp }: Tools, tool: string, input: ToolInput): ToolCall | undefined {
  if (!mcp || !tool.startsWith(mcp.prefix)) return undefined;
  const parts = tool.slice(mcp.prefix.length, MAX_JOINED_NAME).split(mcp.separator);
  if (parts.length < 2 || parts[0] === "") return undefined;
  const splits = parts.slice(1).map((_, index) => ({
    server: parts.slice(0, index + 1).join(mcp.separator),
    tool: parts.slice(index + 1).join(mcp.separator),
  }));
  const cut = splits.find(({ server }) => server.length === mcp.cutAt);
  // By custom, a server's name holds hyphens and a tool's holds underscores.
  const likeliest = cut ? { ...cut, mayBeCut: true } : splits.at(mcp.separator === "-" ? -1 : 0);
  return { tool, input, mcp: likeliest, aliases: splits.map(({ server, tool }) => `mcp__${server}__${tool}`) };
}
