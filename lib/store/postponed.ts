// The writes that an event's answer need not wait for, such as its row in the journal. A server makes them after it has
// answered. Those of an event that changed the store may bear on the next answer, and so are made before that.
import { Batch } from "./batch.ts";

export type Write = () => void;

/**
 * How long a server keeps the writes of events that change nothing else. The agent has its answer by then, even on a
 * single core, and events that come in a burst share one transaction.
 */
export const POSTPONED_MS = 20;

/** The write is made at once, unless it is `Postponed`. It may be undone, and made again. */
export function afterAnswer(write: Write): void {
  if (Postponed.open) Postponed.open.writes.push(write);
  else write();
}

/** While one is open, it collects the writes that are given to `afterAnswer`. Use with `using`. */
export class Postponed implements Disposable {
  static open: Postponed | undefined;

  constructor(readonly writes: Write[] = []) {
    Postponed.open = this;
  }

  [Symbol.dispose](): void {
    Postponed.open = undefined;
  }
}

/** Never fails: the answers have been given, and stand without their records. */
export function writeTogether(writes: readonly Write[]): void {
  using batch = new Batch();
  for (const write of [...writes, () => batch.commit()]) {
    try {
      write();
    } catch {
      continue;
    }
  }
}
