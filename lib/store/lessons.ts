// The lessons, as rows. Their shape is the learner's business.
import type { Store } from "./store.ts";

interface Row {
  id: string;
}

/** The newest comes first. They are shared with later readers, and must not be changed. */
export function readLessonRows<T extends Row>(store: Store): T[] {
  return [...store.records<T>("lesson").all().values()];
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
