// Finds arms that are different products with the same executable name. Only one of them can be first on PATH.
import type { Arm } from "../arms/arm.ts";
import { canonicalJson } from "../sys/values.ts";
import type { Evidence } from "./evidence.ts";
import { ANSWERING, statusOf } from "./status.ts";

/** For each arm whose answer may have come from another product, the warning that says so. */
export function rivalWarnings(probed: readonly { arm: Arm; evidence: Evidence }[]): Map<Arm, string> {
  const answering = probed.filter(({ evidence }) => ANSWERING.includes(statusOf(evidence)));
  return new Map(
    rivalGroups(answering.map(({ arm }) => arm)).flatMap((group) => {
      const winner = answering.find(({ arm }) => arm === group[0])?.evidence.executable;
      const ids = group.map(({ id }) => id).join(", ");
      return group.map((
        arm,
      ) => [arm, `${ids} are different products with one executable name. ${winner} answered for all.`]);
    }),
  );
}

/**
 * Groups of arms that come from different sources, yet were probed with the same executable name, arguments and check.
 * Only one product of a group can have answered.
 */
function rivalGroups(answering: readonly Arm[]): Arm[][] {
  const candidates = answering.filter((arm) => /^[^\\/]+$/.test(executableOf(arm) ?? ""));
  const question = (arm: Arm) =>
    canonicalJson([executableOf(arm), "args" in arm && arm.args, arm.env, arm.probing.check]);
  return [...Map.groupBy(candidates, question).values()].filter((group) => {
    const oneProduct = group.every(({ probing }) => probing.group && probing.group === group[0]?.probing.group);
    return !oneProduct && new Set(group.flatMap((arm) => sourceOf(arm) || [])).size > 1;
  });
}

function executableOf(arm: Arm): string | undefined {
  const { check } = arm.probing;
  if (check.by === "shell") return check.executable;
  return check.by === "call" && arm.kind === "stdio" ? arm.command.join(" ") : undefined;
}

function sourceOf({ setup: { install, install_hint } }: Arm): string | undefined {
  return [install?.command, install?.package_url].filter(Boolean).join(" ") || install?.docs_url || install_hint;
}
