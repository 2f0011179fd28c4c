// Some harnesses show the user a notice at certain events only. One that arises at another is kept until then.
// The notices are kept by harness, since a payload that cannot be read names no session.
import { ifStoreAllows, type Store } from "../store/store.ts";

/** By then the notice may no longer be true. */
const KEPT_MS = 3_600_000;

const heldIn = (store: Store) => store.records<{ at: number; lines: string[] }>("heldNotices");

/** The lines that are held, and then those of the notice. */
function linesWith(store: Store, harness: string, notice = ""): string[] {
  const held = heldIn(store).get(harness);
  const lines = held && Date.now() - held.at < KEPT_MS ? held.lines : [];
  return [...new Set([...lines, ...notice.split("\n")])].filter(Boolean);
}

export function holdNotice(store: Store, harness: string, notice: string): void {
  ifStoreAllows(() =>
    store.transaction(() => heldIn(store).set(harness, { at: Date.now(), lines: linesWith(store, harness, notice) }))
  );
}

/** The notice, after those that were held. They are held no longer. */
export function withHeldNotices(store: Store, harness: string, notice?: string): string | undefined {
  if (!heldIn(store).get(harness)) return notice;
  return ifStoreAllows(() =>
    store.transaction(() => {
      const lines = linesWith(store, harness, notice);
      heldIn(store).delete(harness);
      return lines.join("\n");
    })
  ) || notice;
}
