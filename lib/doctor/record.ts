// Hands what the probes found to the gate, which tells the agent.
import type { Arm } from "../arms/arm.ts";
import { taskCapabilities } from "../arms/check.ts";
import { entriesFor } from "../arms/launch.ts";
import { loadManifest } from "../arms/manifest.ts";
import type { ServerEntry } from "../arms/server.ts";
import { type ArmHealth, type ArmState, type HealthReading, updateHealth } from "../gate/health.ts";
import { serversFor } from "../harness/configured-servers.ts";
import { storeOf } from "../store/store.ts";
import type { Workspace } from "../workspace/locate.ts";
import { asHarnessHasIt } from "./as-harness.ts";
import { type Evidence, needsLogin, workTimedOut } from "./evidence.ts";
import { probeArm } from "./probe.ts";
import { LABELS, type Status, statusOf } from "./status.ts";

export interface ProbedArm {
  arm: Arm;
  evidence: Evidence;
  /** Where it differs from what the evidence alone gives. */
  status?: Status;
  /** What its newest real call showed, for an arm that only a harness can check. */
  lastCall?: HealthReading;
}

/** Arms that were not probed keep what was known about them, as long as the manifest has them. */
export function recordFindings(
  workspace: Workspace,
  findings: readonly ProbedArm[],
  servers: readonly ServerEntry[],
): void {
  const ids = new Set(loadManifest(workspace).arms.map(({ id }) => id));
  // The briefing names the newest outages first. One time for all keeps these in the order of the manifest.
  const now = Date.now();
  updateHealth(storeOf(workspace), ({ arms }) => {
    const byId = new Map(arms.filter(({ id }) => ids.has(id)).map((arm) => [arm.id, arm]));
    for (const finding of findings) {
      const { id, unverified } = finding.arm;
      if (unverified) byId.delete(id);
      else byId.set(id, healthOf(finding, servers, byId.get(id)?.seen, now));
    }
    return { arms: [...byId.values()] };
  });
}

const NOT_DOWN: readonly Status[] = ["OPERATIONAL", "TRANSPORT_ONLY", "TARGET_ONLY", "INSTALLED_ONLY"];

/**
 * Why a trial must skip this arm, if it must. The probe alone decides: the full report also weighs recent trials, and a
 * wrong answer is no outage.
 */
export async function whyDown(arm: Arm, workspace: Workspace): Promise<string | undefined> {
  const { check } = arm.probing;
  if (check.by === "nothing" && check.why !== "misconfigured") return undefined;
  const evidence = await probeAndRecord(arm, workspace);
  const status = statusOf(evidence);
  return NOT_DOWN.includes(status) ? undefined : `Doctor finds it ${LABELS[status]}: ${evidence.words}`;
}

/** Probes one arm, and keeps the finding for the gate. */
async function probeAndRecord(arm: Arm, workspace: Workspace): Promise<Evidence> {
  const { servers } = await serversFor(workspace, [arm]);
  const evidence = await probeArm(arm, workspace.root, servers);
  // A trial may start the arm's own command line, which says nothing about the server that a harness has.
  if (evidence.entry || !asHarnessHasIt(arm, workspace.root, servers).note) {
    recordFindings(workspace, [{ arm, evidence }], servers);
  }
  return evidence;
}

function healthOf(
  finding: ProbedArm,
  servers: readonly ServerEntry[],
  before: HealthReading | undefined,
  now: number,
): ArmHealth {
  const { arm, evidence, lastCall } = finding;
  const entries = entriesFor(arm, servers).filter(({ unusable }) => !unusable?.off);
  // Most of a preset's arms are never installed, and an agent has no need to hear of those.
  const isWanted = entries.length > 0 || before !== undefined || !(arm.setup.install ?? arm.setup.install_hint);
  const state = stateOf(finding, isWanted);
  // A probe that proves nothing leaves a real call's word standing, unless the agent no longer has the arm.
  const isGone = evidence.probe === "none" && (evidence.why === "switched_off" || evidence.why === "no_entry");
  const byCall = isGone ? undefined : lastCall ?? (before?.by === "call" ? before : undefined);
  const tasks = taskCapabilities(arm);
  const { proves } = arm.probing;
  // A second server of the same product may well be up while the one that was probed is down.
  const isAnother = (name: string, index: number) =>
    index > 0 && entries.some((entry) => entry.name === name && entry !== entries[0]);
  return {
    id: arm.id,
    usage: { ...arm.usage, servers: arm.usage.servers.filter((name, index) => !isAnother(name, index)) },
    tasks,
    proves: proves.length ? proves : tasks,
    harnesses: [...new Set(entries.map(({ harness }) => harness))],
    seen: state ? { state, by: "doctor", at: now } : byCall,
  };
}

/** Undefined where the probe says nothing about what the agent would meet, as when it lacks a login or a variable. */
function stateOf({ evidence, status }: ProbedArm, isWanted: boolean): ArmState | undefined {
  if (evidence.checkAtFault || needsLogin(evidence) || status === "AMBIGUOUS_IDENTITY") return undefined;
  if (evidence.probe === "none") return evidence.why === "bad_entry" ? "down" : undefined;
  const reached = "reached" in evidence ? evidence.reached : undefined;
  const timedOut = workTimedOut(evidence) ||
    ("check" in evidence && evidence.check === "timed_out");
  switch (statusOf(evidence)) {
    case "OPERATIONAL":
      return "works";
    case "WRONG_PROJECT":
    case "BOUND_ELSEWHERE":
      return "elsewhere";
    case "OFFLINE":
      return isWanted ? "down" : undefined;
    case "NOT_RUNNING":
      return timedOut ? "hangs" : isWanted || evidence.probe !== "websocket" ? "down" : undefined;
    case "DEGRADED":
    case "SOCKET_BOUND_ONLY":
      return timedOut ? "hangs" : "down";
    default:
      return reached === "exited" || reached === "not_mcp" || reached === "stranger" ? "down" : undefined;
  }
}
