// Probes a manifest's arms and puts the findings together.
import { resolve } from "node:path";
import { type Arm, isServer } from "../arms/arm.ts";
import { taskCapabilities } from "../arms/check.ts";
import type { HealthReading, Observation } from "../gate/health.ts";
import { serversFor } from "../harness/configured-servers.ts";
import { MAX_CHILDREN } from "../sys/process.ts";
import { mapPooled } from "../sys/promises.ts";
import { exists } from "../sys/read.ts";
import { redact } from "../sys/secrets/mod.ts";
import { ago, clip } from "../sys/text.ts";
import type { Workspace } from "../workspace/locate.ts";
import { namesThisProject } from "./answers.ts";
import { probeAsHarness } from "./as-harness.ts";
import { rivalWarnings } from "./collisions.ts";
import { type ToolListCost, toolListCost } from "./cost.ts";
import { type Evidence, needsLogin, needsOAuth } from "./evidence.ts";
import { type History, lastCallTo, readObservations, type ServerUse, useOf } from "./history.ts";
import { nextStep } from "./next-step.ts";
import { recordFindings } from "./record.ts";
import { capabilityStatus, type Circumstances, LABELS, type Status, statusOf } from "./status.ts";

export interface ArmReport {
  id: string;
  aliases: string[];
  name: string;
  status: Status;
  label: string;
  reason: string;
  /** Where the harness and the manifest, or the harness and the probe, differ. */
  notes: string[];
  next: string | null;
  probe: Evidence["probe"];
  protocol: string | null;
  tools: ToolListCost | null;
  /** Its server's real calls. Null where no history was read. */
  history: ServerUse | null;
  needs_login: boolean;
  /** The status of each capability that the arm declares. */
  capabilities: Record<string, Status>;
}

export interface ExamineOptions {
  /** Seconds for each arm. */
  timeout?: number;
  history?: History;
  /** Called with the arms that have yet to answer. */
  onProgress?(waiting: string[]): void;
}

export const AT_ONCE = Math.min(24, MAX_CHILDREN);
const NO_STAND_IN =
  'To have the agent pointed to another arm while this one is down, give both the same "capabilities" in the manifest.';
const [FRESH_MS, CLOCK_SKEW_MS] = [300_000, 5000];

/** What it finds is also kept for the gate. */
export async function examine(
  workspace: Workspace,
  arms: readonly Arm[],
  { timeout, history, onProgress }: ExamineOptions = {},
): Promise<{ arms: ArmReport[]; warnings: string[] }> {
  if (arms.length === 0) return { arms: [], warnings: [] };
  const { root } = workspace;
  const waiting = new Set(arms.map(({ id }) => id));
  onProgress?.([...waiting]);
  const { servers, problems } = await serversFor(workspace, arms);
  const probed = await mapPooled(arms, AT_ONCE, async (arm) => {
    const found = await probeAsHarness(arm, root, servers, timeout);
    waiting.delete(arm.id);
    onProgress?.([...waiting]);
    return { arm, ...found };
  });
  const rivals = rivalWarnings(probed);
  const observations = Map.groupBy(freshObservations(root), ({ arm }) => arm);

  const findings = probed.map(({ arm, evidence, notes }) => {
    const own = observations.get(arm.id) ?? [];
    const script = arm.setup.setup_script;
    const lastCall = needsOAuth(evidence) ? lastCallTo(arm, workspace, history) : undefined;
    const circumstances: Circumstances = {
      setupScriptMissing: script ? !exists(resolve(root, script)) : false,
      observed: own.at(-1),
      hasRival: rivals.has(arm),
      lastCall: lastCall && { worked: lastCall.state === "works", ageMs: Date.now() - lastCall.at },
    };
    const status = statusOf(evidence, circumstances);
    const changedBecause: Partial<Record<Status, string>> = {
      UNCONFIGURED: `${evidence.words}, and ${script} is missing`,
      DEGRADED: trialWords(own.at(-1)),
      AMBIGUOUS_IDENTITY: rivals.get(arm),
    };
    const report: ArmReport = {
      id: arm.id,
      aliases: arm.aliases,
      name: arm.name,
      status,
      label: LABELS[status],
      reason: lastCall
        ? `${evidence.words}. ${callWords(lastCall)}`
        : status !== statusOf(evidence) && changedBecause[status] || evidence.words,
      notes: [...notes, ...lacksStandIn(arm, status, arms) ? [NO_STAND_IN] : []],
      next: nextStep(arm, status, evidence),
      probe: evidence.probe,
      protocol: evidence.protocol ?? null,
      tools: evidence.tools ? toolListCost(evidence.tools) : null,
      history: useOf(arm, history),
      needs_login: needsLogin(evidence),
      capabilities: capabilitiesOf(arm, status, lastCall ? [] : arm.probing.proves, own),
    };
    return { arm, evidence, status, lastCall, report };
  });
  recordFindings(workspace, findings, servers);
  const unread = arms.some(({ written }) => written.imported) ? problems : [];
  return {
    arms: findings.map(({ report }) => report),
    warnings: [...new Set(rivals.values()), ...unread.map(({ at, message }) => `${message} (${at})`)],
  };
}

/** Cocktail cannot tell that two servers reach the same thing, so only the user can make them alternatives. */
function lacksStandIn(arm: Arm, status: Status, arms: readonly Arm[]): boolean {
  const isBroken = status === "DEGRADED" || status === "NOT_RUNNING" || status === "OFFLINE";
  return isBroken && isServer(arm) && arms.length > 1 && taskCapabilities(arm).length === 0;
}

function capabilitiesOf({ capabilities }: Arm, status: Status, proven: string[], observed: Observation[]) {
  return Object.fromEntries(capabilities.map((tag) => [
    tag,
    capabilityStatus(status, proven.includes(tag), observed.findLast(({ capability }) => capability === tag)),
  ]));
}

function trialWords(observed: Observation | undefined): string | undefined {
  return observed &&
    `A trial has just reported "${observed.outcome}": ${clip(redact(observed.detail ?? "no detail"), 160)}`;
}

function callWords({ state, at }: HealthReading): string {
  return `Its last real call ${state === "works" ? "worked" : "failed"} ${ago(Date.now() - at)}`;
}

/** Oldest first. */
function freshObservations(root: string): Observation[] {
  const timeOf = ({ observed_at }: Observation) => Date.parse(observed_at);
  return readObservations(root).filter((row) => {
    const age = Date.now() - timeOf(row);
    return age >= -CLOCK_SKEW_MS && age <= FRESH_MS && row.layer === "target_operation" &&
      namesThisProject(row.project_identity ?? "", root);
  }).sort((a, b) => timeOf(a) - timeOf(b));
}
