// What a finished call changes in a session's memory of the rules' `earlier` conditions.
import type { FinishedEvent } from "../event/event.ts";
import { programsWithout } from "../event/program-sources.ts";
import { subjectsOf } from "../event/subject.ts";
import { readResult } from "../result/read.ts";
import { withinLimits } from "./budget.ts";
import { type Facts, unsureKey } from "./facts.ts";
import { commandsMeeting, type Known } from "./judge.ts";
import type { Rule } from "./rule.ts";

/**
 * The marks to set (true) and to clear (false), which `Facts.earlier` then answers from. A pass is remembered, and a later
 * failure undoes it. A run whose end is not known leaves a pass as it is, and a run in the background changes nothing.
 */
export function earlierMarks(
  rules: readonly Pick<Rule, "earlier" | "base" | "foreignSources">[],
  event: FinishedEvent,
  facts: Facts,
  known: Known,
): Map<string, boolean> {
  const marks = new Map<string, boolean>();
  for (const { earlier, base, foreignSources } of rules) {
    if (!earlier) continue;
    // Descriptions from files that may not loosen a deny cannot make a call meet its condition either.
    const programs = programsWithout(known, foreignSources);
    for (const subject of withinLimits(() => subjectsOf(event, programs)) ?? []) {
      const reading = readResult(event, { wordings: known.wordings ?? [] }, subject.commands);
      for (const { key, test } of earlier) {
        for (const command of commandsMeeting({ when: test, ignoresReading: true, base }, subject, facts)) {
          const ending = reading.hasWorked(command) ? "passed" : reading.endingOf(command);
          if (ending === "unknown") marks.set(unsureKey(key), true);
          else if (ending) marks.set(key, ending === "passed").set(unsureKey(key), false);
        }
      }
    }
  }
  return marks;
}

/** Applies the marks to a session that is kept in memory. */
export function applyMarks(marks: ReadonlyMap<string, boolean>, session: Set<string>): void {
  for (const [key, isSet] of marks) isSet ? session.add(key) : session.delete(key);
}
