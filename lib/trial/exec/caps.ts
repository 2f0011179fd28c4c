// Caps on what one execution may spend. They are checked between attempts, so that none is cut short and wasted.
import type { AgentRun } from "../schema.ts";

const KINDS = ["cost_usd", "tokens"] as const;
type Spend = typeof KINDS[number];
export type Caps = Partial<Record<Spend, number>>;

/**
 * How many attempts may time out while no run has yet reported what it spent. After that the cap cannot be enforced,
 * and the execution stops.
 */
const MAX_TIMEOUTS_WITHOUT_RATE = 2;

export interface Stop {
  cap: Spend;
  limit: number;
  /** With an estimate for the attempts that were cut off. Null when nothing shows it, so that the cap cannot be kept. */
  spent: number | null;
}

export class Spending {
  /** What this execution's agents reported. */
  readonly total: Record<Spend, number | null> = { cost_usd: null, tokens: null };
  readonly #unreported = new Set<Spend>();
  /**
   * The totals of the runs that reported their spend. A harness reports only when it ends, so a run that timed out or
   * broke down is charged for its time at this average rate.
   */
  readonly #pace = { cost_usd: { amount: 0, ms: 0 }, tokens: { amount: 0, ms: 0 } };
  readonly #cutOffMs = { cost_usd: 0, tokens: 0 };
  #timeouts = 0;

  /** `earlier` runs of the trial help to estimate the rate of spending. They do not count towards the caps. */
  constructor(private caps: Caps, earlier: readonly AgentRun[]) {
    for (const run of earlier) this.#learnPace(run);
  }

  add(run: AgentRun): void {
    this.#learnPace(run);
    if (run.fault === "timeout") this.#timeouts++;
    for (const kind of KINDS) {
      const amount = run[kind];
      if (amount !== null) this.total[kind] = rounded((this.total[kind] ?? 0) + amount);
      else if (run.fault) this.#cutOffMs[kind] += run.ms;
      else this.#unreported.add(kind);
    }
  }

  /** Why no further attempt may start. */
  stop(): Stop | undefined {
    for (const cap of KINDS) {
      const [limit, { amount, ms }] = [this.caps[cap], this.#pace[cap]];
      if (limit === undefined) continue;
      const spent = rounded((this.total[cap] ?? 0) + (ms && this.#cutOffMs[cap] * amount / ms));
      if (spent >= limit) return { cap, limit, spent };
      if (this.#unreported.has(cap) || (!ms && this.#timeouts > MAX_TIMEOUTS_WITHOUT_RATE)) {
        return { cap, limit, spent: null };
      }
    }
  }

  #learnPace(run: AgentRun): void {
    for (const kind of KINDS) {
      const amount = run[kind];
      if (amount === null) continue;
      this.#pace[kind].amount += amount;
      this.#pace[kind].ms += run.ms;
    }
  }
}

/** Removes floating-point error, so that ten runs at 0.10 reach a cap of 1. */
const rounded = (amount: number) => Number(amount.toFixed(9));
