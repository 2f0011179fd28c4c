import { END_OF_TURN } from "../event/call.ts";
import type { ToolEvent } from "../event/event.ts";
import { onlyReads } from "../event/fields.ts";
import { folded } from "../event/names.ts";
import { type Described, NOTHING_DESCRIBED, otherReadings } from "../event/program-sources.ts";
import { asShellCall } from "../event/shell-tools.ts";
import { type Subject, subjectOf, subjectsOf } from "../event/subject.ts";
import { type Action, ACTIONS, isFirm, type Rule } from "./rule.ts";
import type { Command } from "../shell/command.ts";
import { effectOf, isRehearsal } from "../shell/effects.ts";
import type { Wording } from "../result/wording.ts";
import { Budget, withinLimits } from "./budget.ts";
import { entryOf, type Test } from "./conditions/table.ts";
import { Tester } from "./conditions/tester.ts";
import type { Facts } from "./facts.ts";
import { repeatedCommands, repeatsCall } from "./let-through.ts";
import { matchesTool } from "./names.ts";
import { withNeedlesIn } from "../result/needle-index.ts";
import { keptFilter, oncePer } from "../sys/values.ts";
import { Target } from "./target.ts";

/** What the rule files say of programs and of their output. Without wordings, only an exit status shows a failure. */
export interface Known extends Described {
  wordings?: readonly Wording[];
}

export interface Verdict {
  /** The strongest action among the rules that fired. */
  action: Action | "pass";
  /** In file order. */
  fired: Rule[];
  /** Rules that would take too many steps, and so did not fire. All of them, if the call is beyond reading. */
  undecided: Rule[];
}

const triedBeforeCall = keptFilter((rule: Rule) => !rule.afterCall);
const triedAtTurnEnd = keptFilter((rule: Rule) => rule.atTurnEnd);
const withForeignSources = keptFilter((rule: Rule) => rule.foreignSources);

/**
 * Which rules fire on an event. The hook, the proxy, the server, examples and backtests all ask this one function, and
 * it gives the same answer however busy the machine is.
 *
 * A deny also fires if it would without some of the descriptions from files that may not loosen it.
 *
 * @param all A list that is not changed afterwards. It is judged faster when it is given again.
 */
export function judge(
  all: readonly Rule[],
  event: ToolEvent,
  facts: Facts = {},
  described: Known = NOTHING_DESCRIBED,
): Verdict {
  const rules = event.call === END_OF_TURN ? triedAtTurnEnd(all) : event.result ? all : triedBeforeCall(all);
  const first = judgeAsRead(rules, event, facts, described);
  const verdicts = [first];
  const quiet = withForeignSources(rules).filter((rule) => !first.fired.includes(rule));
  for (const denies of Map.groupBy(quiet, ({ foreignSources }) => `${foreignSources}`).values()) {
    const readings = otherReadings(asShellCall(event.call) ?? event.call, described, denies[0]?.foreignSources ?? []);
    const judged = withinLimits(() => {
      for (const programs of readings) verdicts.push(judgeAsRead(denies, event, facts, { ...described, programs }));
      return true;
    });
    if (!judged) verdicts.push({ fired: [], undecided: denies });
  }
  if (verdicts.length === 1) return { ...first, action: strongestAction(first.fired) };
  const among = (outcome: keyof Outcomes) => new Set(verdicts.flatMap((verdict) => verdict[outcome]));
  const [hasFired, isUndecided] = [among("fired"), among("undecided")];
  const fired = rules.filter((rule) => hasFired.has(rule));
  const undecided = rules.filter((rule) => isUndecided.has(rule) && !hasFired.has(rule));
  return { action: strongestAction(fired), fired, undecided };
}

type Outcomes = Omit<Verdict, "action">;

function judgeAsRead(rules: readonly Rule[], event: ToolEvent, facts: Facts, known: Known): Outcomes {
  const { programs } = known;
  const subjects = rules.length > 0 ? withinLimits(() => subjectsOf(event, programs)) : undefined;
  if (!subjects) return { fired: [], undecided: [...rules] };

  const fired: Rule[] = [];
  const undecided: Rule[] = [];
  const haystack = haystackOf(subjects, facts);
  const shared = new Budget();
  for (const rule of haystack === undefined ? rules : withNeedlesIn(haystack, rules)) {
    // No other rule can use up the steps of an `ask` or a `deny`.
    const budget = isFirm(rule.action) ? new Budget() : shared.share();
    const outcome = withinLimits(() => subjects.some((subject) => fires(rule, subject, budget, facts, known)));
    if (outcome !== false) (outcome ? fired : undecided).push(rule);
  }
  return { fired, undecided };
}

