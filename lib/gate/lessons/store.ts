// The file of a repository's lessons. On the hook's path: no `node:` imports here.
import { CocktailError } from "../../sys/errors.ts";
import { listOf } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { type StateFile, StateFolder } from "../state-folder.ts";
import { indexOf, isIndex, type LessonIndex } from "./glance.ts";
import { byCost, expiryOf, isLesson, type Lesson } from "./lesson.ts";
import { upgraded } from "./upgrade.ts";

/** Version 0.2.0 wrote format 1. */
const FORMAT = 2;

export interface Lessons {
  version: number;
  /** The file has the old format, and `lessons` are what is left of it. This is only true as it is read. */
  wasOld?: boolean;
  lessons: Lesson[];
  /** The user has turned lessons off: none is learned and none is told. */
  off?: boolean;
  /** Transcripts have been read up to this time, so that reading them again brings back nothing that was forgotten. */
  readUntil?: number;
}

export const LESSONS: StateFile<Lessons> = {
  name: "lessons.json",
  parse: ({ version, lessons, off, readUntil }) => ({
    version: FORMAT,
    wasOld: version === 1 || undefined,
    lessons: listOf(lessons).filter(isLesson).map((lesson) => version === 1 ? upgraded(lesson) : lesson),
    off: off === true || undefined,
    readUntil: typeof readUntil === "number" ? readUntil : undefined,
  }),
  headOf: ({ lessons }) => ({ index: indexOf(lessons) }),
};

/** Undefined for a file that has none, whose lessons must then be read. */
export const LESSON_INDEX: StateFile<LessonIndex | undefined> = {
  name: LESSONS.name,
  onlyHead: true,
  parse: ({ index }) => isIndex(index) ? index : undefined,
};

/** Writes a file of the old format again, so that what is no longer told is no longer on the disk either. */
export async function saveUpgrade(state: StateFolder): Promise<void> {
  if (!state.read(LESSONS).wasOld) return;
  await state.update(LESSONS, (stored) => ({ ...stored, wasOld: undefined })).catch(() => {
    // It is upgraded each time that it is read.
  });
}

/** The lessons that have not expired, dearest first. */
export function lessonsOf(workspace: Workspace): Lessons {
  const now = Date.now();
  const stored = new StateFolder(workspace).read(LESSONS);
  return { ...stored, lessons: byCost(stored.lessons.filter((lesson) => now < expiryOf(lesson)), now) };
}

export async function forgetLessons(state: StateFolder, ids: readonly string[]): Promise<void> {
  await state.update(
    LESSONS,
    (stored) => ({ ...stored, lessons: stored.lessons.filter(({ id }) => !ids.includes(id)) }),
  );
}

export async function setLessonsOff(workspace: Workspace, off: boolean): Promise<void> {
  await new StateFolder(workspace).update(LESSONS, (stored) => ({ ...stored, off }));
}

export function lessonNamed(workspace: Workspace, id: string): Lesson {
  const lesson = lessonsOf(workspace).lessons.find((lesson) => lesson.id === id);
  if (lesson) return lesson;
  throw new CocktailError("unknown_lesson", `There is no lesson "${id}"`, {
    hint: 'See "cocktail lessons list"',
    exit: 2,
  });
}
