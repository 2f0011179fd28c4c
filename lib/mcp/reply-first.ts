// Lets a server reply to an event before it writes the event's row in the journal.
import { setImmediate } from "node:timers";
import { Postponed, POSTPONED_MS, type Write, writeTogether } from "../store/postponed.ts";
import { Store } from "../store/store.ts";

const waiting: Write[] = [];
/** An event has changed the store, so later answers may depend on its other writes too. */
let isUrgent = false;
let timer: ReturnType<typeof setTimeout> | undefined;

export function writeWaiting(): void {
  clearTimeout(timer);
  timer = undefined;
  isUrgent = false;
  if (waiting.length > 0) writeTogether(waiting.splice(0));
}

addEventListener("unload", writeWaiting);

/** Gives what `answer` does. Its writes follow once the reply is sent. */
export async function replyingFirst<T>(answer: () => Promise<T>): Promise<T> {
  if (isUrgent) writeWaiting();
  const { writes } = Store;
  using _ = new Postponed(waiting);
  try {
    return await answer();
  } finally {
    isUrgent ||= Store.writes !== writes;
    if (isUrgent) setImmediate(writeWaiting);
    else timer ??= setTimeout(writeWaiting, POSTPONED_MS);
  }
}
