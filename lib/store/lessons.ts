// The lessons, as rows. Their shape is the learner's business.
import { tryParseJson } from "../sys/values.ts";
import { ifStoreAllows, type Store } from "./store.ts";

interface Row {
  id: string;
}

/** The newest comes first. They are shared with later readers, and must not be changed. */
export function readLessonRows<T extends Row>(store: Store): T[] {
  return [...store.records<T>("lesson").all().values()];
}

/** The rows whose `json` meets an SQL condition, in the same order. None while the store cannot be read. */
export function lessonRowsWhere(store: Store, condition: string, ...values: (string | null)[]): unknown[] {
  // SQLite's error for a row that is no JSON would pass for damage to the whole store.
  const sql = `SELECT json FROM records WHERE kind = 'lesson' AND iif(json_valid(json), ${condition}, TRUE)
    ORDER BY rowid DESC`;
  return ifStoreAllows(() => store.query(sql, ...values))?.map(({ json }) => tryParseJson(String(json))) ?? [];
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
  });
}
