import type { RunIn, Sandbox } from "../support/sandbox.ts";
import { fixtureServer } from "../support/mcp.ts";

export const QUERY = { name: "query", arguments: { sql: "select 1" } };

/** For probes that are meant to answer, however loaded the machine is. */
export const PATIENT = ["--timeout", "40"];

export function stdioArm(script: string, args: string[] = [], fields: object = {}) {
  const [command, ...rest] = fixtureServer(script, ...args);
  return { type: "mcp", command, args: rest, ...fields };
}

/** Runs doctor on these arms, keyed by id. */
export async function doctor(box: Sandbox, arms: Record<string, object>, flags: string[] = [], how?: RunIn) {
  box.write("mcp-cocktail.json", { arms: Object.entries(arms).map(([id, arm]) => ({ id, ...arm })) });
  const result = await box.run(["doctor", "--json", ...flags.includes("--timeout") ? [] : PATIENT, ...flags], how);
  const report = JSON.parse(result.stdout || "{}");
  const rows = Object.fromEntries((report.arms ?? []).map((arm) => [arm.id, arm]));
  const statuses = Object.fromEntries((report.arms ?? []).map(({ id, status }) => [id, status]));
  return { ...result, report, rows, statuses };
}

/** Each case is an arm and the status that it must get. */
export function split(cases: Record<string, [object, string]>) {
  const part = (index: number) => Object.fromEntries(Object.entries(cases).map(([id, pair]) => [id, pair[index]]));
  return { arms: part(0), expected: part(1) };
}