/** Where a condition's needles must be, if it is to hold. Undefined if they need not be anywhere. */
export function haystackOf(subjects: readonly Subject[], facts: Facts): string | undefined {
  // A server's name may be among a rule's needles, and some harnesses leave it out or cut it short.
  if (subjects[0]?.names.orphan || subjects[0]?.names.cut) return undefined;
  // The facts that cost nothing to know are searched like words of the call.
  const cheapFacts = folded([facts.harness, facts.os, facts.shell].join(" "));
  return [...subjects.map(({ haystack }) => haystack), cheapFacts].join(" ");
}

export function strongestAction(fired: readonly Pick<Rule, "action">[]): Verdict["action"] {
  return ACTIONS.findLast((action) => fired.some((rule) => rule.action === action)) ?? "pass";
}

const rehearses = oncePer(isRehearsal);
const forReal = keptFilter((command: Command) => !rehearses(command));

/** The commands of a call that meet a rule's `when`. Undefined stands for a call that is no shell command. */
export function commandsMeeting(
  rule: Pick<Rule, "when" | "ignoresReading" | "base">,
  subject: Subject,
  facts: Facts = {},
): (Command | undefined)[] {
  const tester = new Tester(subject, rule, new Budget(), facts);
  const commands = rule.ignoresReading ? forReal(subject.commands) : subject.commands;
  return withinLimits(() => (subject.isShell ? commands : [undefined]).filter((one) => tester.isMet(rule.when, one))) ??
    [];
}

function fires(rule: Rule, subject: Subject, budget: Budget, facts: Facts, { programs, wordings }: Known): boolean {
  const { when, ignoresReading } = rule;
  if (rule.tool && !matchesTool(rule.tool, subject.names, budget)) return false;
  const tester = new Tester(subject, rule, budget, facts, wordings);
  const target = rule.target && new Target(rule.target, rule, budget);
  const allowed = (rule.letsThrough ?? []).map(({ when, ...event }) => ({ made: subjectOf(event, programs), when }));
  const holdsFor = (when: Test | undefined, command?: Command) => !when || tester.holds(when, command) === true;
  if (!subject.isShell) {
    if (allowed.some(({ made, when }) => repeatsCall(subject, made, tester.places) && holdsFor(when))) return false;
    if (ignoresReading && !rule.tool && !when && onlyReads(subject.call)) return false;
    return tester.isMet(when, undefined, () => !target || target.matchesFields(subject));
  }
  let { commands, shortestFirst } = subject;
  for (const { made, when } of allowed) {
    const excused = new Set(repeatedCommands(subject, made, tester.places).filter((one) => holdsFor(when, one)));
    commands = commands.filter((command) => !excused.has(command));
    shortestFirst = shortestFirst.filter((command) => !excused.has(command));
  }
  const matches = (command: Command) =>
    when
      ? !(ignoresReading && rehearses(command)) && (!target || target.matchesCommand(command))
      : target?.matchesCommand(command) ?? (!ignoresReading || changesSomething(command));
  // A huge command may use up the steps, and must not hide a short one that settles the rule.
  if (shortestFirst.some((command) => tester.isMet(when, command, () => matches(command)))) return true;
  if (!target) return !when && !ignoresReading && subject.commands.length === 0;
  // A match over several commands belongs to none of them, so only exceptions can apply to it.
  return (!when || onlyExcepts(when)) && target.matchesWholeLine(commands) &&
    commands.some((command) => tester.isMet(undefined, command)) &&
    commands.every((command) => !when || tester.holds(when, command));
}

function onlyExcepts(test: Test): boolean {
  return test.is === "all" ? test.of.every(onlyExcepts) : test.is === "not" || entryOf(test).about === "fact";
}

function changesSomething(command: Command): boolean {
  return command.writes.length > 0 || (!command.wraps && effectOf(command) === "acts");
}
