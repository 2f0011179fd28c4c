// One event in the resident process. It is answered just as a new process would answer it, or declined with nothing saved.
import { answerText } from "../harness/hook.ts";
import { hookOptionsIn } from "../harness/hook-options.ts";
import { Batch } from "../store/batch.ts";
import { Postponed } from "../store/postponed.ts";
import { inHaste } from "../sys/haste.ts";
import { duringOneMoment } from "../workspace/moment.ts";
import type { RelayConnection, Request } from "./connection.ts";
import { draftOf } from "./draft.ts";
import { stayWith } from "./stay.ts";

/** How long after its arrival an event may still wait for anything. The relay gives up after one second. */
const PATIENCE_MS = 400;
/** A draft reaches the fallback in a variable, and the system limits the size of those. */
const MAX_REPLY_CHARACTERS = 16_000;

/** False if the event is declined. It is declined too if this throws. */
export async function answer(relay: RelayConnection, request: Request, began: number): Promise<boolean> {
  const options = hookOptionsIn(request.words);
  const deadline = began + PATIENCE_MS;
  if (!options || performance.now() > deadline) return false;
  const judge = () => duringOneMoment(() => answerText(() => request.payload, { ...options, began }));
  const stay = stayWith(request);
  using batch = new Batch();
  using postponed = new Postponed();
  const reply = await inHaste(deadline, async () => {
    const reply = await judge();
    // Later answers may depend on these writes, and the journal keeps its order.
    if (batch.changedFolder !== undefined) [...stay.writes, ...postponed.writes].forEach((write) => write());
    return reply;
  });
  if (reply === undefined || reply.length > MAX_REPLY_CHARACTERS) return false;
  const { changedFolder } = batch;
  if (changedFolder !== undefined && !await relay.sendDraft(draftOf(reply, changedFolder))) return false;
  batch.commit();
  if (changedFolder !== undefined) stay.writes = [];
  await relay.sendAnswer(reply);
  // Most events change nothing but the journal, which the agent need not wait for.
  if (changedFolder === undefined) stay.writes.push(...postponed.writes);
  return true;
}
