// Whether a rule's `tool_matcher` fits one of a tool's names.
import { type Names, uncut } from "../event/names.ts";
import type { ToolRegex } from "./regex.ts";
import type { Budget } from "./budget.ts";

export function matchesTool(regex: ToolRegex, names: Names, budget: Budget): boolean {
  const { tools, orphan } = uncut(names, regex.servers);
  if (tools.some((name) => budget.search(regex, name))) return true;
  if (orphan === undefined) return false;
  const on = (server: string, tool: string) => budget.search(regex, `mcp__${server}__${tool}`);
  // A rule for a whole server must not fire on a tool that may be another server's.
  return on("unnamed", orphan) || regex.servers.some((server) => on(server, orphan) && !on(server, "unnamed"));
}

/** Whether the rule picks out this very tool, where it might have covered a whole server or every tool. */
export function singlesOut(regex: ToolRegex | undefined, { servers }: Names, budget: Budget): boolean {
  return regex !== undefined && !budget.search(regex, `mcp__${servers[0]}__unnamed`);
}
