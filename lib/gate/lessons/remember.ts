// How a finished call changes the lessons. The live hook and the reading of old transcripts share this. The hook loads it,
// and with it the policy on secrets, only when there is a change to make.
import { isAboutShell } from "./blame.ts";
import { mayKeep, textOfFix } from "./kept.ts";
import { consequencesOf, type Experience, lessonFor, watchingForFix } from "./learning.ts";
import { byCost, expiryOf, type Lesson, newLessonId } from "./lesson.ts";

export interface LessonChange {
  lesson: string;
  change: "learned" | "fixed" | "disproved";
}

const MAX_LESSONS = 500;

/** The lessons after an experience. */
export function withExperience(
  before: readonly Lesson[],
  experience: Experience,
): { lessons: Lesson[]; changes: LessonChange[] } {
  const { read, blames, callId, witness } = experience;
  const { disproved, fixed } = consequencesOf(before, experience);
  const changes: LessonChange[] = [
    ...disproved.map(({ id }): LessonChange => ({ lesson: id, change: "disproved" })),
    ...fixed.map(({ lesson }): LessonChange => ({ lesson: lesson.id, change: "fixed" })),
  ];
  let lessons = before.filter((lesson) => witness.now < expiryOf(lesson) && !disproved.includes(lesson)).map(
    (lesson) => {
      const fix = fixed.find((found) => found.lesson === lesson)?.fix;
      if (!fix) return lesson;
      const fixOnlyForReading = fix.onlyForReading || undefined;
      return { ...lesson, fix: textOfFix(fix, lesson.blame), fixOnlyForReading, watching: undefined };
    },
  );

  for (const blame of blames) {
    const known = lessonFor(lessons, blame, witness);
    if ((!known && !mayKeep(blame, read)) || (callId !== undefined && known?.callId === callId && known.watching)) {
      continue;
    }
    const harness = isAboutShell(blame) ? undefined : witness.harness;
    const base = known ?? { id: newLessonId(blame, lessons), harness, failures: 0, pauses: 0 };
    const lesson: Lesson = { ...base, blame, failures: base.failures + 1, failedAt: witness.now, callId };
    lessons = [watchingForFix(lesson, read, witness), ...lessons.filter((other) => other !== known)];
    if (!known) changes.push({ lesson: lesson.id, change: "learned" });
  }
  return { lessons: withinLimit(lessons, witness.now), changes };
}

/** The newest lesson, which comes first, and the dearest of the others. */
export function withinLimit(lessons: Lesson[], now: number): Lesson[] {
  if (lessons.length <= MAX_LESSONS) return lessons;
  return [...lessons.slice(0, 1), ...byCost(lessons.slice(1), now)].slice(0, MAX_LESSONS);
}
