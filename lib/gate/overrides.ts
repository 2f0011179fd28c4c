// A preset's pause that agents keep overriding is wrong for this project, and becomes advice here.
import type { Rule } from "../guard/rule.ts";
import type { Store } from "../store/store.ts";
import type { Verdict } from "./outcomes.ts";

export interface OverrideCount {
  paused: number;
  /** Repeats of a paused call, less those that then failed. */
  overridden: number;
  /** The fingerprint of the last call that was repeated, whose result is awaited. */
  repeated?: string;
  /** When it became advice. */
  softenedAt?: number;
}

const countsIn = (store: Store) => store.records<OverrideCount>("overrides");

/** A pause must be overridden at least this often before it becomes advice. */
const MANY_OVERRIDES = 3;

/** Only a preset's pause can become advice. A team's own rule stays as it is, however often agents override it. */
export function mayGiveWay({ action, origin }: Rule): boolean {
  return action === "pause" && origin?.builtIn === true;
}

export function keepsBeingOverridden({ paused, overridden, softenedAt }: OverrideCount): boolean {
  return softenedAt !== undefined || (overridden >= MANY_OVERRIDES && overridden * 2 > paused);
}

export function overridesOf(store: Store, rule: string): OverrideCount {
  return { paused: 0, overridden: 0, ...countsIn(store).all().get(rule) };
}

export function forgetOverrides(store: Store, rule: string): void {
  countsIn(store).delete(rule);
}

function change(store: Store, rule: string, changed: (count: OverrideCount) => Partial<OverrideCount>): void {
  store.transaction(() => {
    const before = overridesOf(store, rule);
    countsIn(store).set(rule, { ...before, ...changed(before) });
  });
}

/** A repeat that failed has proved the pause right, and so does not count against it. */
export function noteFailure(store: Store, call: string): void {
  for (const [rule, { repeated }] of countsIn(store).all()) {
    if (repeated === call) {
      change(store, rule, ({ overridden }) => ({ overridden: overridden - 1, repeated: undefined }));
    }
  }
}

/** Counts the pauses and repeats of the presets' rules. Returns a notice for each rule that has just become advice. */
export function countOverrides(
  store: Store,
  fired: readonly Rule[],
  verdicts: readonly Verdict[],
  call: string,
  now: number,
): string[] {
  const notices: string[] = [];
  for (const { id } of fired.filter(mayGiveWay)) {
    const outcome = verdicts.find(({ match }) => match.id === id)?.outcome;
    const { overridden, softenedAt } = overridesOf(store, id);
    if (outcome === "paused") change(store, id, ({ paused }) => ({ paused: paused + 1 }));
    else if (outcome === "overridden") {
      change(store, id, ({ overridden }) => ({ overridden: overridden + 1, repeated: call }));
    } else if (outcome === "warned" && softenedAt === undefined) {
      change(store, id, () => ({ softenedAt: now }));
      notices.push(
        `Agents have overridden the preset's rule "${id}" ${overridden} times here, so it now only advises. ` +
          `"cocktail on ${id}" makes it pause again.`,
      );
    }
  }
  return notices;
}

export function softenedRules(store: Store): string[] {
  return [...countsIn(store).all()].filter(([, { softenedAt }]) => softenedAt !== undefined).map(([rule]) => rule);
}
