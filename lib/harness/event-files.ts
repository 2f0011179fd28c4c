// Which of a harness's settings files holds the hooks for an event.
import { basename, dirname, join } from "node:path";
import { readJsonc } from "../sys/jsonc.ts";
import { exists } from "../sys/read.ts";
import { entriesIn, type EventList, hookCount, type HookEntry } from "./hook-entries.ts";

export interface EventFiles extends Pick<EventList, "keepsPlaces"> {
  /**
   * Files beside the settings, of which it reads the first that exists. An event that stands at the top of that file
   * hides the same event in the settings.
   */
  overrides?: string[];
}

export function listIn({ overrides = [], keepsPlaces }: EventFiles, file: string, event: string): EventList {
  return { file, event, keepsPlaces, topLevel: overrides.some((name) => basename(name) === basename(file)) };
}

/** The file that is read beside this settings file, if there is one. */
export function overrideOf({ overrides = [] }: EventFiles, settings: string): string | undefined {
  return overrides.map((name) => join(dirname(settings), name)).find(exists);
}

function hookCountAt(files: EventFiles, file: string, event: string): number | undefined {
  return hookCount(readJsonc(file)?.text ?? "", listIn(files, file, event));
}

/** The file from which the harness takes an event: the settings, or the one beside them. */
export function inForce(files: EventFiles, settings: string, event: string): string {
  const override = overrideOf(files, settings);
  return override && hookCountAt(files, override, event) !== undefined ? override : settings;
}

/** The file in which the entry for an event runs, and hides none of the user's hooks. */
export function targetFor(files: EventFiles, settings: string, event: string): string {
  const override = overrideOf(files, settings);
  const hasUsersHooks = (file: string) =>
    (hookCountAt(files, file, event) ?? 0) >
      entriesAt(files, file, event).filter(({ isOurs }) => isOurs).length;
  if (!override) return settings;
  // An empty list there hides the settings' hooks too.
  const isHiding = hookCountAt(files, override, event) === 0 || hasUsersHooks(override);
  return isHiding || !hasUsersHooks(settings) ? override : settings;
}

export function entriesAt(files: EventFiles, file: string, event: string): HookEntry[] {
  return entriesIn(readJsonc(file)?.text ?? "", listIn(files, file, event));
}
