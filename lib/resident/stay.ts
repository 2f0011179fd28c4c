// The resident process has one caller's folder and environment at a time. It stays with that caller for a moment after
// the answer, and only then writes the journal and drops the environment, so that neither holds the agent up.
import { POSTPONED_MS, type Write, writeTogether } from "../store/postponed.ts";
import { becomeCaller, forgetCaller } from "../sys/caller.ts";
import type { Request } from "./connection.ts";
import { exportedVariables } from "./exported.ts";

interface Stay extends Pick<Request, "cwd" | "exported"> {
  /** What is still to be written for this caller. */
  writes: Write[];
  timer?: ReturnType<typeof setTimeout>;
}

let stay: Stay | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Runs `work` once all that came before it has ended. `stayWith` and `endStay` may only be called in such a turn. */
export function inTurn<T>(work: () => T | Promise<T>): Promise<T> {
  const turn = queue.then(work);
  queue = turn.then(endStaySoon, endStaySoon);
  return turn;
}

/** Throws if the caller's folder cannot be entered. */
export function stayWith({ cwd, exported }: Request): Stay {
  if (stay?.cwd !== cwd || stay.exported !== exported) endStay();
  becomeCaller(cwd, stay ? [] : exportedVariables(exported));
  return stay ??= { cwd, exported, writes: [] };
}

function endStaySoon(): void {
  if (stay) stay.timer ??= setTimeout(() => inTurn(endStay), POSTPONED_MS);
}

export function endStay(): void {
  if (!stay) return;
  clearTimeout(stay.timer);
  writeTogether(stay.writes);
  stay = undefined;
  forgetCaller();
}
