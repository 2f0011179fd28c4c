// The command with which a harness gets a server's short-lived headers.
import * as z from "zod";
import { run, shell } from "../sys/process.ts";
import type { Secrets } from "../sys/secrets/mod.ts";
import { tryParseJson } from "../sys/values.ts";
import type { Launch } from "./launch.ts";
import type { Habits, Server } from "./server.ts";

const HELPER_MS = 10_000;

interface HelperContext {
  habits: Habits;
  cwd: string;
  env: Record<string, string>;
  /** The helper's headers are added to it, so that they are masked in output. */
  secrets: Secrets;
  signal?: AbortSignal;
}

/** Runs the server's helper, if it has one. It throws if the helper fails. */
export async function helperHeaders(
  { name, url }: Server,
  { habits: { headersHelper, ambient }, cwd, env: own, secrets, signal }: HelperContext,
): Promise<Record<string, string>> {
  if (!headersHelper || !url) return {};
  const env = { ...ambient, ...own, CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: url };
  const { code, stdout, stderr } = await run(shell(headersHelper), { cwd, env, signal, timeoutMs: HELPER_MS });
  const headers = z.record(z.string(), z.string()).safeParse(tryParseJson(stdout)).data;
  if (code !== 0 || !headers) {
    // What it printed on stdout may be a token.
    const why = code ? `exit ${code}: ${stderr.trim() || "it gave no reason"}` : "no JSON object of texts";
    throw new Error(`Its headersHelper gave ${why}`);
  }
  secrets.addHeaders(headers);
  return headers;
}

/**
 * Adds the helper's headers to the server. If the helper fails, none are added and nothing is thrown: the arm's probe
 * runs the helper too, and reports the failure.
 */
export async function withHelperHeaders(launch: Launch): Promise<Launch> {
  const { server, entry, folder: cwd, arm: { env }, secrets } = launch;
  if (!server || !entry) return launch;
  const headers = await helperHeaders(server, { habits: entry.habits, cwd, env, secrets }).catch(() => ({}));
  return { ...launch, server: { ...server, headers: { ...server.headers, ...headers } } };
}
