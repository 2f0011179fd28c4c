// Gathers incidents that have the same tool and the same error.
import { describeCall, type ToolCall } from "../../event/call.ts";
import { exampleOf } from "../../rules/examples.ts";
import { scrub, Secrets } from "../../sys/secrets/mod.ts";
import type { Example } from "../../rules/schema.ts";
import { scrubbed } from "../calls.ts";
import { findingId } from "../ids.ts";
import { cleanExcerpt, describeEnding, SHOWN_EDGE, signatureOf } from "./errors.ts";
import type { Pattern, Sighting } from "./patterns.ts";
import type { Source } from "./sources.ts";
import type { Step } from "./step.ts";
import type { Cost, Incident } from "./thread.ts";

export interface Cluster {
  id: string;
  tool: string;
  arm: string | null;
  count: number;
  sessions: number;
  error: string;
  /** One of the failing calls, with its output and the call that fixed it. */
  call: Example;
  output: string;
  fix: Example | null;
  pattern: Pattern | null;
  evidence: string | null;
  /** Set when the tool is not at fault, as with a failing test. It gives the reason. */
  excuse: string | null;
  cost: { calls: number; tokens: number; seconds: number };
  /** As `file:line`. */
  where: string[];
}

/** A cluster with its `call` and `fix` as they were made. */
export interface Gathered {
  cluster: Cluster;
  call: ToolCall;
  fix?: ToolCall;
  /** Its error rejects a word of the call, so a lesson covers it. */
  isBlamed: boolean;
}

interface Pile {
  tool: string;
  arm?: string;
  excuse?: string;
  isBlamed: boolean;
  count: number;
  sessions: Set<string>;
  sample: { call: ToolCall; error: string; output: string; fix?: ToolCall; sighting?: Sighting; place: string };
  rank: number;
  cost: Cost;
  where: string[];
}

const MAX_PILES = 3000;
const MAX_EXAMPLE_TEXT = 4000;
const MAX_PLACES = 3;

export class Clusters {
  readonly #piles = new Map<string, Pile>();
  /** Failures that were forgotten to keep memory bounded, the rarest first. */
  dropped = 0;

  add({ step, error, excuse, sighting, fix, cost }: Incident, source: Source, armsOf: (step: Step) => string[]): void {
    const key = [step.tool, ...excuse ? [excuse] : error ? [error] : kindOf(step)].join("\n");
    const place = `${source.path}:${step.past.line}`;
    const sample = () => {
      const { maskKnown } = new Secrets().addShownIn(step.call.input);
      return {
        call: kept(step),
        // A slice of a string keeps the whole of it alive.
        error: structuredClone(maskKnown(error ?? step.error ?? describeEnding(step))),
        output: structuredClone(cleanExcerpt(maskKnown(step.result.output), SHOWN_EDGE)),
        fix: fix && kept(fix),
        sighting: sighting && { ...sighting, evidence: maskKnown(sighting.evidence) },
        place,
      };
    };
    const rank = (sighting ? 2 : 0) + (fix ? 1 : 0);
    let pile = this.#piles.get(key);
    if (!pile) {
      if (this.#piles.size >= MAX_PILES) this.#forgetRarest();
      const empty = { count: 0, sessions: new Set<string>(), cost: { calls: 0, tokens: 0, ms: 0 }, where: [] };
      pile = {
        ...empty,
        tool: step.tool,
        arm: armsOf(step)[0],
        excuse,
        isBlamed: step.reading.blames.length > 0,
        sample: sample(),
        rank,
      };
      this.#piles.set(structuredClone(key), pile);
    } else if (rank > pile.rank) Object.assign(pile, { sample: sample(), rank });
    pile.count++;
    pile.sessions.add(source.session);
    for (const part of ["calls", "tokens", "ms"] as const) pile.cost[part] += cost[part];
    if (pile.where.length < MAX_PLACES) pile.where.push(place);
  }

  /** The most frequent first. */
  all(): Gathered[] {
    return [...this.#piles].sort(([, a], [, b]) => b.count - a.count || b.cost.tokens - a.cost.tokens).map(
      ([key, pile]) => {
        const { sample, cost } = pile;
        const cluster: Cluster = {
          id: findingId(pile.tool, key),
          tool: pile.tool,
          arm: pile.arm ?? null,
          count: pile.count,
          sessions: pile.sessions.size,
          error: scrub(sample.error),
          call: exampleOf(scrubbed(sample.call)),
          output: sample.output,
          fix: sample.fix ? exampleOf(scrubbed(sample.fix)) : null,
          pattern: sample.sighting?.pattern ?? null,
          evidence: sample.sighting ? scrub(sample.sighting.evidence) : null,
          excuse: pile.excuse ?? null,
          cost: { calls: cost.calls, tokens: cost.tokens, seconds: Math.round(cost.ms / 100) / 10 },
          where: [...new Set([sample.place, ...pile.where])].slice(0, MAX_PLACES),
        };
        return { cluster, call: sample.call, fix: sample.fix, isBlamed: pile.isBlamed };
      },
    );
  }

  #forgetRarest(): void {
    for (const [key, { count }] of [...this.#piles].sort(([, a], [, b]) => a.count - b.count).slice(0, MAX_PILES / 2)) {
      this.#piles.delete(key);
      this.dropped += count;
    }
  }
}

/** What the failures of one cluster share, beside their tool. */
function kindOf(step: Step): (string | undefined)[] {
  const { reading: { blames: [blame] }, error } = step;
  if (error === undefined) return [step.verb, signatureOf(describeEnding(step))];
  return ["", signatureOf(error), ...blame && blame.kind !== "operand" ? [blame.word] : []];
}

/** The call, or only its start if it is too large to hold on to. */
function kept({ call, command }: Step): ToolCall {
  const text = describeCall(call).trim();
  if (text.length <= MAX_EXAMPLE_TEXT) return call;
  const start = structuredClone(cleanExcerpt(text, MAX_EXAMPLE_TEXT / 4));
  return { tool: call.tool, input: command ? { command: start } : { excerpt: start } };
}
