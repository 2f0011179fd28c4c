import * as z from "zod";
import { mcpCall, shellCall, type ToolCall } from "../../event/call.ts";
import type { Outcome, ToolResult } from "../../event/event.ts";
import { isRecord } from "../../sys/values.ts";
import { eventsIn, GUARD_VARIABLES, headerVariables, type Headless } from "../headless.ts";
import { serversOf } from "../server-source.ts";
import source from "./servers.ts";
import { fileChangeCall } from "./transcript-calls.ts";

const item = z.discriminatedUnion("type", [
  z.object({ type: z.literal("command_execution"), command: z.string(), aggregated_output: z.string().default("") }),
  z.object({
    type: z.literal("file_change"),
    changes: z.array(z.object({ path: z.string(), kind: z.unknown().optional() })),
  }),
  z.object({ type: z.literal("mcp_tool_call"), server: z.string(), tool: z.string(), arguments: z.unknown() }),
  z.object({ type: z.literal("agent_message"), text: z.string() }),
]).and(z.object({ id: z.string(), status: z.string().optional() }));
const event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started") }),
  z.object({ type: z.literal(["item.started", "item.completed"]), item }),
  z.object({
    type: z.literal("turn.completed"),
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }),
  }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

// The stream shows neither the calls nor the tokens of a subagent, so there are none.
const HEADLESS = ["codex", "exec", "--json", "--disable", "multi_agent"] as const;

const headless: Headless = {
  reportsCost: false,
  hidesStoppedCalls: true,

  launch(reach, workspace) {
    // An entry needs its kind of transport even when it is off: Codex may not have read the file that it came from.
    const servers: Record<string, object> = Object.fromEntries(
      serversOf(source, "codex", workspace.root).servers.filter(({ unusable }) => !unusable).map((
        { name, command, url },
      ) => [name, {
        enabled: false,
        ...(command ? { command } : { url: URL.parse(url ?? "")?.origin ?? url }),
      }]),
    );
    const table = () => Object.keys(servers).length ? ["-c", `mcp_servers=${inlineToml(servers)}`] : [];
    // No flag limits the shell to one program. The calls are checked afterwards.
    if ("commands" in reach) return { argv: [...HEADLESS, ...table()], env: {} };
    const { name, command, args, env, url } = reach.server;
    const secret = headerVariables(reach.server);
    servers[name] = {
      ...(command
        ? { command, args, env_vars: [...Object.keys(env), ...GUARD_VARIABLES] }
        : { url, env_http_headers: Object.fromEntries(secret.names) }),
      enabled: true,
      required: true,
      default_tools_approval_mode: "approve",
    };
    return { argv: [...HEADLESS, "--disable", "shell_tool", ...table()], env: { ...env, ...secret.env } };
  },

  read(stdout) {
    const events = eventsIn(stdout, event);
    if (events.length === 0) return undefined;
    // An item is reported when it starts and again when it ends, unless the run is cut short.
    const items = [
      ...new Map(events.flatMap((event) => "item" in event ? [[event.item.id, event.item]] : [])).values(),
    ];
    const turns = events.filter((event) => event.type === "turn.completed");
    return {
      events: items.flatMap((item) => callsOf(item).map((call) => ({ call, id: item.id, result: resultOf(item) }))),
      answer: items.flatMap((item) => item.type === "agent_message" ? item.text : []).at(-1) ?? "",
      tokens: turns.length ? turns.reduce((sum, { usage }) => sum + usage.input_tokens + usage.output_tokens, 0) : null,
      costUsd: null,
      breakdown: events.find((event) => event.type === "turn.failed")?.error.message ??
        (turns.length ? undefined : "Codex ended without a result"),
    };
  },
};
export default headless;

const OUTCOMES = new Map<string | undefined, Outcome>([["completed", "ok"], ["failed", "failed"], [
  "declined",
  "refused",
]]);

function resultOf(given: z.output<typeof item>): ToolResult {
  const output = given.type === "command_execution" ? given.aggregated_output : "";
  return { outcome: OUTCOMES.get(given.status) ?? "unfinished", output };
}

function callsOf(given: z.output<typeof item>): ToolCall[] {
  if (given.type === "command_execution") return [shellCall(given.command)];
  if (given.type === "mcp_tool_call") return [mcpCall(given.server, given.tool, given.arguments)];
  return given.type === "file_change"
    ? [fileChangeCall(given.changes.map(({ path, kind }) => [path, { type: kind }]))]
    : [];
}

/** JSON's strings, booleans and lists of them are TOML already. */
function inlineToml(value: unknown): string {
  if (!isRecord(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, field]) => `${JSON.stringify(key)}=${inlineToml(field)}`).join(",")}}`;
}
