import { join } from "node:path";
import * as z from "zod";
import type { Server } from "../../arms/server.ts";
import type { FinishedEvent, ToolResult } from "../../event/event.ts";
import { readJsonc } from "../../sys/jsonc.ts";
import { namesIn } from "../../sys/read.ts";
import { fingerprint } from "../../sys/text.ts";
import { listOf, recordOf } from "../../sys/values.ts";
import { makeLink, remove, writeAtomic, writeJson } from "../../sys/write.ts";
import { eventsIn, GUARD_VARIABLES, headerVariables, type Headless, type Reach } from "../headless.ts";
import { inHome } from "../home.ts";
import { geminiCall } from "./tools.ts";
import { geminiText } from "./result.ts";

const failure = z.object({ type: z.string().default(""), message: z.string().default("") }).optional();
const toolResult = z.object({
  type: z.literal("tool_result"),
  tool_id: z.string(),
  status: z.string(),
  output: z.string().default(""),
  error: failure,
});
const event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("init") }),
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
  z.object({ type: z.literal("tool_use"), tool_id: z.string(), tool_name: z.string(), parameters: z.unknown() }),
  toolResult,
  z.object({
    type: z.literal("result"),
    status: z.string(),
    error: failure,
    // This counts subagents too.
    stats: z.object({ total_tokens: z.number() }).optional(),
  }),
]);

const SETTINGS = "settings.json";

const headless: Headless = {
  reportsCost: false,
  prefersProjectServers: true,

  launch(reach, _, scratch) {
    const server = "server" in reach ? reach.server : undefined;
    const { servers, env } = server ? entryOf(server) : { servers: {}, env: {} };
    const home = join(scratch, fingerprint(JSON.stringify(reach)));
    const policy = join(home, "policy.toml");
    return {
      argv: [
        "gemini",
        ...["--output-format", "stream-json", "--allowed-mcp-server-names", server?.name ?? "none"],
        // Naming a policy would otherwise drop the user's own.
        ...["--policy", inHome(".gemini/policies"), "--policy", policy],
      ],
      env: { ...env, GEMINI_CLI_HOME: home },
      prepare() {
        remove(home);
        writeAtomic(policy, policyOf(reach), { volatile: true });
        mirrorUserFolder(join(home, ".gemini"), servers);
      },
    };
  },

  read(stdout, stderr) {
    const events = eventsIn(stdout, event);
    if (events.length === 0) return undefined;
    const results = new Map(events.filter((event) => event.type === "tool_result").map((end) => [end.tool_id, end]));
    const end = events.findLast((event) => event.type === "result");
    // A message comes in pieces, and the last one is all that follows the last call.
    const last = events.slice(events.findLastIndex(({ type }) => type.startsWith("tool_")) + 1);
    // Running out of turns is a result like any other.
    const hasBroken = end?.status !== "success" && end?.error?.type !== "FatalTurnLimitedError";
    const calls = events.filter((event) => event.type === "tool_use").map((use): FinishedEvent => {
      const call = geminiCall(use.tool_name, use.parameters);
      return { call, id: use.tool_id, result: resultOf(call, results.get(use.tool_id)) };
    });
    // The stream does not say which servers started. This notice may also be about one that did, and was then called.
    const isServerDown = stderr.includes("MCP issues detected") &&
      !calls.some(({ call, result }) => call.mcp && result.outcome !== "refused");
    return {
      events: calls,
      answer: last.map((event) => event.type === "message" ? event.content : "").join(""),
      tokens: end?.stats?.total_tokens ?? null,
      costUsd: null,
      breakdown: isServerDown
        ? "Gemini CLI could not start the server"
        : hasBroken
        ? end?.error?.message || "Gemini CLI ended without a result"
        : undefined,
    };
  },
};
export default headless;

function resultOf(call: FinishedEvent["call"], end: z.output<typeof toolResult> | undefined): ToolResult {
  if (!end) return { outcome: "unfinished", output: "" };
  const output = end.error?.message || end.output;
  if (["policy_violation", "tool_not_registered"].includes(end.error?.type ?? "")) {
    return { outcome: "refused", output };
  }
  const result = geminiText(call, output, end.status !== "success");
  // The stream leaves out a command's exit status.
  return call.tool === "Bash" && result.outcome === "ok" ? { ...result, outcome: "unknown" } : result;
}

/** Without a terminal, whatever needs approval is refused. The lowest priority lets the user's own rules decide first. */
function policyOf(reach: Reach): string {
  const conditions = "server" in reach
    ? ['toolName = "*"', `mcpName = ${JSON.stringify(reach.server.name)}`]
    : reach.commands.some(({ length }) => length === 0)
    ? ['toolName = "run_shell_command"', "allowRedirection = true", "allowCommandSubstitution = true"]
    : [
      'toolName = "run_shell_command"',
      `commandPrefix = ${JSON.stringify(reach.commands.map((words) => words.join(" ")))}`,
    ];
  return ["[[rule]]", ...conditions, 'decision = "allow"', "priority = 0", ""].join("\n");
}

/** A server's entry, which names variables in place of whatever may be secret, and the values of those. */
function entryOf(server: Server): { servers: object; env: Record<string, string> } {
  const { name, command, url, env } = server;
  const reference = (variable: string) => `\${${variable}}`;
  if (!command) {
    const secret = headerVariables(server);
    const headers = Object.fromEntries(secret.names.map(([header, variable]) => [header, reference(variable)]));
    const entry = { type: url?.endsWith("/sse") ? "sse" : "http", url: reference("COCKTAIL_URL"), headers };
    return { servers: { [name]: entry }, env: { ...secret.env, COCKTAIL_URL: url ?? "" } };
  }
  const args = Object.fromEntries(server.args.map((word, index) => [`COCKTAIL_ARG_${index + 1}`, word]));
  const passed = Object.fromEntries(
    [...Object.keys(env), ...GUARD_VARIABLES].map((variable) => [variable, reference(variable)]),
  );
  const entry = { command, args: Object.keys(args).map(reference), env: passed };
  return { servers: { [name]: entry }, env: { ...env, ...args } };
}

/**
 * No flag adds a server, and the user's settings must not be edited. So the run gets a folder of links to the user's
 * own files, in which only the settings are a copy, with the server added.
 */
function mirrorUserFolder(mirror: string, servers: object): void {
  const own = inHome(".gemini");
  const settings = recordOf(readJsonc(join(own, SETTINGS))?.value);
  const security = recordOf(settings.security);
  const redaction = recordOf(security.environmentVariableRedaction);
  // On GitHub Actions, a hook gets only the variables that are allowed here.
  const allowed = [...listOf(redaction.allowed), ...GUARD_VARIABLES];
  writeJson(join(mirror, SETTINGS), {
    ...settings,
    mcpServers: { ...recordOf(settings.mcpServers), ...servers },
    security: { ...security, environmentVariableRedaction: { ...redaction, allowed } },
  }, { volatile: true });
  for (const name of namesIn(own)) if (name !== SETTINGS) makeLink(join(mirror, name), join(own, name));
}
