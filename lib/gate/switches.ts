// What the user has switched off in this repository, for themselves. On the hook's path: no `node:` imports here.
import { roughSpan } from "../sys/text.ts";
import { isRecord, listOf } from "../sys/values.ts";
import type { Workspace } from "../workspace/locate.ts";
import { addToJournal, type LapseRow } from "./journal.ts";
import { type StateFile, StateFolder } from "./state-folder.ts";

export interface Switch {
  /** Absent when everything is off. */
  rule?: string;
  /** Milliseconds since the epoch. */
  since: number;
  until: number;
}

const SWITCHES: StateFile<{ off: Switch[] }> = {
  name: "switches.json",
  parse: ({ off }) => ({ off: listOf(off).filter(isSwitch) }),
};

function isSwitch(value: unknown): value is Switch {
  return isRecord(value) && typeof value.since === "number" && typeof value.until === "number";
}

/** The switches that hold. If the clock was set back, one ends early: it never lasts longer than was asked. */
export function switchesAt(state: StateFolder, now: number): Switch[] {
  return state.read(SWITCHES).off.filter(({ since, until }) => since <= now && now < until);
}

export function switchedOff(workspace: Workspace): Switch[] {
  return switchesAt(new StateFolder(workspace), Date.now());
}

export async function switchOff(workspace: Workspace, rule: string | undefined, ms: number): Promise<Switch> {
  const since = Date.now();
  const added = { rule, since, until: since + ms };
  await new StateFolder(workspace).update(SWITCHES, ({ off }) => ({
    off: [...off.filter((other) => other.rule !== rule && other.until > since), added],
  }));
  addToJournal(workspace, { kind: "lapse", at: since, source: "off", session: "", ...recordOfSwitch(added) });
  return added;
}

/** Ends the switch of one rule, or all of them, and gives those that it ended. */
export async function switchOn(workspace: Workspace, rule: string | undefined): Promise<Switch[]> {
  const isMeant = (other: Switch) => rule === undefined || other.rule === rule;
  const ended = switchedOff(workspace).filter(isMeant);
  if (ended.length > 0) {
    await new StateFolder(workspace).update(SWITCHES, ({ off }) => ({ off: off.filter((other) => !isMeant(other)) }));
  }
  return ended;
}

const subjectOf = ({ rule }: Switch) => rule === undefined ? "The guard" : `Rule "${rule}"`;

export function describeSwitch(off: Switch, now = Date.now()): string {
  return `${subjectOf(off)} is off for you in this repository, for another ${roughSpan(off.until - now)}.`;
}

/** A switch as the journal has it. */
export function recordOfSwitch(off: Switch): Pick<LapseRow, "what" | "key"> {
  const { rule = "", since, until } = off;
  return {
    what: `${subjectOf(off)} was switched off for ${roughSpan(until - since)}`,
    key: `off ${rule} ${since} ${until}`,
  };
}
