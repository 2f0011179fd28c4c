// What a finished call shows about the lessons. The live hook and the reading of old transcripts share this.
// On the hook's path: no `node:` imports here.
import type { ToolResult } from "../../event/event.ts";
import { runsInBackground } from "../../event/shell-tools.ts";
import { type Blame, blameKey, isAboutShell } from "./blame.ts";
import { type Fix, fixIn, intentOf } from "./fix.ts";
import { awaitsFixFrom, lessonsAtStake } from "./glance.ts";
import { holdsFor, type Lesson, type Witness } from "./lesson.ts";
import type { ReadCall } from "./read-call.ts";
import { showsTests } from "./read-error.ts";

export interface Experience {
  read: ReadCall;
  result: ToolResult;
  blames: readonly Blame[];
  callId?: string;
  witness: Witness;
  /** Whether a rule fires on the call. Such a call is no fix, though it ran. */
  breaksRule?(): boolean;
}

/** What an experience shows about the lessons that there are. */
export interface Consequences {
  disproved: Lesson[];
  fixed: { lesson: Lesson; fix: Fix }[];
}

/** A call that comes later than this after a failure is taken for other work. */
const WATCH_MS = 3 * 60_000;

/** Changes nothing, and parses the call only if a lesson's words are in it or a fix is awaited. */
export function consequencesOf(
  lessons: readonly Lesson[],
  { read, result, blames, witness, breaksRule }: Experience,
): Consequences {
  const consequences: Consequences = { disproved: [], fixed: [] };
  const ended = !result.timedOut && !runsInBackground(read.call);
  const worked = ended && (result.outcome === "ok" || result.outcome === "unknown");
  if (blames.length > 0 || !(worked || (ended && result.outcome === "failed"))) return consequences;

  for (const lesson of lessonsAtStake(lessons, read.call, witness)) {
    const { blame, watching } = lesson;
    if (!holdsFor(lesson, witness.harness, witness.now)) continue;
    if (disproves(read, blame, result, worked)) consequences.disproved.push(lesson);
    else if (worked && watching && awaitsFixFrom(lesson, witness)) {
      const fix = fixIn(read, blame, watching);
      if (fix && !breaksRule?.()) consequences.fixed.push({ lesson, fix });
    }
  }
  return consequences;
}

function disproves(read: ReadCall, blame: Blame, { exitCode, output }: ToolResult, worked: boolean): boolean {
  if (!isAboutShell(blame)) return worked && read.repeats(blame);
  if (worked && read.installs(blame)) return true;
  // Any other error shows that a program or a script exists, but may come before a flag is looked at.
  const gotPastWord = blame.kind === "program" || blame.kind === "script" ? output !== "" : showsTests(output);
  // A shell gives 127 for a program that does not exist.
  const startedAndFailed = gotPastWord && exitCode !== 127;
  return read.repeating(blame).some((command) =>
    read.isTypical(command) && !read.expectsFailureOf(command, blame.word) &&
    (worked || (startedAndFailed && read.surelyRan(command)))
  );
}

export function lessonFor(lessons: readonly Lesson[], blame: Blame, { harness, now }: Witness): Lesson | undefined {
  const key = blameKey(blame);
  return lessons.find((lesson) =>
    lesson.blame.word === blame.word && holdsFor(lesson, harness, now) && blameKey(lesson.blame) === key
  );
}

export function watchingForFix(lesson: Lesson, read: ReadCall, { session, agent, now }: Witness): Lesson {
  return { ...lesson, watching: { ...intentOf(lesson.blame, read), session, agent, until: now + WATCH_MS } };
}
