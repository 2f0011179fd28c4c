// Decides whether `doctor --require` is met.
import { findArm } from "../arms/arm.ts";
import { didYouMeanClause } from "../sys/nearest.ts";
import type { ArmReport } from "./examine.ts";
import type { Status } from "./status.ts";

export interface Requirement {
  requirement: string;
  met: boolean;
  /** Null when the manifest has no such arm, or the arm no such capability. */
  status: Status | null;
  reason: string;
}

/** Judges `ARM` or `ARM:CAPABILITY`. Only OPERATIONAL meets it. */
export function judgeRequirement(requirement: string, arms: readonly ArmReport[]): Requirement {
  const [id = "", capability] = findArm(arms, requirement) ? [requirement] : requirement.split(/:(.*)/s);
  const unknown = (reason: string) => ({ requirement, met: false, status: null, reason });
  const arm = findArm(arms, id);
  if (!arm) {
    const meant = didYouMeanClause(id, arms.map((arm) => arm.id));
    return unknown(`The manifest has no arm "${id}"${meant}`);
  }
  if (capability !== undefined && !Object.hasOwn(arm.capabilities, capability)) {
    return unknown(
      `${id} does not declare "${capability}"; it has: ${Object.keys(arm.capabilities).join(", ") || "none"}`,
    );
  }
  const status = capability === undefined ? arm.status : arm.capabilities[capability] ?? arm.status;
  return { requirement, met: status === "OPERATIONAL", status, reason: capabilityReason(arm, status) };
}

export function capabilityReason(arm: ArmReport, status: Status): string {
  if (status === arm.status) return arm.reason;
  if (status === "CAPABILITY_UNKNOWN") return "No check proves it: see proves_capabilities";
  return status === "DEGRADED" ? "A trial has just reported a failure" : "Reported by an adapter, and not proven here";
}
