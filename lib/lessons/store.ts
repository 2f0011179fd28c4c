// A repository's lessons, as they are stored.
import { changeLessonRows, type Concern, concernedLessonRows } from "../store/lessons.ts";
import { ONLY } from "../store/schema.ts";
import { ifStoreAllows, type Store, storeOf } from "../store/store.ts";
import { CocktailError } from "../sys/errors.ts";
import { oncePer } from "../sys/values.ts";
import type { Workspace } from "../workspace/locate.ts";
import { stateUse } from "../workspace/state-dir.ts";
import { byCost, expiryOf, isLesson, type Lesson } from "./lesson.ts";
import { upgraded } from "./upgrade.ts";

export interface LessonSettings {
  /** The user has turned lessons off: none is learned and none is told. */
  off?: boolean;
  /** Transcripts have been read up to this time, so that reading them again brings back nothing that was forgotten. */
  readUntil?: number;
}

export type Lessons = LessonSettings & { lessons: Lesson[] };

const settingsIn = (store: Store) => store.records<LessonSettings>("lessonSettings");

/** The store gives the same rows until a lesson changes. */
const checked = oncePer((rows: ReadonlyMap<string, unknown>) => [...rows.values()].filter(isLesson));

/**
 * The lessons are shared with later readers, and must not be changed.
 *
 * @param concernOf Lets it leave out other lessons, since parsing hundreds would be much of a hook's work. A server
 * keeps them all parsed.
 */
export function readLessons(store: Store, concernOf?: () => Concern | undefined): Lessons {
  ifStoreAllows(() => upgradeOldLessons(store));
  const concern = stateUse.isServer ? undefined : concernOf?.();
  const lessons = concern
    ? concernedLessonRows(store, concern).filter(isLesson)
    : checked(store.records("lesson").all());
  return { ...settingsIn(store).all().get(ONLY), lessons };
}

/** Throws if the store cannot be written. */
export function changeLessons(store: Store, change: (before: Lesson[]) => readonly Lesson[]): void {
  upgradeOldLessons(store);
  changeLessonRows<Lesson>(store, (before) => change(before.filter(isLesson)));
}

export function changeLessonSettings(store: Store, changed: LessonSettings): void {
  store.transaction(() => settingsIn(store).set(ONLY, { ...settingsIn(store).get(ONLY), ...changed }));
}

/** The store imports the lessons of version 0.2.0 as they were. What their upgrade drops is then gone from the disk too. */
function upgradeOldLessons(store: Store): void {
  const old = store.records("oldLesson");
  if (old.all().size === 0) return;
  changeLessonRows<Lesson>(store, (known) => {
    const rows = old.all();
    rows.keys().forEach(old.delete);
    return [...rows.values()].filter(isLesson).map(upgraded).reduce(withOldLesson, known.filter(isLesson));
  });
}

/** Version 0.2.0 counts from nothing after each import, so what it has seen since then is added. */
function withOldLesson(lessons: Lesson[], old: Lesson): Lesson[] {
  const known = lessons.find(({ id }) => id === old.id);
  if (!known) return [...lessons, old];
  if (old.failedAt <= known.failedAt) return lessons;
  const { fix, fixOnlyForReading } = old.fix ? old : known;
  const counts = { failures: known.failures + old.failures, pauses: known.pauses + old.pauses };
  return lessons.with(lessons.indexOf(known), { ...old, ...counts, fix, fixOnlyForReading });
}

/** The lessons that have not expired, the costliest first. */
export function lessonsOf(workspace: Workspace): Lessons {
  const now = Date.now();
  const stored = readLessons(storeOf(workspace));
  return { ...stored, lessons: byCost(stored.lessons.filter((lesson) => now < expiryOf(lesson)), now) };
}

export function forgetLessons(store: Store, ids: readonly string[]): void {
  changeLessons(store, (lessons) => lessons.filter(({ id }) => !ids.includes(id)));
}

export function lessonNamed(workspace: Workspace, id: string): Lesson {
  const lesson = lessonsOf(workspace).lessons.find((lesson) => lesson.id === id);
  if (lesson) return lesson;
  throw new CocktailError("unknown_lesson", `There is no lesson "${id}"`, {
    hint: 'See "cocktail lessons list"',
    exit: 2,
  });
}
