// From evidence to a status. Nothing here does I/O.
import type { Observation } from "../gate/health.ts";
import type { ProbeFacts, Work } from "./evidence.ts";

export const LABELS = {
  OPERATIONAL: "OPERATIONAL",
  TRANSPORT_ONLY: "TRANSPORT ONLY",
  TARGET_ONLY: "DELIVERY UNVERIFIED",
  INSTALLED_ONLY: "INSTALLED?",
  DEGRADED: "DEGRADED",
  SOCKET_BOUND_ONLY: "BOUND_ONLY (P4)",
  BOUND_ELSEWHERE: "WRONG_PROJECT (P4)",
  WRONG_PROJECT: "WRONG_PROJECT (P4)",
  NOT_RUNNING: "NOT_RUNNING",
  OFFLINE: "OFFLINE",
  UNCONFIGURED: "UNCONFIGURED",
  EXTERNAL_CHECK_REQUIRED: "EXTERNAL CHECK",
  AMBIGUOUS_IDENTITY: "AMBIGUOUS IDENTITY",
  EXECUTION_REPORTED: "EXECUTION REPORTED",
  CAPABILITY_UNKNOWN: "CAPABILITY UNKNOWN",
} as const;

export type Status = keyof typeof LABELS;

/** What is known about an arm apart from its probe. */
export interface Circumstances {
  setupScriptMissing?: boolean;
  /** Its newest observation, if that is fresh. */
  observed?: Observation;
  /** Another product answered through the same executable. */
  hasRival?: boolean;
  /** Its newest real call, for a server that only the harness can check. */
  lastCall?: { worked: boolean; ageMs: number };
}

/** How long a real call stands in for a probe. */
const CALL_COUNTS_MS = 3_600_000;
const UNPROVEN: readonly Status[] = ["TRANSPORT_ONLY", "TARGET_ONLY", "SOCKET_BOUND_ONLY", "INSTALLED_ONLY"];
export const ANSWERING: readonly Status[] = ["OPERATIONAL", "TRANSPORT_ONLY", "INSTALLED_ONLY"];

export function statusOf(
  facts: ProbeFacts,
  { setupScriptMissing, observed, hasRival, lastCall }: Circumstances = {},
): Status {
  const status = probed(facts);
  if (lastCall && lastCall.ageMs < CALL_COUNTS_MS) return lastCall.worked ? "OPERATIONAL" : "DEGRADED";
  if (status === "OFFLINE" && setupScriptMissing) return "UNCONFIGURED";
  const justFailed = observed && observed.outcome !== "succeeded" && observed.operation !== "doctor";
  if (UNPROVEN.includes(status) && justFailed) return "DEGRADED";
  return hasRival && ANSWERING.includes(status) ? "AMBIGUOUS_IDENTITY" : status;
}

/** One call proves only what the manifest says it does, and an adapter's report proves nothing. */
export function capabilityStatus(arm: Status, proven: boolean, observed: Observation | undefined): Status {
  if (arm !== "OPERATIONAL" && arm !== "TRANSPORT_ONLY" && arm !== "TARGET_ONLY") return arm;
  if (arm === "OPERATIONAL" && proven) return "OPERATIONAL";
  if (!observed) return "CAPABILITY_UNKNOWN";
  if (observed.outcome !== "succeeded") return "DEGRADED";
  return observed.operation === "doctor" && observed.classification === "OPERATIONAL"
    ? "OPERATIONAL"
    : "EXECUTION_REPORTED";
}

const AFTER_WORK: Record<Work, Status> = {
  passed: "OPERATIONAL",
  failed: "DEGRADED",
  timed_out: "DEGRADED",
  elsewhere: "WRONG_PROJECT",
};

function probed(facts: ProbeFacts): Status {
  if (facts.probe === "none") return facts.why === "external" ? "EXTERNAL_CHECK_REQUIRED" : "UNCONFIGURED";
  if (facts.probe === "shell") {
    const status = byShell(facts);
    return status === "OPERATIONAL" && facts.bypassesArm ? "TARGET_ONLY" : status;
  }
  if (facts.probe === "websocket") return BY_WEBSOCKET[facts.reached];
  if (facts.reached === "oauth") return "EXTERNAL_CHECK_REQUIRED";
  if (facts.reached === "absent") return "OFFLINE";
  if (facts.work) return AFTER_WORK[facts.work];
  if (facts.probe === "gateway") return facts.reached === "login" ? "UNCONFIGURED" : "INSTALLED_ONLY";
  if (facts.probe === "page") {
    return facts.reached === "answered"
      ? "TARGET_ONLY"
      : facts.reached === "silent"
      ? "SOCKET_BOUND_ONLY"
      : "NOT_RUNNING";
  }
  if (facts.reached === "answered") return "TRANSPORT_ONLY";
  if (facts.reached === "broken") return "DEGRADED";
  if (facts.probe === "stdio") return facts.reached === "silent" ? "DEGRADED" : "INSTALLED_ONLY";
  return facts.reached === "stranger" ? "UNCONFIGURED" : "SOCKET_BOUND_ONLY";
}

function byShell(
  { onPath, check, binding, work, versionOnly, checkIsWork }: Extract<ProbeFacts, { probe: "shell" }>,
): Status {
  const down = onPath || check === "passed" ? "NOT_RUNNING" : "OFFLINE";
  if (check === "timed_out") return "DEGRADED";
  if (check === "failed" || binding === "none") return down;
  if (binding === "elsewhere") return "BOUND_ELSEWHERE";
  if (work) return work === "failed" || work === "timed_out" ? down : AFTER_WORK[work];
  if (!check) return onPath ? "INSTALLED_ONLY" : "OFFLINE";
  if (versionOnly && !binding) return "INSTALLED_ONLY";
  return checkIsWork ? "OPERATIONAL" : "TRANSPORT_ONLY";
}

const BY_WEBSOCKET = {
  no_instance: "NOT_RUNNING",
  elsewhere: "BOUND_ELSEWHERE",
  reloading: "TRANSPORT_ONLY",
  no_port: "UNCONFIGURED",
  refused: "NOT_RUNNING",
  error: "OFFLINE",
  silent: "SOCKET_BOUND_ONLY",
  web_page: "SOCKET_BOUND_ONLY",
  answered: "TRANSPORT_ONLY",
} as const;
