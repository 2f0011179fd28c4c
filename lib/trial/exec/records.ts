// A reset or an agent that runs `git reset --hard` or `git clean` takes the trial's own files along with the rest.
import { join } from "node:path";
import { CocktailError } from "../../sys/errors.ts";
import { exists, readText } from "../../sys/read.ts";
import { writeAtomic, writeJson } from "../../sys/write.ts";
import type { Stage } from "../schema.ts";
import { FILES, readState, type Trial } from "../store.ts";

const progressOf = ({ attempts, running }: Stage) => attempts.length * 2 + (running ? 1 : 0);

/** Runs `work`, and then puts back what it removed of the trial's plan and of its recorded attempts. */
export async function keepingRecords<T>(trial: Trial, work: () => Promise<T>): Promise<T> {
  const state = readState(trial);
  const plan = [FILES.meta, FILES.tasks, FILES.complete].map((name) => join(trial.folder, name))
    .map((file) => ({ file, text: readText(file) ?? "" }));
  try {
    return await work();
  } finally {
    for (const { file, text } of plan) if (!exists(file)) writeAtomic(file, text);
    if (hasLost(trial, state.stages)) writeJson(join(trial.folder, FILES.state), state);
  }
}

// Other changes may be sound: a stage that needs no lease can run in the meantime.
function hasLost(trial: Trial, before: readonly Stage[]): boolean {
  try {
    const now = new Map(readState(trial).stages.map((stage) => [stage.id, progressOf(stage)]));
    return before.some((stage) => (now.get(stage.id) ?? -1) < progressOf(stage));
  } catch (error) {
    if (error instanceof CocktailError) return true;
    throw error;
  }
}
