// What a finished call changes in a session's memory of the rules' `earlier` conditions.
import type { FinishedEvent } from "../event/event.ts";
import { programsWithout } from "../event/program-sources.ts";
import { subjectsOf } from "../event/subject.ts";
import type { Ending } from "../result/authors.ts";
import { readResult, type Vocabulary } from "../result/read.ts";
import type { Wording } from "../result/wording.ts";
import { withinLimits } from "./budget.ts";
import { type Facts, failedKey, unsureKey } from "./facts.ts";
import { commandsMeeting, type Known } from "./judge.ts";
import type { Rule } from "./rule.ts";

/**
 * The marks to set (true) and to clear (false), which `Facts.earlier` then answers from. A pass or a failure stands until
 * the other is seen. A run whose end is not known counts only while there is neither, and one in the background not at all.
 */
export function earlierMarks(
  rules: readonly Rule[],
  event: FinishedEvent,
  facts: Facts,
  known: Known,
): Map<string, boolean> {
  const marks = new Map<string, boolean>();
  const uses = rules.flatMap((rule) => rule.earlier?.map((condition) => ({ ...condition, rule })) ?? []);
  for (const [key, same] of Map.groupBy(uses, ({ key }) => key)) {
    // A file that may not loosen a deny cannot make a call meet the deny's condition either.
    const foreign = same.flatMap(({ rule }) => rule.foreignSources ?? []);
    const endings = same.filter(({ rule }, at) => same.findIndex((other) => other.rule.base === rule.base) === at)
      .flatMap(({ test, rule }) =>
        endingsOfRuns({ when: test, ignoresReading: true, base: rule.base }, event, facts, without(foreign, known))
      );
    if (endings.includes("failed")) marks.set(key, false).set(failedKey(key), true);
    else if (endings.includes("passed")) marks.set(key, true).set(failedKey(key), false);
    else if (endings.includes("hidden")) marks.set(key, true);
    else if (endings.length > 0) marks.set(unsureKey(key), true);
  }
  return marks;
}

/** `hidden`: a pipe or a `;` hides its status in a call that showed no failure. That counts, but undoes no failure. */
type RunEnding = Ending | "hidden";

/** How each command that meets the rule ended. Of a command that the call repeats, the last run counts. */
function endingsOfRuns(
  rule: Parameters<typeof commandsMeeting>[0],
  event: FinishedEvent,
  facts: Facts,
  { programs, wordings }: Vocabulary,
): RunEnding[] {
  const endings = new Map<string, RunEnding>();
  for (const subject of withinLimits(() => subjectsOf(event, programs)) ?? []) {
    const reading = readResult(event, { wordings }, subject.commands);
    for (const command of commandsMeeting(rule, subject, facts)) {
      const ending = reading.hasWorked(command) ? "passed" : reading.endingOf(command);
      // That one file could not be read or edited says nothing about the others.
      if (!ending || ending === "failed" && !command && !event.call.mcp) continue;
      const isHidden = ending === "unknown" && reading.outcome !== "failed" && !command?.fallback;
      const words = command ? [command.folder, command.program, ...command.args.map(({ value }) => value)] : [];
      endings.set(words.join(" "), isHidden ? "hidden" : ending);
    }
  }
  return [...endings.values()];
}

function without(sources: readonly number[], known: Known): Vocabulary {
  const { wordings = [] } = known;
  const isForeign = ({ source = -1 }: Wording) => sources.includes(source);
  return {
    programs: programsWithout(known, sources),
    wordings: wordings.some(isForeign) ? wordings.filter((wording) => !isForeign(wording)) : wordings,
  };
}

/** Applies the marks to a session that is kept in memory. */
export function applyMarks(marks: ReadonlyMap<string, boolean>, session: Set<string>): void {
  for (const [key, isSet] of marks) isSet ? session.add(key) : session.delete(key);
}
