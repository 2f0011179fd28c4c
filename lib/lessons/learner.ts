// The one learner: how a finished call changes the lessons. The live hook and the reading of transcripts both use it.
import type { Facts } from "../guard/facts.ts";
import type { Rule } from "../guard/rule.ts";
import { type Blame, isAboutShell } from "../result/blame.ts";
import type { Command } from "../shell/command.ts";
import { asksForHelp, commandsBefore, expectsFailure, isInstall, runsAsUsual } from "../shell/precautions.ts";
import { withoutDashes } from "../shell/typed.ts";
import type { Concern } from "../store/lessons.ts";
import { fingerprint } from "../sys/text.ts";
import { oncePer } from "../sys/values.ts";
import { stoppedWork, teachesNothing } from "./accidents.ts";
import { fixIn, intentOf } from "./fix.ts";
import { showsHelp, wouldShowRefusal } from "./in-view.ts";
import { keptFix, mayKeep } from "./kept.ts";
import { byCost, expiryOf, holdsFor, type Lesson, newLessonId, type Witness } from "./lesson.ts";
import { covers, joined, narrowed } from "./reach.ts";
import { nearestListed, presetRuleFor } from "./remedies.ts";
import { concernIn, lessonsRepeatedBy } from "./rule.ts";
import type { SeenCall } from "./seen-call.ts";

export interface Experience {
  call: SeenCall;
  witness: Witness;
  /** Whether a rule fires on the call. Such a call is no fix, though it ran. */
  breaksRule(): boolean;
  /** The rules in force and the call's facts, by which a preset's advice is found for a failure. */
  guard?: { rules: readonly Rule[]; facts: Facts };
}

export interface LessonChange {
  lesson: string;
  change: "learned" | "fixed" | "disproved";
}

export interface Learned {
  /** The very list that was given, if the call changes nothing. */
  lessons: readonly Lesson[];
  changes: LessonChange[];
}

const MAX_LESSONS = 500;
/** A call that comes later than this after a failure is taken for other work, and not for its fix. */
const FIX_WITHIN_MS = 3 * 60_000;

export function learn(before: readonly Lesson[], experience: Experience): Learned {
  const { blames } = experience.call;
  return blames.length > 0 ? withFailures(before, blames, experience) : withProof(before, experience);
}

/** The only lessons that learning from this call can change. Undefined if it may change any. */
export function concernOf({ call, witness: { session } }: Experience): Concern | undefined {
  const mayChangeAny = call.blames.length > 0 || call.commands.some(isInstall);
  return mayChangeAny ? undefined : concernIn(call.event, call.project, session);
}

/** Each rejected word makes a lesson, or counts again for the one that there is, and may widen that. */
function withFailures(
  before: readonly Lesson[],
  blames: readonly Blame[],
  { call, witness, guard }: Experience,
): Learned {
  const { id: callId } = call.event;
  const changes: LessonChange[] = [];
  let lessons = before.filter((lesson) => witness.now < expiryOf(lesson));
  for (const seen of blames.filter((blame) => !teachesNothing(blame, call) && mayKeep(blame, call))) {
    const alike = lessons.filter((lesson) =>
      holdsFor(lesson, witness.harness, witness.now) && joined(lesson.blame, seen)
    );
    const known = lessonFor(alike, seen, witness) ?? alike[0];
    if (callId !== undefined && known?.callId === callId && isAwaited(known, witness)) continue;
    const harness = isAboutShell(seen) ? undefined : witness.harness;
    const base = known ??
      { id: newLessonId(seen, lessons), harness, failures: 0, pauses: 0, onlyInSession: fingerprint(witness.session) };
    const lesson: Lesson = {
      ...base,
      blame: (known && joined(known.blame, seen)) ?? seen,
      failures: base.failures + 1,
      failedAt: witness.now,
      callId,
      isDoubted: undefined,
      stoppedWork: stoppedWork(seen, call) || undefined,
      presetRule: (guard && presetRuleFor(seen, call, guard.rules, guard.facts)) ?? known?.presetRule,
      nearest: nearestListed(seen, call) ?? known?.nearest,
    };
    lessons = [awaitingFix(lesson, call, witness), ...lessons.filter((other) => other !== known)];
    if (!known) changes.push({ lesson: lesson.id, change: "learned" });
  }
  return { lessons: withinLimit(lessons, witness.now), changes };
}

const byWatcher = oncePer((lessons: readonly Lesson[]) => Map.groupBy(lessons, ({ watching }) => watching?.session));

/** A call that draws no blame may show that a lesson is wrong, or be the fix that one is waiting for. */
function withProof(before: readonly Lesson[], { call, witness, breaksRule }: Experience): Learned {
  const isInForce = (lesson: Lesson) => holdsFor(lesson, witness.harness, witness.now);
  const ending = before.some(isInForce) && !call.event.result?.timedOut ? call.reading.endingOf() : undefined;
  if (!ending) return { lessons: before, changes: [] };

  const hasFailed = ending === "failed";
  const installs = hasFailed ? [] : call.commands.filter(isInstall);
  const repeated = lessonsRepeatedBy(before, call.event, call.project);
  const concerned = installs.length + repeated.length > 0 ? before : byWatcher(before).get(witness.session) ?? [];
  const changes: LessonChange[] = [];
  const after = new Map<Lesson, Lesson[]>();
  for (const old of concerned.filter(isInForce)) {
    const isInstalled = installs.some((command) => mayInstallIt(old.blame, command));
    let lesson = isInstalled ? undefined : repeated.includes(old) ? afterRepeat(old, call, hasFailed) : old;
    if (lesson?.watching && !hasFailed && isAwaited(lesson, witness)) {
      const found = fixIn(call, lesson.blame, lesson.watching);
      const fix = found && keptFix(found, lesson.blame);
      if (fix && !isWeaker(fix, lesson) && !breaksRule()) {
        lesson = { ...lesson, ...fix, watching: undefined };
        changes.push({ lesson: old.id, change: "fixed" });
      }
    }
    if (!lesson) changes.push({ lesson: old.id, change: "disproved" });
    if (lesson !== old) after.set(old, lesson ? [lesson] : []);
  }
  return { lessons: after.size > 0 ? before.flatMap((lesson) => after.get(lesson) ?? lesson) : before, changes };
}

