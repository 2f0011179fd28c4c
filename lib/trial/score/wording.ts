// The words and figures that the terminal, Markdown and HTML forms share.
import { plural } from "../../sys/text.ts";
import type { Attempt } from "../schema.ts";
import type { ArmScore, Comparison, Scorecard } from "./scorecard.ts";
import type { Tally } from "./statistics.ts";

export const UNKNOWN = "-";
export const LEGEND = "Time, tokens, calls and cost are medians. Refuted: claims of success that verification " +
  "disproved. A dash means not observed.";

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${(ms / 60_000).toFixed(1)} min`;
}

export const dollars = (usd: number) => `$${usd.toFixed(usd < 0.1 ? 4 : 2)}`;
export const fraction = ({ successes, runs }: Tally) => `${successes}/${runs}`;
export const range = ([low, high]: readonly [number, number]) => `${Math.round(low * 100)}-${Math.round(high * 100)}%`;

const known = <T>(value: T | null, show: (value: T) => string) => value === null ? UNKNOWN : show(value);
const whole = (count: number) => count.toLocaleString("en-US", { maximumFractionDigits: 1 });

/** The columns of an arm's verified results. */
export const MEASURES: Readonly<Record<string, (arm: ArmScore) => string>> = {
  "Passed": (arm) => arm.runs ? fraction(arm) : UNKNOWN,
  "95% CI": (arm) => known(arm.interval, range),
  "Time": (arm) => known(arm.median_ms, duration),
  "Tokens": (arm) => known(arm.median_tokens, (tokens) => whole(Math.round(tokens))),
  "Calls": (arm) => known(arm.median_calls, whole),
  "Cost": (arm) => known(arm.median_cost_usd, dollars),
  "Traps": (arm) => known(arm.traps_hit, whole),
  "Refuted": (arm) => arm.claimed_successes ? `${arm.refuted_claims}/${arm.claimed_successes}` : UNKNOWN,
};

function describeComparison({ arms, shared_tasks, p, winner }: Comparison): string {
  const sides = arms.map((arm) => `${arm.id} ${fraction(arm)}`).join(" against ");
  const chance = p < 0.001 ? "p<0.001" : `p=${p.toFixed(3)}`;
  return `${sides} on ${plural(shared_tasks, "shared task")}: ${
    winner ? `${winner} is better` : "no clear winner"
  } (${chance})`;
}

/** What follows the table: each heading that has something under it. */
export function notesOf({ arms, comparisons, cautions, problems }: Scorecard): [heading: string, lines: string[]][] {
  const lines = (line: (arm: ArmScore) => string | 0) => arms.flatMap((arm) => line(arm) || []);
  return Object.entries({
    "Head to head": comparisons.map(describeComparison),
    "Caution": cautions,
    "Self-reported, and not compared": lines(({ id, self_reported: own }) =>
      own.runs && `${id} reported success in ${own.successes} of ${plural(own.runs, "run")}`
    ),
    "Not counted (skipped, not started, off its arm, or with no verdict)": lines(({ id, uncounted }) =>
      uncounted && `${id}: ${plural(uncounted, "attempt")}`
    ),
    "Could not be read": problems.map(({ message }) => message),
  }).filter(([, lines]) => lines.length > 0);
}

export function describeAttempt({ outcome, verified, run }: Pick<Attempt, "outcome" | "verified" | "run">): string {
  if (outcome === "skipped") return "skipped";
  if (run?.fault) return run.fault === "timeout" ? "timed out" : "did not start";
  const result = verified === undefined
    ? run?.claimed === null ? "gave no verdict" : `self-reported: ${outcome}`
    : verified
    ? "verified"
    : run?.claimed === "succeeded"
    ? "wrong, but claimed success"
    : "wrong";
  if (run?.other_arms.length) return `${result}; not counted, as it used ${run.other_arms.join(", ")}`;
  return run?.used_arm === false ? `${result}; not counted, as it never used its arm` : result;
}
