import { z } from "zod";
import { toolCall } from "../../guard/call.ts";
import { eventsIn, headerVariables, type Headless } from "../headless.ts";

const count = z.number().default(0);
const block = z.object({
  type: z.string(),
  id: z.string().default(""),
  name: z.string().default(""),
  input: z.unknown().optional(),
  tool_use_id: z.string().default(""),
  content: z.unknown().optional(),
});
const event = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("system"),
    subtype: z.literal("init"),
    mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).default([]),
  }),
  z.object({ type: z.literal(["assistant", "user"]), message: z.object({ content: z.array(block) }) }),
  z.object({
    type: z.literal("result"),
    is_error: z.boolean().default(false),
    subtype: z.string().default("success"),
    result: z.string().default(""),
    total_cost_usd: z.number().optional(),
    // `usage` leaves out subagents, and this counts them.
    modelUsage: z.record(
      z.string(),
      z.object({
        inputTokens: count,
        outputTokens: count,
        cacheReadInputTokens: count,
        cacheCreationInputTokens: count,
      }),
    ).optional(),
    permission_denials: z.array(z.object({ tool_use_id: z.string() })).default([]),
  }),
]);

const HEADLESS = ["claude", "-p", "--output-format", "stream-json", "--verbose", "--strict-mcp-config"] as const;
/** Whatever is not listed is refused, where a terminal would ask. */
const only = (
  tools: string,
  allowed: string[],
) => ["--tools", tools, "--allowedTools", ...allowed, "--permission-mode", "dontAsk"];

const headless: Headless = {
  launch(reach) {
    if ("commands" in reach) {
      return {
        argv: [...HEADLESS, ...only("Bash", reach.commands.map((words) => `Bash(${words.join(" ")} *)`))],
        env: {},
      };
    }
    const { name, command, args, env, url } = reach.server;
    const secret = headerVariables(reach.server);
    const headers = Object.fromEntries(secret.names.map(([header, variable]) => [header, `\${${variable}}`]));
    const entry = command ? { command, args } : { type: url?.endsWith("/sse") ? "sse" : "http", url, headers };
    const config = JSON.stringify({ mcpServers: { [name]: entry } });
    // Claude Code hands its whole environment to a server.
    return {
      argv: [...HEADLESS, "--mcp-config", config, ...only("", [`mcp__${name}`])],
      env: { ...env, ...secret.env },
    };
  },

  read(stdout) {
    const events = eventsIn(stdout, event);
    if (events.length === 0) return undefined;
    const result = events.findLast((event) => event.type === "result");
    const blocks = events.flatMap((event) => "message" in event ? event.message.content : []);
    const unknownTools = blocks.filter(({ content }) => /^<tool_use_error>.*No such tool/.test(String(content)));
    const refused = new Set([...result?.permission_denials ?? [], ...unknownTools].map((row) => row.tool_use_id));
    const down = events.find((event) => event.type === "system")?.mcp_servers
      .find(({ status }) => status === "failed" || status === "needs-auth");
    // Running out of turns or budget has a subtype of its own, and is a result like any other.
    const modelFailed = result?.is_error && !result.subtype.startsWith("error_max");
    const usage = result?.modelUsage && Object.values(result.modelUsage).flatMap((model) => Object.values(model));
    return {
      calls: blocks.filter(({ type }) => type === "tool_use")
        .map(({ id, name, input }) => ({ call: toolCall(name, input), refused: refused.has(id) })),
      answer: result?.result ?? "",
      tokens: usage?.reduce((sum, tokens) => sum + tokens, 0) ?? null,
      costUsd: result?.total_cost_usd ?? null,
      breakdown: down
        ? `Claude Code reports the server "${down.name}" as ${down.status}`
        : modelFailed
        ? result.result || result.subtype
        : result
        ? undefined
        : "Claude Code ended without a result",
    };
  },
};
export default headless;
