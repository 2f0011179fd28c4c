// What a finished call changes in a session's memory of the rules' `earlier` conditions.
import type { FinishedEvent } from "../event/event.ts";
import { hasNeedles } from "../event/needles.ts";
import { programsWithout } from "../event/program-sources.ts";
import { type Subject, subjectsOf } from "../event/subject.ts";
import type { Ending } from "../result/authors.ts";
import { type Reading, readResult, type Vocabulary } from "../result/read.ts";
import type { Wording } from "../result/wording.ts";
import type { Command } from "../shell/command.ts";
import { oncePer } from "../sys/values.ts";
import { withinLimits } from "./budget.ts";
import { needlesOf, type Test } from "./conditions/table.ts";
import { type Facts, failedKey, unsureKey } from "./facts.ts";
import { commandsMeeting, haystackOf, type Known } from "./judge.ts";
import type { Rule } from "./rule.ts";

const needlesIn = oncePer(needlesOf);
const usesIn = oncePer((rules: readonly Rule[]) =>
  rules.flatMap((rule) => rule.earlier?.map((condition) => ({ ...condition, rule })) ?? [])
);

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
  for (const [key, runs] of Map.groupBy(runsMeeting(usesIn(rules), event, facts, known), ({ key }) => key)) {
    const endings = endingsOf(runs);
    if (endings.includes("failed")) marks.set(key, false).set(failedKey(key), true);
    else if (endings.includes("passed")) marks.set(key, true).set(failedKey(key), false);
    else if (endings.includes("hidden")) marks.set(key, true);
    else if (endings.length > 0) marks.set(unsureKey(key), true);
  }
  return marks;
}

/** `hidden`: a pipe or a `;` hides its status in a call that showed no failure. That counts, but undoes no failure. */
type RunEnding = Ending | "hidden";

/** Of a command that the call repeats, the last run counts. */
function endingsOf(runs: readonly Run[]): RunEnding[] {
  const endings = new Map<string, RunEnding>();
  for (const { command, reading } of runs) {
    const ending = reading.hasWorked(command) ? "passed" : reading.endingOf(command);
    if (!ending) continue;
    const isHidden = ending === "unknown" && reading.outcome !== "failed" && !command?.fallback;
    const words = command ? [command.folder, command.program, ...command.args.map(({ value }) => value)] : [];
    endings.set(words.join(" "), isHidden ? "hidden" : ending);
  }
  return [...endings.values()];
}

interface Run {
  subject: Subject;
  /** Undefined for a call that is no shell command. */
  command: Command | undefined;
  reading: Reading;
}

/** Each command of a finished call that meets one of these conditions of rules, with the reading of its result. */
export function runsMeeting<Use extends { key: string; test: Test; rule: Rule }>(
  uses: readonly Use[],
  event: FinishedEvent,
  facts: Facts,
  known: Known,
): (Use & Run)[] {
  return [...Map.groupBy(uses, ({ key }) => key).values()].flatMap((same) => {
    // A file that may not loosen a deny cannot make a call meet the deny's condition either.
    const { programs, wordings } = without(same.flatMap(({ rule }) => rule.foreignSources ?? []), known);
    const subjects = withinLimits(() => subjectsOf(event, programs)) ?? [];
    const haystack = haystackOf(subjects, facts);
    const distinct = same.filter(({ rule }, at) => same.findIndex((other) => other.rule.base === rule.base) === at);
    const mayBeMet = ({ test }: Use) => haystack === undefined || hasNeedles(haystack, needlesIn(test));
    return distinct.filter(mayBeMet).flatMap((use) =>
      subjects.flatMap((subject) => {
        const reading = readResult(event, { wordings }, subject.commands);
        return commandsMeeting({ when: use.test, ignoresReading: true, base: use.rule.base }, subject, facts)
          // That one file could not be read or edited says nothing about the others.
          .filter((command) => command || event.call.mcp || reading.outcome !== "failed")
          .map((command) => ({ ...use, subject, command, reading }));
      })
    );
  });
}

function without(sources: readonly number[], known: Known): Vocabulary {
  const { wordings = [] } = known;
  const isForeign = ({ source = -1 }: Wording) => sources.includes(source);
  return {
    programs: programsWithout(known, sources),
    wordings: sources.length > 0 && wordings.some(isForeign)
      ? wordings.filter((wording) => !isForeign(wording))
      : wordings,
  };
}
