// Walks up through folders.
import { splitPath } from "../sys/paths.ts";
import { oncePerMoment } from "./moment.ts";

/** Undefined for a folder at the top of the file system. */
export function parentOf(path: string): string | undefined {
  const parent = splitPath(path)[0].slice(0, -1);
  return splitPath(parent)[0] ? parent : undefined;
}

/** A path and the folders above it, nearest first. */
export function pathsUp(path: string): string[] {
  const paths = [path];
  for (let parent = parentOf(path); parent !== undefined; parent = parentOf(parent)) paths.push(parent);
  return paths;
}

/** The path with its links resolved. For one that is gone, closed or not made yet, the nearest folder above it. */
export const nearestReal: (path: string) => string | undefined = oncePerMoment((path) => {
  for (const candidate of pathsUp(path)) {
    try {
      return Deno.realPathSync(candidate);
    } catch {
      continue;
    }
  }
});
