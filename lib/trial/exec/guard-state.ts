// What the guard knows during an attempt. It starts empty, so that no winner, lesson, pointer, switch or cooldown of the
// user's or of another attempt favours an arm, and nothing that a trial's agent does ends up in the user's state.
import { join } from "node:path";
import { LESSONS } from "../../gate/lessons/store.ts";
import { exists } from "../../sys/read.ts";
import { fingerprint } from "../../sys/text.ts";
import { remove, writeAtomic } from "../../sys/write.ts";
import { stateDir } from "../../workspace/locate.ts";
import type { Stage } from "../plan/plan.ts";
import type { Trial } from "../store.ts";
import type { Schedule } from "./schedule.ts";

/**
 * Runs `work` with the attempt's state folder. Where a suite measures the guard itself, learning is a part of what it
 * measures: such an arm keeps its own lessons from one attempt to the next.
 */
export async function withGuardState<T>(
  { trial, scratch }: Schedule,
  { guard, contender }: Stage,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  const folder = join(scratch, "state");
  const [inUse, kept] = [join(folder, LESSONS.name), join(lessonsFolder(trial), fingerprint(contender))];
  remove(folder);
  if (guard) carry(kept, inUse);
  const result = await work(folder);
  if (guard) carry(inUse, kept);
  return result;
}

/** For a trial that has not begun, or has ended. Its ID may be used again. */
export function forgetTrialLessons(trial: Trial): void {
  unlessReadOnly(() => remove(lessonsFolder(trial)));
}

/** They outlast an execution, since a cap or Ctrl-C may cut it short. */
function lessonsFolder({ workspace, folder }: Trial): string {
  return join(stateDir(workspace.root), `trial-${fingerprint(folder)}`);
}

function carry(from: string, to: string): void {
  unlessReadOnly(() => {
    if (exists(from)) writeAtomic(to, Deno.readFileSync(from), { volatile: true, mode: 0o600 });
  });
}

function unlessReadOnly(write: () => void): void {
  try {
    write();
  } catch {
    // Where the home cannot be written, the guard learns nothing outside a trial either.
  }
}