/**
 * A flag that merely ran in the blamed one's place may do less, as `cat -v` does beside `cat -vet`. So it does not
 * displace a fix that is known.
 */
function isWeaker({ fixOnlyForReading }: Pick<Lesson, "fixOnlyForReading">, { blame, fix }: Lesson): boolean {
  return blame.kind === "flag" && fix !== undefined && fixOnlyForReading === true;
}

/** What is left of a lesson after a call that repeats its mistake and draws no blame. */
function afterRepeat(lesson: Lesson, call: SeenCall, hasFailed: boolean): Lesson | undefined {
  const { blame, isDoubted, callId } = lesson;
  if (!isAboutShell(blame)) return hasFailed ? lesson : undefined;
  const command = commandThatGotPast(call, blame, hasFailed);
  if (!command) return lesson;
  if (!wouldShowRefusal(command, blame, call)) {
    if (hasFailed || showsHelp(call) || (callId !== undefined && callId === call.event.id)) return lesson;
    // One such call may have had its error cut off. But a lesson that has become wrong must not pause for ever.
    if (!isDoubted) return { ...lesson, isDoubted: true, callId: call.event.id };
  }
  const left = narrowed(blame, command);
  return left && { ...lesson, blame: left, isDoubted: undefined };
}

/** The command that repeats the mistake and seems to show that the word is accepted now. */
function commandThatGotPast(call: SeenCall, blame: Blame, hasFailed: boolean): Command | undefined {
  const { reading } = call;
  // Any other error shows that a program or a script exists, but may come before a flag is looked at.
  const showsWork = blame.kind === "program" || blame.kind === "script"
    ? reading.result.output !== "" && !reading.says("shell error")
    : reading.says("tests failed", "tests passed");
  // A shell gives 127 for a program that does not exist.
  const failedLater = showsWork && reading.result.exitCode !== 127;
  return call.repeating(blame).find((command) =>
    runsAsUsual(command, call) && !expectsFailure(command, blame.word, call) && !command.background &&
    (blame.kind === "program" || !asksForHelp(command, blame.word)) &&
    (!hasFailed || reading.endingOf(command) === "passed" || (failedLater && surelyRan(command, call)))
  );
}

/** Whether the command ran, whatever became of the others. */
function surelyRan(command: Command, call: SeenCall): boolean {
  // A `cd` all but never fails.
  const isConditional = [...commandsBefore(command, call), command].some(({ joiner }, at, all) =>
    joiner === "||" || (joiner === "&&" && !all[at - 1]?.description.moves)
  );
  return !isConditional && !/\b(?:if|case|while|for|set -\w*e)\b/.test(call.line);
}

/** Whether an install brings the word, another version or a plugin of its program, or packages for its runner. */
function mayInstallIt({ kind, word, via, program }: Blame, install: Command): boolean {
  if (install.program === word) return false;
  const names = install.operands.map(({ value }) => value);
  const name = withoutDashes(word);
  if (name.length > 1 && names.some((value) => `-${value.replace(/[/@=:]/g, "-")}-`.includes(`-${name}-`))) return true;
  // A package need not have the name of the program or the module that it brings.
  if (kind === "program") return via.includes(install.program) || (via.at(-1) === "-m" && /^pip/.test(install.program));
  return kind !== "script" && install.program !== program &&
    names.some((value) => value.replace(/.*\//, "").replace(/[@=<>[].*|$/, "-").startsWith(`${program}-`));
}

export function lessonFor(lessons: readonly Lesson[], blame: Blame, { harness, now }: Witness): Lesson | undefined {
  return lessons.find((lesson) => holdsFor(lesson, harness, now) && covers(lesson.blame, blame));
}

/** The lesson, set to look for its fix among the next calls of the agent that has just made the mistake. */
export function awaitingFix(lesson: Lesson, call: SeenCall, { session, agent, now }: Witness): Lesson {
  const onlyInSession = lesson.onlyInSession === fingerprint(session) ? lesson.onlyInSession : undefined;
  const watching = { ...intentOf(lesson.blame, call), session, agent, until: now + FIX_WITHIN_MS };
  return { ...lesson, onlyInSession, watching };
}

function isAwaited({ watching }: Lesson, { session, agent, now }: Witness): boolean {
  return watching?.session === session && watching.agent === agent && now <= watching.until;
}

/** The newest lesson, which comes first, and the costliest of the others. */
export function withinLimit(lessons: Lesson[], now: number): Lesson[] {
  if (lessons.length <= MAX_LESSONS) return lessons;
  return [...lessons.slice(0, 1), ...byCost(lessons.slice(1), now)].slice(0, MAX_LESSONS);
}
