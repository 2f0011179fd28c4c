// Path helpers that use `node:path`. The hook does not load that module, and uses `paths.ts` instead.
import { dirname, relative } from "node:path";

/** The way from a folder to a path, with `/` on every system, as it is shown or committed. */
export function slashedRelative(from: string, to: string): string {
  return relative(from, to).replaceAll("\\", "/");
}

/** A folder and all those above it, the nearest first. */
export function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))];
}
