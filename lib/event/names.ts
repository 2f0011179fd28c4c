// One tool has many names, depending on the harness and on how its server was installed.
import { type ToolCall, toolCall } from "./call.ts";

export interface Names {
  /** Every name of the tool: whole, and for an MCP tool without its server too. */
  tools: string[];
  /** Every name of its MCP server. */
  servers: string[];
  /** The MCP tool's own name, when the harness does not say which server has it. */
  orphan?: string;
  /** The MCP tool, when the harness may have cut its server's name short. */
  cut?: ToolCall["mcp"];
}

/** The harnesses that a rule can name. A test checks that this agrees with the table of harnesses. */
export const HARNESS_NAMES = "claude cline codex copilot cursor droid gemini kilo omp opencode pi qwen vscode".split(
  " ",
);

export function namesOf(call: ToolCall): Names {
  const tools = [call.tool, ...call.aliases ?? [], ...(call.tool === "MultiEdit" ? ["Edit"] : [])];
  const servers: string[] = [];
  for (const mcp of [call.mcp, ...(call.aliases ?? []).map((alias) => toolCall(alias, {}).mcp)]) {
    if (!mcp) continue;
    tools.push(mcp.tool);
    if (!mcp.server) continue;
    // Claude Code calls a plugin's server `plugin_PLUGIN_SERVER`, and either part may hold a `_`.
    const tails = /^plugin[_:]/.test(mcp.server) ? [...mcp.server.matchAll(/[_:](?=(.+))/g)].slice(1) : [];
    for (const server of [mcp.server, ...tails.map(([, tail = ""]) => tail)]) {
      servers.push(server);
      tools.push(`mcp__${server}__${mcp.tool}`);
    }
  }
  const orphan = servers.length ? undefined : call.mcp?.tool;
  return { tools: [...new Set(tools)], servers, orphan, cut: call.mcp?.mayBeCut ? call.mcp : undefined };
}

/** Where the harness cut the server's name short, adds the names for each `known` server that begins that way. */
export function uncut(names: Names, known: readonly string[]): Names {
  if (!names.cut) return names;
  const { server: start = "", tool } = names.cut;
  const servers = known.filter((server) => folded(server).startsWith(folded(start)));
  const tools = servers.map((server) => `mcp__${server}__${tool}`);
  return { ...names, servers: [...names.servers, ...servers], tools: [...names.tools, ...tools] };
}

export function shareAName(ours: readonly string[], theirs: readonly string[]): boolean {
  return ours.some((name) => theirs.some((other) => folded(name) === folded(other)));
}

/** The form in which names are compared: harnesses differ in case, and some turn `-` into `_`. */
export function folded(text: string): string {
  return text.toLowerCase().replaceAll("-", "_");
}
