// Checks that something listens on the local WebSocket port of an arm's backend.
import { globSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { messageOf } from "../sys/errors.ts";
import { homeDir } from "../sys/home.ts";
import { request } from "../sys/net.ts";
import { within } from "../sys/promises.ts";
import { readText } from "../sys/read.ts";
import type { Check } from "../arms/check.ts";
import { namesThisProject } from "./answers.ts";
import type { Evidence, ProbeContext } from "./evidence.ts";

type WebSocketCheck = Check & { by: "websocket" };
type Seen = Extract<Evidence, { probe: "websocket" }>;

/** The probe asks for this made-up path. At the server's real path, it would be counted as a connected client. */
const LIVENESS_PATH = "/__mcp_liveness__";

const seen = (reached: Seen["reached"], words: string): Seen => ({ probe: "websocket", reached, words });

export async function probeWebSocket(
  { url: address, discovery }: WebSocketCheck,
  context: ProbeContext,
): Promise<Evidence> {
  const url = new URL(address);
  if (url.protocol === "wss:" || !["127.0.0.1", "localhost"].includes(url.hostname)) {
    return {
      probe: "none",
      why: "unreachable_by_design",
      words: "Not probed: only a ws:// address on 127.0.0.1 can be",
    };
  }
  const port = discovery ? livePort(discovery, context.root) : Number(url.port);
  if (typeof port !== "number") return port;
  if (!port) return seen("no_port", "The address names no port");
  const answer = await askToUpgrade(port, context.seconds * 1000);
  if (answer.reached !== "refused" || url.hostname !== "localhost") return answer;
  // `localhost` may be served on ::1 only. Deno may connect only to 127.0.0.1, so that is tried with `request`, which
  // uses curl.
  return await request(`http://[::1]:${port}${LIVENESS_PATH}`, context).then(
    async ({ status, body }) => (await body?.cancel(), afterStatus(status, port)),
    () => answer,
  );
}

function afterStatus(status: number, port: number): Seen {
  return status === 200
    ? seen("web_page", `Port ${port} serves a web page, not a WebSocket`)
    : seen("answered", `A listener answers on port ${port}`);
}

async function askToUpgrade(port: number, ms: number): Promise<Seen> {
  const silent = seen("silent", `Something holds port ${port}, and does not answer`);
  try {
    using socket = await Deno.connect({ hostname: "127.0.0.1", port, signal: AbortSignal.timeout(ms) });
    const headers = [
      `Host: 127.0.0.1:${port}`,
      "Upgrade: websocket",
      "Connection: Upgrade",
      "Sec-WebSocket-Version: 13",
    ];
    const key = `Sec-WebSocket-Key: ${crypto.getRandomValues(new Uint8Array(16)).toBase64()}`;
    await socket.write(
      new TextEncoder().encode([`GET ${LIVENESS_PATH} HTTP/1.1`, ...headers, key, "", ""].join("\r\n")),
    );
    const reply = new Uint8Array(64);
    if (await within(socket.read(reply), ms) === undefined) return silent;
    return afterStatus(Number(/^HTTP\/\S+ (\d+)/.exec(new TextDecoder().decode(reply))?.[1]), port);
  } catch (error) {
    if (error instanceof DOMException) return silent;
    return error instanceof Deno.errors.ConnectionRefused
      ? seen("refused", `Nothing listens on port ${port}`)
      : seen("error", messageOf(error));
  }
}

const statusSchema = z.object({
  ws_port: z.coerce.number().int().min(1).max(65_535),
  project_path: z.string().catch(""),
  last_heartbeat: z.string().catch(""),
  reloading: z.boolean().catch(false),
});

/** The port of the live instance that serves this workspace, from the status files that instances write. */
function livePort(
  { status_glob, max_age_seconds }: NonNullable<WebSocketCheck["discovery"]>,
  root: string,
): number | Seen {
  const cwd = /^~[\\/]/.test(status_glob) ? homeDir() ?? root : root;
  const live = globSync(status_glob.replace(/^~[\\/]/, ""), { cwd }).flatMap((file) => {
    try {
      return [statusSchema.parse(JSON.parse(readText(resolve(cwd, file)) ?? ""))];
    } catch {
      // An instance may be rewriting its file.
      return [];
    }
  }).filter(({ last_heartbeat }) => !(Date.now() - Date.parse(last_heartbeat) > max_age_seconds * 1000));
  if (live.length === 0) return seen("no_instance", `No live instance in ${status_glob}`);
  const ours = live.find(({ project_path }) => namesThisProject(project_path, root));
  if (!ours) {
    return seen(
      "elsewhere",
      `Serves ${live.map(({ project_path }) => project_path || "an unnamed project").join(", ")}`,
    );
  }
  return ours.reloading ? seen("reloading", "The instance for this project is reloading") : ours.ws_port;
}
