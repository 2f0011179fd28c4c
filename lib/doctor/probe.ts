// Runs the one check that an arm has, within a time limit.
import { type Arm, isServer } from "../arms/arm.ts";
import type { Check } from "../arms/check.ts";
import { type Launch, launchOf } from "../arms/launch.ts";
import type { ServerEntry } from "../arms/server.ts";
import { messageOf } from "../sys/errors.ts";
import { statOf } from "../sys/read.ts";
import { clip } from "../sys/text.ts";
import { type Evidence, misconfigured, type ProbeContext } from "./evidence.ts";
import { probeServer } from "./mcp/probe.ts";
import { probePage } from "./page-probe.ts";
import { probeShell } from "./shell-probe.ts";
import { statusOf } from "./status.ts";
import { probeWebSocket } from "./websocket-probe.ts";

export const DEFAULT_SECONDS = 15;
/** A harness may wait ten minutes for a server to start. Doctor adds at most this much to its own limit. */
const MAX_START_SECONDS = 120;
const MAX_WORDS = 240;

/**
 * Gathers evidence about one arm. If both `limit` and the arm give a time limit, the shorter applies. Secrets are
 * masked in the evidence's `words`.
 */
export async function probeArm(
  arm: Arm,
  root: string,
  entries: readonly ServerEntry[],
  limit?: number,
): Promise<Evidence> {
  const { check, ignored } = arm.probing;
  const launch = launchOf(arm, root, entries);
  if (!launch || check.by === "nothing") return declined(check);
  const { entry, unset, unstartable, secrets } = launch;
  if (unstartable) return { probe: "none", ...unstartable };
  if (unset.length) {
    return { probe: "none", why: "unset_variable", words: `Not set in the environment: ${unset.join(", ")}`, entry };
  }
  const habits = entry?.habits ?? {};
  const usual = Math.max(DEFAULT_SECONDS, check.by === "call" && check.call?.timeout_seconds || 0) +
    Math.min(habits.startSeconds ?? 0, MAX_START_SECONDS);
  const seconds = Math.min(limit ?? Infinity, arm.probing.seconds ?? limit ?? usual, 86_400);
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), seconds * 1000);
  const endsAt = performance.now() + seconds * 1000;
  const context = {
    root,
    cwd: launch.folder,
    env: launch.arm.env,
    habits,
    secrets,
    signal: deadline.signal,
    endsAt,
    seconds,
  };
  const seen = await runCheck(launch, context)
    .catch((error) => misconfigured(messageOf(error) || "Its pattern took too long"));
  clearTimeout(timer);
  // Also ends whatever request is still open.
  deadline.abort();
  const evidence = ignored && statusOf(seen) === "OPERATIONAL" ? misconfigured(ignored) : seen;
  return { ...evidence, entry, words: clip(secrets.redact(evidence.words.slice(0, 100_000)), MAX_WORDS) };
}

function declined(check: Check): Evidence {
  return check.by === "nothing"
    ? { probe: "none", why: check.why, words: check.words }
    : misconfigured("It may not be started");
}

async function runCheck({ arm, server }: Launch, context: ProbeContext): Promise<Evidence> {
  if (!statOf(context.cwd)?.isDirectory) return misconfigured(`Its "cwd" is not a folder: ${arm.cwd}`);
  const { check } = arm.probing;
  switch (check.by) {
    case "nothing":
      return declined(check);
    case "shell":
      return { ...await probeShell(check, context), bypassesArm: isServer(arm) };
    case "page":
      return await probePage(check, context);
    case "websocket":
      return await probeWebSocket(check, context);
    case "call": {
      if (arm.kind === "gateway") {
        return await (await import("./gateway-probe.ts")).probeGateway(check.call, arm.api, context);
      }
      // With nothing else to go by, a server is looked for under its own name.
      const [name = arm.id] = arm.usage.servers;
      return await probeServer(
        server ?? { name, command: name, args: [], env: arm.env, headers: {} },
        check.call,
        context,
      );
    }
  }
}
