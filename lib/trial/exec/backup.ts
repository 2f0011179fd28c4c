// An agent or a reset can edit or delete the trial's own files, as `git clean` does. While a trial runs, a copy of them
// is kept in memory, and they are restored from it.
import { join } from "node:path";
import { CocktailError } from "../../sys/errors.ts";
import { fileStamp, readText } from "../../sys/read.ts";
import { isRecord, tryParseJson } from "../../sys/values.ts";
import { attemptFilesIn, ATTEMPTS_FOLDER, fileNameOf, placeAttemptFile } from "../attempts.ts";
import { currentLease } from "../lease.ts";
import type { Stage } from "../plan/plan.ts";
import type { AttemptRecord } from "../schema.ts";
import { planFilesIn, type Trial } from "../store.ts";

export class TrialBackup {
  readonly #trial: Trial;
  readonly #token: string;
  readonly #ownStages: Set<unknown>;
  readonly #plan = new Map<string, string>();
  readonly #attempts = new Map<string, string>();
  readonly #attemptsFolder: string;

  /**
   * `token` is that of this execution's lease. While the lease is held, nobody else can add an attempt at those of the
   * `stages` that need it, so `restore` deletes any that appears.
   */
  constructor(trial: Trial, token: string, stages: readonly Stage[]) {
    this.#trial = trial;
    this.#token = token;
    this.#ownStages = new Set(stages.filter(({ needsLease }) => needsLease).map(({ id }) => id));
    this.#attemptsFolder = join(trial.folder, ATTEMPTS_FOLDER);
    for (const name of planFilesIn(trial.folder)) this.keepPlanFile(name);
    for (const name of attemptFilesIn(trial.folder)) this.#remember(name);
  }

  keepPlanFile(name: string): void {
    const file = join(this.#trial.folder, name);
    this.#plan.set(file, contentOf(file) ?? "");
  }

  keep(record: AttemptRecord): void {
    this.#remember(fileNameOf(record));
  }

  /**
   * Runs a step, and undoes what it did to the trial's files. To stay fast with many attempts, it checks only the
   * plan's files and the attempts' folder, not each attempt. So an edit inside an attempt's file is undone only by a
   * later `restore`.
   */
  async around<T>(step: () => Promise<T>): Promise<T> {
    const before = this.#stamp();
    try {
      return await step();
    } finally {
      if (this.#stamp() !== before) this.restore();
    }
  }

  restore(): void {
    const trial = this.#trial;
    for (const [file, text] of this.#plan) if (contentOf(file) !== text) trial.files.write(file, text);
    for (const [name, text] of this.#attempts) {
      if (contentOf(join(this.#attemptsFolder, name)) !== text) placeAttemptFile(trial, name, text);
    }
    // Whoever has recovered the lease may have run any stage since.
    if (currentLease(trial)?.token !== this.#token) return;
    for (const name of attemptFilesIn(trial.folder).filter((name) => !this.#attempts.has(name))) {
      const file = join(this.#attemptsFolder, name);
      const content = tryParseJson(contentOf(file) ?? "");
      if (isRecord(content) && this.#ownStages.has(content.stage)) trial.files.remove(file);
    }
  }

  #remember(name: string): void {
    this.#attempts.set(name, contentOf(join(this.#attemptsFolder, name)) ?? "");
  }

  #stamp(): string {
    return [...this.#plan.keys(), this.#attemptsFolder].map(fileStamp).join();
  }
}

/** Undefined for a file that is gone, or is no longer text. */
function contentOf(file: string): string | undefined {
  try {
    return readText(file);
  } catch (error) {
    if (!(error instanceof CocktailError)) throw error;
  }
}
