import type { Command } from "./command.ts";

export interface Entry {
  summary: string;
  load(): Promise<{ default: Command }>;
}

/** Every command, in the order of `--help`. A name of several words belongs to a group. */
export const COMMANDS: Readonly<Record<string, Entry>> = {
  // Set up

  // Guard

  // Prove

  // Learn

  // Compare

  // Share

  // Gateway
};
