// A preset's pause that agents keep overriding is wrong for this project, and becomes advice here.
// On the hook's path: no `node:` imports here.
import type { Rule } from "../guard/rule.ts";
import { isRecord, recordOf } from "../sys/values.ts";
import type { Workspace } from "../workspace/locate.ts";
import type { Sprung } from "./outcomes.ts";
import { type StateFile, StateFolder } from "./state-folder.ts";

export interface OverrideCount {
  paused: number;
  /** Repeats of a paused call, less those that then failed. */
  overridden: number;
  /** The fingerprint of the last call that was repeated, whose result is awaited. */
  repeated?: string;
  /** When it became advice. */
  softenedAt?: number;
}

const OVERRIDES: StateFile<{ rules: Record<string, OverrideCount> }> = {
  name: "overrides.json",
  parse: ({ rules }) => ({
    rules: Object.fromEntries(
      Object.entries(recordOf(rules)).filter(([, tally]) => isRecord(tally)),
    ) as Record<string, OverrideCount>,
  }),
};

/** Fewer than this many show nothing. */
const MANY_OVERRIDES = 3;

/** A team's own rule is a decision, and holds however often an agent disagrees. */
export function mayGiveWay({ action, origin }: Rule): boolean {
  return action === "pause" && origin?.builtIn === true;
}

export function keepsBeingOverridden({ paused, overridden, softenedAt }: OverrideCount): boolean {
  return softenedAt !== undefined || (overridden >= MANY_OVERRIDES && overridden * 2 > paused);
}

export function overridesOf(state: StateFolder, rule: string): OverrideCount {
  const { rules } = state.read(OVERRIDES);
  return Object.hasOwn(rules, rule) && rules[rule] || { paused: 0, overridden: 0 };
}

export async function changeOverrides(
  state: StateFolder,
  rule: string,
  change: (tally: OverrideCount) => OverrideCount | undefined,
): Promise<void> {
  await state.update(OVERRIDES, ({ rules }) => {
    const { [rule]: before, ...others } = rules;
    const after = change(Object.hasOwn(rules, rule) && before || { paused: 0, overridden: 0 });
    return { rules: after ? { ...others, [rule]: after } : others };
  });
}

/** A repeat that failed has proved the pause right, and so does not count against it. */
export async function noteFailure(state: StateFolder, call: string): Promise<void> {
  for (const [rule, { repeated }] of Object.entries(state.read(OVERRIDES).rules)) {
    if (repeated !== call) continue;
    await changeOverrides(
      state,
      rule,
      (tally) => ({ ...tally, overridden: tally.overridden - 1, repeated: undefined }),
    );
  }
}

/** Counts the pauses and repeats of the presets' rules. Gives a notice for each rule that has just given way. */
export async function countOverrides(
  state: StateFolder,
  fired: readonly Rule[],
  sprung: readonly Sprung[],
  call: string,
  now: number,
): Promise<string[]> {
  const notices: string[] = [];
  for (const { id } of fired.filter(mayGiveWay)) {
    const outcome = sprung.find(({ trap }) => trap.id === id)?.outcome;
    const { overridden, softenedAt } = overridesOf(state, id);
    if (outcome === "paused") await changeOverrides(state, id, (tally) => ({ ...tally, paused: tally.paused + 1 }));
    else if (outcome === "overridden") {
      await changeOverrides(state, id, (tally) => ({ ...tally, overridden: tally.overridden + 1, repeated: call }));
    } else if (outcome === "warned" && softenedAt === undefined) {
      await changeOverrides(state, id, (tally) => ({ ...tally, softenedAt: now }));
      notices.push(
        `Agents have overridden the preset's rule "${id}" ${overridden} times here, so it now only advises. ` +
          `"cocktail on ${id}" makes it pause again.`,
      );
    }
  }
  return notices;
}

export function softenedRules(workspace: Workspace): string[] {
  const { rules } = new StateFolder(workspace).read(OVERRIDES);
  return Object.entries(rules).filter(([, { softenedAt }]) => softenedAt !== undefined).map(([rule]) => rule);
}
