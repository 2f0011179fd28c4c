import { CocktailError } from "../sys/errors.ts";
import { which } from "../sys/which.ts";
import type { Workspace } from "../workspace/locate.ts";
import { lastRun } from "../workspace/record.ts";
import type { Harness, Installation } from "./harness.ts";
import { HARNESSES } from "./table.ts";

export interface HookStatus {
  harness: string;
  title: string;
  /** An entry in a settings file is not a live hook: only `last_ran` shows that. */
  state: Installation["state"] | "unreadable";
  file: string | null;
  why: string | null;
  last_ran: string | null;
}

export function hookStatuses(workspace: Workspace): Promise<HookStatus[]> {
  return Promise.all(HARNESSES.map(async (harness) => ({
    harness: harness.name,
    title: harness.title,
    file: null,
    why: null,
    ...await installation(harness, workspace),
    last_ran: lastRun(workspace, harness.name)?.toISOString() ?? null,
  })));
}

async function installation(
  harness: Harness,
  workspace: Workspace,
): Promise<Installation | { state: "unreadable"; file: string | null; why: string }> {
  try {
    const found = (await harness.config()).default.inspect(workspace);
    if (found.state !== "installed" || which("cocktail")) return found;
    return { state: "inactive", file: found.file, why: "cocktail is not on PATH" };
  } catch (error) {
    if (!(error instanceof CocktailError)) throw error;
    return { state: "unreadable", file: error.at ?? null, why: error.message };
  }
}
