// Probes an MCP server: opens a session, lists its tools, and makes the arm's target_check if it has one.
import { checkSendable } from "../../sys/net.ts";
import { messageOf } from "../../sys/errors.ts";
import { within } from "../../sys/promises.ts";
import { plural } from "../../sys/text.ts";
import { which } from "../../sys/which.ts";
import { helperHeaders } from "../../arms/headers-helper.ts";
import type { TargetCheck } from "../../arms/schema.ts";
import type { Server } from "../../arms/server.ts";
import { absenceOf } from "../answers.ts";
import { type Evidence, isLogin, type ProbeContext } from "../evidence.ts";
import { noReply } from "../page-probe.ts";
import { Breakdown, type Channel } from "./channel.ts";
import { httpChannel, sseChannel } from "./http.ts";
import { McpSession } from "./session.ts";
import { stdioChannel } from "./stdio.ts";
import { checkTarget } from "./target-check.ts";

type Seen = Omit<Extract<Evidence, { probe: "stdio" | "http" | "sse" }>, "probe">;

const DISCOVERY_MS = 1500;

export function probeServer(server: Server, call: TargetCheck | undefined, context: ProbeContext): Promise<Evidence> {
  return server.url ? probeHttp(server, server.url, call, context) : probeStdio(server, call, context);
}

async function probeStdio(server: Server, call: TargetCheck | undefined, context: ProbeContext): Promise<Evidence> {
  const { command = server.name, args } = server;
  const env = { ...context.habits.ambient, ...server.env };
  const executable = which(command, { cwd: context.cwd, env });
  if (!executable) return { probe: "stdio", reached: "absent", words: absenceOf(command) };
  const attempt = (discoveryMs: number) =>
    probeThrough(stdioChannel([executable, ...args], env, context), call, context, discoveryMs);
  let seen = await attempt(discoveryWaitOf(context));
  // Some older servers exit on a method that they do not know.
  if (seen.reached === "exited" && !context.signal.aborted) {
    seen = await attempt(0).then((again) => again.reached === "silent" ? seen : again);
  }
  return { probe: "stdio", executable, ...seen };
}

async function probeHttp(
  server: Server,
  url: string,
  call: TargetCheck | undefined,
  context: ProbeContext,
): Promise<Evidence> {
  const headers = { ...server.headers, ...await helperHeaders(server, context) };
  checkSendable(url, headers);
  const streamable = context.habits.transport === "sse"
    ? undefined
    : await probeThrough(httpChannel(url, headers, context), call, context, discoveryWaitOf(context), url);
  if (streamable && streamable.reached !== "not_mcp") return { probe: "http", ...streamable };
  try {
    return { probe: "sse", ...await probeThrough(await sseChannel(url, headers, context), call, context, 0, url) };
  } catch (error) {
    if (!(error instanceof Breakdown)) {
      return streamable ? { probe: "http", ...streamable } : { probe: "sse", ...noReply(error, url, context) };
    }
    const { reached, message } = error;
    // A working Streamable HTTP server may refuse this GET too, so the answer to the earlier POST explains more.
    const words = streamable && !isLogin(reached) ? streamable.words : message;
    return { probe: streamable ? "http" : "sse", reached, words };
  }
}

const discoveryWaitOf = ({ seconds }: ProbeContext) => Math.min(DISCOVERY_MS, seconds * 250);

async function probeThrough(
  opened: Channel,
  call: TargetCheck | undefined,
  context: ProbeContext,
  discoveryMs: number,
  url?: string,
): Promise<Seen> {
  await using channel = opened;
  const session = new McpSession(channel, context);
  let seen: Seen;
  try {
    const { startSeconds, offers = () => true } = context.habits;
    const opening = session.open(discoveryMs).then(() => true);
    // The harness's time limit is extended by the wait for `server/discover`, a request that the harness does not send.
    if (!await (startSeconds ? within(opening, startSeconds * 1000 + discoveryMs) : opening)) {
      throw new Breakdown("silent", `It did not start in the ${startSeconds} s that its harness allows`);
    }
    const tools = await session.listTools();
    const offered = tools.filter(({ name }) => offers(String(name)));
    seen = {
      reached: "answered",
      tools: offered,
      words: `Answers MCP ${session.protocol} with ${plural(tools.length, "tool")}; none was called`,
      ...(call && await checkTarget(session, call, tools, context)),
    };
  } catch (error) {
    seen = afterFailure(error, session, context, url);
  }
  const remark = await channel.remark?.();
  return {
    ...seen,
    protocol: session.protocol,
    words: remark && seen.reached !== "exited" ? `${seen.words} (${remark})` : seen.words,
  };
}

function afterFailure(error: unknown, { protocol }: McpSession, context: ProbeContext, url: string | undefined): Seen {
  const words = error === context.signal.reason ? `No answer in ${context.seconds} s` : messageOf(error);
  if (error instanceof Breakdown && (!protocol || isLogin(error.reached))) return { reached: error.reached, words };
  if (protocol) return { reached: "broken", words: `After the handshake: ${words}` };
  return url ? noReply(error, url, context) : { reached: "silent", words };
}
