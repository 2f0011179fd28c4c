// The lessons, as rows. Their shape is the learner's business, but for the two fields by which they are picked.
import { tryParseJson } from "../sys/values.ts";
import { ifStoreAllows, type Store } from "./store.ts";

interface Row {
  id: string;
}

/** The newest comes first. They are shared with later readers, and must not be changed. */
export function readLessonRows<T extends Row>(store: Store): T[] {
  return [...store.records<T>("lesson").all().values()];
}

/** SQLite's error for a row that is no JSON would pass for damage to the whole store. */
const field = (path: string) => `iif(json_valid(json), json_extract(json, '$.${path}'), NULL)`;
const [PROGRAM, WATCHER] = [field("blame.program"), field("watching.session")];

/** It only spares SQLite the parsing of every row. So it is no part of the format, and comes with the next change. */
const ADD_INDEX = `CREATE INDEX IF NOT EXISTS lessons_by_concern ON records (kind, ${PROGRAM}, ${WATCHER})
  WHERE kind = 'lesson'`;

/** A program's name is one of its lesson's needles. Only that of a plain name is known here, so any other passes. */
const CONCERNED = `SELECT json FROM records WHERE kind = 'lesson' AND (
  instr(?, replace(${PROGRAM}, '-', '_')) OR ${PROGRAM} GLOB '*[^a-z0-9_-]*' OR ${WATCHER} = ?
) ORDER BY rowid DESC`;

/** What picks out the lessons that can bear on one call. */
export interface Concern {
  /** The call's text, in which the judge looks for needles. */
  haystack: string;
  /** Lessons that wait for a fix in this session count too. */
  session?: string;
}

/** Those rows and perhaps others, the newest first. None while the store cannot be read. */
export function concernedLessonRows(store: Store, { haystack, session }: Concern): unknown[] {
  const rows = ifStoreAllows(() => store.query(CONCERNED, haystack, session ?? null)) ?? [];
  return rows.map(({ json }) => tryParseJson(String(json)));
}

/** Changes all the lessons in one transaction, and writes only those that differ. Throws if it cannot write. */
export function changeLessonRows<T extends Row>(store: Store, change: (before: T[]) => readonly T[]): void {
  const rows = store.records<T>("lesson");
  store.transaction(() => {
    const before = rows.all();
    const after = change([...before.values()]);
    const kept = new Set(after.map(({ id }) => id));
    for (const id of before.keys()) if (!kept.has(id)) rows.delete(id);
    for (const lesson of after.toReversed()) {
      const old = before.get(lesson.id);
      if (old !== lesson && JSON.stringify(old) !== JSON.stringify(lesson)) rows.set(lesson.id, lesson);
    }
    store.run(ADD_INDEX);
  });
}
