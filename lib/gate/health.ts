// The stored health of the arms. Doctor and trials write it, real calls keep it current, and doctor and the gate read
// it. The gate repeats only names from the manifest to an agent, and never a server's output.
import type { Usage } from "../arms/usage.ts";
import { ONLY } from "../store/schema.ts";
import { ifStoreAllows, type Store } from "../store/store.ts";
import { isRecord, listOf, recordOf } from "../sys/values.ts";

/** `hangs`: it did not answer in time. `elsewhere`: it works, on another project. */
export type ArmState = "works" | "down" | "hangs" | "elsewhere";

export interface HealthReading {
  state: ArmState;
  by: "doctor" | "call";
  /** In milliseconds since the epoch. */
  at: number;
}

export interface ArmHealth {
  id: string;
  usage: Usage;
  /** The tasks that it is for. */
  tasks: string[];
  /** The tasks for which it may be offered in another arm's place, while it works. */
  proves: string[];
  /** The harnesses whose settings have its server. Empty for an arm that needs none, or where that is not known. */
  harnesses: string[];
  /** The newest evidence, if there is any. */
  seen?: HealthReading;
}

/** An arm that clearly beat the others in trials. */
export interface Winner {
  arm: string;
  over: string[];
  capability?: string | null;
  successes: number;
  runs: number;
  /** An ISO date. */
  at: string;
}

/** How an arm fared in an attempt of a trial. The fields are those of mcp-cocktail's observations. */
export interface Observation {
  [field: string]: unknown;
  arm: string;
  capability?: string | null;
  layer: string;
  outcome: string;
  observed_at: string;
  project_identity?: string | null;
  classification?: string | null;
  detail?: string | null;
}

export interface Health {
  arms: ArmHealth[];
  winners: Winner[];
  observations: Observation[];
}

export function readHealth(store: Store): Health {
  const { arms, winners, observations } = recordOf(store.records("health").all().get(ONLY));
  return {
    arms: listOf(arms).filter(isArm),
    winners: listOf(winners).filter(isWinner),
    observations: listOf(observations).filter(isObservation),
  };
}

export function isObservation(value: unknown): value is Observation {
  const { arm, layer, outcome, observed_at, capability, project_identity, classification, detail } = recordOf(value);
  return [
    arm,
    layer,
    outcome,
    observed_at,
    capability ?? "",
    project_identity ?? "",
    classification ?? "",
    detail ?? "",
  ]
    .every((field) => typeof field === "string");
}

function isArm(value: unknown): value is ArmHealth {
  return isRecord(value) && typeof value.id === "string" && isRecord(value.usage) &&
    [value.usage.servers, value.tasks, value.proves, value.harnesses].every(Array.isArray);
}

function isWinner(value: unknown): value is Winner {
  return isRecord(value) && typeof value.arm === "string" && Array.isArray(value.over);
}

/** Health is an aid, so nothing fails because it cannot be saved, as in a read-only home. */
export function updateHealth(store: Store, change: (health: Health) => Partial<Health>): void {
  ifStoreAllows(() =>
    store.transaction(() => {
      const before = readHealth(store);
      store.records("health").set(ONLY, { ...before, ...change(before) });
    })
  );
}

/** It replaces the last one about the same arm and capability, since doctor goes by the newest. */
export function addObservation(store: Store, added: Observation): void {
  const isAnother = ({ arm, capability, project_identity }: Observation) =>
    arm !== added.arm || capability !== added.capability || project_identity !== added.project_identity;
  updateHealth(store, ({ observations }) => ({ observations: [...observations.filter(isAnother), added] }));
}
