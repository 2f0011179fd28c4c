// What the user has switched off in this repository, for themselves.
import { addToJournal, type LooseningRow } from "../store/journal.ts";
import { type Store, storeOf } from "../store/store.ts";
import { roughSpan } from "../sys/text.ts";
import type { Workspace } from "../workspace/locate.ts";

export interface Switch {
  /** Absent when everything is off. */
  rule?: string;
  /** Milliseconds since the epoch. */
  since: number;
  until: number;
}

/** By rule. The key of the whole guard is empty. */
const switchesIn = (store: Store) => store.records<Switch>("switch");

/**
 * The switches that are in effect, oldest first. If the clock was set back, one ends early: it never lasts longer than
 * was asked.
 */
export function switchesAt(store: Store, now: number): Switch[] {
  return [...switchesIn(store).all().values()].filter(({ since, until }) => since <= now && now < until).reverse();
}

export function switchedOff(workspace: Workspace): Switch[] {
  return switchesAt(storeOf(workspace), Date.now());
}

export function switchOff(store: Store, rule: string | undefined, ms: number): Switch {
  const since = Date.now();
  const added = { rule, since, until: since + ms };
  store.transaction(() => {
    switchesIn(store).set(rule ?? "", added);
    addToJournal(store, { kind: "loosening", at: since, source: "off", session: "", ...recordOfSwitch(added) });
  });
  return added;
}

/** Ends the switch of one rule, or all of them, and gives those that it ended. */
export function switchOn(store: Store, rule: string | undefined): Switch[] {
  const ended = switchesAt(store, Date.now()).filter((other) => rule === undefined || other.rule === rule);
  for (const off of ended) switchesIn(store).delete(off.rule ?? "");
  return ended;
}

const subjectOf = ({ rule }: Switch) => rule === undefined ? "The guard" : `Rule "${rule}"`;

export function describeSwitch(off: Switch, now = Date.now()): string {
  return `${subjectOf(off)} is off for you in this repository, for another ${roughSpan(off.until - now)}.`;
}

/** A switch as the journal has it. */
export function recordOfSwitch(off: Switch): Pick<LooseningRow, "what" | "key"> {
  const { rule = "", since, until } = off;
  return {
    what: `${subjectOf(off)} was switched off for ${roughSpan(until - since)}`,
    key: `off ${rule} ${since} ${until}`,
  };
}
