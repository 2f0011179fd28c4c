// A fixed share of a plan's stages, for one of several machines.
import { refusal } from "../refusal.ts";
import { MAX_STAGES, type Plan, type Stage } from "./plan.ts";

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

export const shardName = ({ index, count }: Shard) => `${index}/${count}`;

/** Undefined for text that is not of the form `2/3`. */
export function shardIn(text: string): Shard | undefined {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text.trim())?.slice(1).map(Number) ?? [];
  return index >= 1 && index <= count && count <= MAX_STAGES ? { index, count } : undefined;
}

export function shardOfFlag(text: string): Shard {
  const shard = shardIn(text);
  if (shard) return shard;
  throw refusal("invalid_arguments", `--shard needs I/N, with I from 1 to N, not "${text}"`, {
    hint: "For the second of three shares, write --shard 2/3",
  });
}

/**
 * Makes a function that gives a stage's shard, from 1. All the arms' runs of one task in one round go to the same
 * shard, so that a slow machine slows every arm alike. These groups go to the shards in turn, which spreads each task
 * over them.
 */
export function dealShards({ tasks, stages }: Plan, count: number): (stage: Stage) => number {
  const rounds = stages.reduce((most, { round }) => Math.max(most, round), 0);
  const places = new Map(tasks.map((task, index) => [task, index]));
  return ({ task, round }) => ((places.get(task) ?? 0) * rounds + round - 1) % count + 1;
}
