// What a probe saw. Probes only gather this; `status.ts` alone decides what it means.
import type { Unstartable } from "../arms/launch.ts";
import type { Habits, ServerEntry } from "../arms/server.ts";
import type { Secrets } from "../sys/secrets/mod.ts";

/** How a real operation went. `elsewhere`: it worked, on another project. */
export type Work = "passed" | "failed" | "timed_out" | "elsewhere";

export type ProbeFacts =
  | {
    probe: "none";
    why: "external" | "declined" | "unset_variable" | "unreachable_by_design" | "misconfigured" | Unstartable["why"];
  }
  | {
    probe: "shell";
    onPath: boolean;
    check?: "passed" | "failed" | "timed_out";
    /** The check only asks for a version. */
    versionOnly?: boolean;
    /** The manifest says that the check is a real operation. */
    checkIsWork?: boolean;
    binding?: "here" | "elsewhere" | "none";
    work?: Work;
    /** The arm is an MCP server and the check was a shell command, so the server itself was not tested. */
    bypassesArm?: boolean;
  }
  | {
    probe: "stdio" | "http" | "sse";
    /**
     * How far the exchange got.
     * - `broken`: it speaks MCP, but failed before the arm's target_check was called.
     * - `stranger`: it answered with an HTTP status that no MCP server gives.
     * - `oauth`: it needs an OAuth login, whose token only the harness has.
     */
    reached: "absent" | "silent" | "exited" | "not_mcp" | "stranger" | "login" | "oauth" | "broken" | "answered";
    work?: Work;
  }
  | { probe: "page"; reached: "absent" | "silent" | "login" | "error" | "answered"; work?: Work }
  | {
    probe: "websocket";
    reached:
      | "no_instance"
      | "elsewhere"
      | "reloading"
      | "no_port"
      | "refused"
      | "error"
      | "silent"
      | "web_page"
      | "answered";
  }
  | { probe: "gateway"; reached: "absent" | "login" | "answered"; work?: Work };

/** A tool as an MCP server lists it. Nothing in it has been checked. */
export type ListedTool = Record<string, unknown>;

export type Evidence = ProbeFacts & {
  /** The cause, in the tool's own words where it gave any. */
  words: string;
  /** The next step, where the probe knows it better than the status does. */
  next?: string;
  executable?: string;
  protocol?: string;
  /** An MCP server's tools, as it lists them, without those that the harness hides from the agent. */
  tools?: ListedTool[];
  /** The work failed because of how the manifest asked for it, which says nothing about the arm. */
  checkAtFault?: boolean;
  /** The harness's entry that was probed. */
  entry?: ServerEntry;
};

export const isLogin = (reached: string) => reached === "login" || reached === "oauth";

export function needsLogin(evidence: Evidence): boolean {
  return "reached" in evidence && isLogin(evidence.reached);
}

/** Only the harness has an OAuth token, so the arm can be judged only by the calls that an agent has made to it. */
export function needsOAuth(evidence: Evidence): boolean {
  return "reached" in evidence && evidence.reached === "oauth";
}

export function workTimedOut(evidence: Evidence): boolean {
  return "work" in evidence && evidence.work === "timed_out";
}

export const misconfigured = (words: string): Evidence => ({ probe: "none", why: "misconfigured", words });

export interface ProbeContext {
  root: string;
  /** Where the arm's commands run. */
  cwd: string;
  env: Record<string, string>;
  habits: Habits;
  secrets: Secrets;
  /** Aborts when the arm's time is up. */
  signal: AbortSignal;
  /** That moment, by `performance.now()`. */
  endsAt: number;
  seconds: number;
}
