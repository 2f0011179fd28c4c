import type { Outcome } from "../../event/event.ts";
import type { ArmNames } from "../../rules/compile.ts";
import type { KnownRules } from "../known.ts";
import { type Cluster, Clusters, type Gathered } from "./clusters.ts";
import { type OnProgress, type ReadSummary, replay } from "./replay.ts";
import type { Sources } from "./sources.ts";
import { armsUsedBy, Step } from "./step.ts";
import { Thread } from "./thread.ts";

export interface Use {
  name: string;
  calls: number;
  failures: number;
  failure_rate: number;
}

export interface Sweep extends ReadSummary {
  /** Every call that an agent made, whatever came of it. */
  calls: number;
  /** Those that ran and failed. */
  failures: number;
  refused: number;
  cancelled: number;
  unfinished: number;
  tokens: number;
  sessions: { id: string; harness: string; subagents: number; calls: number; failures: number; tokens: number }[];
  /** Shell calls are counted under their program. */
  tools: Use[];
  arms: Use[];
  clusters: Cluster[];
  /** Failures that are not the tool's doing. */
  not_traps: Cluster[];
  /** Rare failures that are in the totals but in no cluster. */
  unclustered: number;
}

const MAX_NAMES = 5000;

class UseCounts {
  readonly #counts = new Map<string, { calls: number; failures: number }>();

  add(name: string, failed: boolean): void {
    let counts = this.#counts.get(name);
    if (!counts) {
      const key = this.#counts.size < MAX_NAMES ? structuredClone(name) : "(others)";
      this.#counts.set(key, counts = this.#counts.get(key) ?? { calls: 0, failures: 0 });
    }
    counts.calls++;
    if (failed) counts.failures++;
  }

  ranked(): Use[] {
    return [...this.#counts].map(([name, counts]) => ({
      name,
      ...counts,
      failure_rate: counts.failures / counts.calls,
    }))
      .sort((a, b) => b.calls - a.calls || b.failures - a.failures);
  }
}

/** Gives the arms that a step uses. Without commands, its tool's names decide that, and the same few come again and again. */
function armFinder(arms: readonly ArmNames[]): (step: Step) => string[] {
  const byNames = new Map<string, string[]>();
  return ({ call, commands }) => {
    const find = () => armsUsedBy(call, arms, commands);
    if (commands.length > 0 || byNames.size >= MAX_NAMES) return find();
    return byNames.getOrInsertComputed(JSON.stringify([call.tool, call.aliases, call.mcp]), find);
  };
}

export async function sweep(
  sources: Sources,
  arms: readonly ArmNames[],
  known: KnownRules,
  onProgress?: OnProgress,
): Promise<{ report: Sweep; gathered: Gathered[] }> {
  const outcomes: Record<Outcome, number> = { ok: 0, failed: 0, unknown: 0, refused: 0, cancelled: 0, unfinished: 0 };
  const sessions = new Map<string, Sweep["sessions"][number]>();
  const [tools, armUse, clusters] = [new UseCounts(), new UseCounts(), new Clusters()];
  const armsOf = armFinder(arms);

  const reading = await replay(sources, (source, later) => {
    const { session: id, harness } = source;
    const session = sessions.get(id) ?? { id, harness, subagents: 0, calls: 0, failures: 0, tokens: 0 };
    sessions.set(id, session);
    if (source.subagent) session.subagents++;
    const thread = new Thread(known, (incident) => clusters.add(incident, source, armsOf));
    // A reply's tokens are put down to the next call that ends.
    let unspent = 0;
    return {
      tokens(count) {
        session.tokens += count;
        unspent += count;
      },
      call(past) {
        const step = new Step(past, unspent, known);
        const failed = step.outcome === "failed";
        unspent = 0;
        outcomes[step.outcome]++;
        session.calls++;
        if (failed) session.failures++;
        tools.add(step.tool, failed);
        later(() => {
          for (const arm of armsOf(step)) armUse.add(arm, failed);
          thread.add(step);
        });
      },
      end: () => thread.end(),
    };
  }, onProgress);

  const gathered = clusters.all();
  const found = gathered.map(({ cluster }) => cluster);
  const active = [...sessions.values()].filter(({ calls, tokens }) => calls + tokens > 0).sort((a, b) =>
    b.failures - a.failures
  );
  const report: Sweep = {
    calls: Object.values(outcomes).reduce((sum, count) => sum + count),
    failures: outcomes.failed,
    refused: outcomes.refused,
    cancelled: outcomes.cancelled,
    unfinished: outcomes.unfinished,
    tokens: active.reduce((sum, { tokens }) => sum + tokens, 0),
    ...reading,
    sessions: active,
    tools: tools.ranked(),
    arms: armUse.ranked(),
    clusters: found.filter(({ excuse }) => !excuse),
    not_traps: found.filter(({ excuse }) => excuse),
    unclustered: clusters.dropped,
  };
  return { report, gathered: gathered.filter(({ cluster }) => !cluster.excuse) };
}
