import { join } from "node:path";
import { CocktailError } from "../sys/errors.ts";
import { homeDir } from "../sys/home.ts";
import { readJsonc } from "../sys/jsonc.ts";
import type { Workspace } from "../workspace/locate.ts";
import type { FileChange, InstallOptions } from "./harness.ts";

/** A path in the user's home. `variable` may name another place for its first folder. */
export function inHome(path: string, variable?: string): string {
  const moved = variable && Deno.env.get(variable);
  if (moved) return join(moved, path.replace(/^[^/]+\/?/, ""));
  const home = homeDir();
  if (!home) throw new CocktailError("no_home", "There is no home folder", { hint: "Set HOME" });
  return join(home, path);
}

/** Where a harness keeps one kind of settings: for the project, and for the user. */
export interface Places {
  project: string;
  user(): string;
}

export function chosenFile(places: Places, { root }: Workspace, { settings, global }: InstallOptions): string {
  return settings ?? (global ? places.user() : join(root, places.project));
}

export function bothFiles(places: Places, { root }: Workspace): string[] {
  return [join(root, places.project), ...(homeDir() ? [places.user()] : [])];
}

/** Applies `edit` to a settings file's text. One that is absent or empty starts as `fresh`. */
export function changeSettings(file: string, edit: (text: string) => string, fresh = "{}"): FileChange[] {
  const document = readJsonc(file);
  const start = document?.value === undefined ? `${document?.text ?? ""}\n${fresh}\n`.trimStart() : document.text;
  const after = edit(start);
  return after === start && document?.value === undefined ? [] : [{ file, before: document?.text, after }];
}
