import { join } from "node:path";
import type { z } from "zod";
import { CocktailError, type Problem } from "../sys/errors.ts";
import { homeDir } from "../sys/home.ts";
import { parseJsonc, readJsonc, repeatedKeys } from "../sys/jsonc.ts";
import { problemOf } from "../workspace/fields.ts";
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

/** The settings in a text, once it is sure that the keys of `schema` can be edited. */
export function checkedSettings<T extends z.ZodObject>(text: string, file: string, schema: T): z.output<T> {
  const refusal = ({ at, message }: Problem) =>
    new CocktailError("invalid_settings", message, { at, hint: "Fix that field; the file was left as it is", exit: 2 });
  const document = parseJsonc(text, file);
  const settings = schema.safeParse(document.value === undefined ? {} : document.value);
  if (!settings.success) throw refusal(problemOf(settings.error, document, []));
  const repeated = repeatedKeys(text).find(([first = ""]) => Object.hasOwn(schema.shape, first));
  if (repeated) throw refusal({ at: document.locate(repeated), message: "This key is given twice" });
  return settings.data;
}

/** Applies `edit` to a settings file's text. One that is absent or empty starts as `{}`. */
export function changeSettings(file: string, edit: (text: string) => string): FileChange[] {
  const document = readJsonc(file);
  const start = document?.value === undefined ? `${document?.text ?? ""}\n{}\n`.trimStart() : document.text;
  const after = edit(start);
  return after === start && document?.value === undefined ? [] : [{ file, before: document?.text, after }];
}
