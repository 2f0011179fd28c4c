// Lets a running server skip reading what cannot have changed.
import { splitPath } from "../sys/paths.ts";
import { namesIn, readText } from "../sys/read.ts";
import { parentOf } from "./folders.ts";
import { oncePerMoment } from "./moment.ts";

/** Deno gives `ctime` in whole seconds, and some file systems in steps of two. */
const SETTLED_MS = 2000;
const MAX_KEPT = 2000;
/** A folder's own size grows with its entries. This is about five hundred of them. */
const CROWDED_BYTES = 16 * 1024;

/**
 * Keeps what `read` gave for a path while the path's `ctime` stays the same. No program can set that time. The stamp is
 * taken before reading, and kept only if it is so old that any later change must give another.
 */
function whileUnchanged<T>(read: (path: string, info?: Deno.FileInfo) => T): (path: string) => T {
  const kept = new Map<string, { info: Deno.FileInfo; value: T }>();
  return oncePerMoment((path) => {
    const now = Date.now();
    const info = currentInfo(path);
    const known = kept.get(path);
    if (info && known && isSame(info, known.info)) return known.value;
    kept.delete(path);
    const value = read(path, info);
    if (kept.size >= MAX_KEPT) kept.clear();
    if (info?.ctime && info.ctime.getTime() < now - SETTLED_MS) kept.set(path, { info, value });
    return value;
  });
}

export function infoOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

export const currentInfo: (path: string) => Deno.FileInfo | undefined = oncePerMoment(infoOf);

function isSame(a: Deno.FileInfo, b: Deno.FileInfo): boolean {
  return a.ctime?.getTime() === b.ctime?.getTime() && a.mtime?.getTime() === b.mtime?.getTime() && a.size === b.size &&
    a.ino === b.ino && a.dev === b.dev;
}

/** The names in a folder, unless it has so many that listing them would hold the hook up. */
export const shortListing: (folder: string) => ReadonlySet<string> | undefined = whileUnchanged((folder, info) =>
  info && info.size > CROWDED_BYTES ? undefined : new Set(info && namesIn(folder))
);

/**
 * Whether a folder has an entry of this name. It uses the listing, since a `stat` that throws is slower than listing
 * most folders.
 */
export function hasEntry(folder: string, name: string): boolean {
  return shortListing(folder)?.has(name) ?? isThere(`${folder}/${name}`);
}

const isThere = oncePerMoment((path) => {
  try {
    return Boolean(Deno.lstatSync(path));
  } catch {
    return false;
  }
});

export const currentText: (file: string) => string | undefined = whileUnchanged((file) => readText(file));

/** What is at a path, found by its folder's listing. What cannot be reached is absent. */
export const kindOf: (path: string) => "file" | "folder" | "absent" = oncePerMoment((path) => {
  const [folder, name] = splitPath(path);
  const info = hasEntry(parentOf(path) ?? folder, name) ? currentInfo(path) : undefined;
  return !info ? "absent" : info.isDirectory ? "folder" : "file";
});
