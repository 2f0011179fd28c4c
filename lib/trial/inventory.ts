// Every file of the workspace with its hash, so that an attempt's changes can be listed. Nothing is rolled back.
import { createHash } from "node:crypto";
import { join, posix } from "node:path";
import * as z from "zod";
import { CocktailError } from "../sys/errors.ts";
import { run } from "../sys/process.ts";
import { readText } from "../sys/read.ts";
import { tryParseJson } from "../sys/values.ts";
import { loadManifest } from "../arms/manifest.ts";
import type { Workspace } from "../workspace/locate.ts";
import { legacyInventoryField } from "../compat/unity.ts";
import { HashCache } from "./hash-cache.ts";
import { TRIALS_FOLDER } from "./plan/plan.ts";
import { type Running, timestamp } from "./schema.ts";
import { keepOutOfGit, type Trial } from "./store.ts";

const listingSchema = z.object({
  files: z.array(z.object({ path: z.string(), sha256: z.string() })),
  inaccessible: z.array(z.unknown()).default([]),
  skipped: z.array(z.string()).optional(),
});

type FileList = z.output<typeof listingSchema>;

export interface Inventory extends FileList {
  /** The text of its file. It is built by hand, since `mtime_ns` does not fit a JavaScript number. */
  json: string;
}

export type Delta = Record<"added" | "removed" | "modified" | "inaccessible", string[]>;

const MAX_BYTES = 500 * 1024 * 1024;
/** The walk is synchronous for speed, and stops this often to let timers and Ctrl-C through. */
const SLICE_MS = 200;
/**
 * Rows are joined in blocks of this many. Until then each is about a dozen string pieces, which slow down the garbage
 * collector.
 */
const BLOCK_ROWS = 128;

/** The generated folders that the workspace's arms name. */
export function skippedFolders(workspace: Workspace): string[] {
  return [...new Set(loadManifest(workspace).arms.flatMap((arm) => arm.trial.inventory_skip ?? []))];
}

/** `skipped` are folders from the root. Links are not followed, and files that git ignores are included. */
export async function takeInventory(root: string, skipped: string[], signal?: AbortSignal): Promise<Inventory> {
  const leftOut = new Set([".agents", TRIALS_FOLDER, ...skipped].map((path) => posix.join(".", path, ".")));
  const tracked = await trackedFiles(root);
  const cache = new HashCache(root);
  const buffer = new Uint8Array(1024 * 1024);
  const files: FileList["files"] = [];
  const inaccessible: string[] = [];
  const rows: string[] = [];
  const blocks: string[] = [];
  let pauseAt = performance.now() + SLICE_MS;

  for (const path of filesUnder(root, "", leftOut, inaccessible)) {
    try {
      const info = Deno.lstatSync(`${root}/${path}`);
      const sha256 = cache.hashOf(path, info, () => hashFile(`${root}/${path}`, buffer));
      const ms = info.mtime?.getTime();
      files.push({ path, sha256 });
      rows.push(
        `{"path":${JSON.stringify(path)},"size":${info.size},"mtime_ns":${ms ? `${ms}000000` : 0},` +
          `"sha256":"${sha256}","tracked":${tracked?.has(path) ?? false},${legacyInventoryField(path)}}`,
      );
    } catch {
      inaccessible.push(path);
    }
    if (rows.length === BLOCK_ROWS) blocks.push(rows.splice(0).join(",\n"));
    if (files.length % 16 === 0 && performance.now() > pauseAt) {
      await new Promise((resume) => setTimeout(resume));
      signal?.throwIfAborted();
      pauseAt = performance.now() + SLICE_MS;
    }
  }
  cache.save();
  const head = { schema_version: 1, root, captured_at: timestamp(), git_available: !!tracked, skipped, inaccessible };
  return {
    files,
    inaccessible,
    json: `${JSON.stringify(head).slice(0, -1)},"files":[\n${[...blocks, ...rows].join(",\n")}\n]}\n`,
  };
}

function filesUnder(root: string, folder: string, leftOut: Set<string>, inaccessible: string[], found: string[] = []) {
  try {
    const entries = [...Deno.readDirSync(`${root}/${folder}`)].sort((a, b) => a.name < b.name ? -1 : 1);
    for (const { name, isFile, isDirectory } of entries) {
      const path = folder ? `${folder}/${name}` : name;
      if (isFile) found.push(path);
      else if (isDirectory && name !== ".git" && !leftOut.has(path)) {
        filesUnder(root, path, leftOut, inaccessible, found);
      }
    }
  } catch {
    inaccessible.push(folder);
  }
  return found;
}

function hashFile(path: string, buffer: Uint8Array): string {
  using file = Deno.openSync(path);
  const hash = createHash("sha256");
  for (let size = file.readSync(buffer); size; size = file.readSync(buffer)) hash.update(buffer.subarray(0, size));
  return hash.digest("hex");
}

/** Undefined outside a repository, or without git. */
async function trackedFiles(cwd: string): Promise<Set<string> | undefined> {
  try {
    const { code, stdout } = await run(["git", "ls-files", "-z"], { cwd, timeoutMs: 30_000, maxBytes: MAX_BYTES });
    return code === 0 ? new Set(stdout.split("\0")) : undefined;
  } catch (error) {
    if (!(error instanceof CocktailError)) throw error;
  }
}

export function inventoryFile({ folder }: Trial, kind: "before" | "after" | "delta", running: Running): string {
  return join(folder, `inventory-${kind}-${running.stage}-attempt-${running.attempt_index}.json`);
}

export function saveBefore(trial: Trial, running: Running, before: Inventory): void {
  keepOutOfGit(trial.files, trial.folder, "inventory-*.json");
  trial.files.write(inventoryFile(trial, "before", running), before.json);
}

export function saveAfter(trial: Trial, running: Running, after: Inventory, delta: Delta): void {
  // `git clean` may have taken the `.gitignore` meanwhile.
  keepOutOfGit(trial.files, trial.folder, "inventory-*.json");
  trial.files.write(inventoryFile(trial, "after", running), after.json);
  trial.files.writeJson(inventoryFile(trial, "delta", running), { schema_version: 1, ...delta });
}

/** Undefined when the file is gone or damaged. */
export function readInventory(file: string): FileList | undefined {
  try {
    return listingSchema.safeParse(tryParseJson(readText(file, MAX_BYTES) ?? "")).data;
  } catch (error) {
    if (!(error instanceof CocktailError)) throw error;
  }
}

export function deltaOf(before: FileList, after: FileList): Delta {
  const hashes = ({ files }: FileList) => new Map(files.map(({ path, sha256 }) => [path, sha256]));
  const [was, is] = [hashes(before), hashes(after)];
  const unseen = new Set([...before.inaccessible, ...after.inaccessible].filter((path) => typeof path === "string"));
  // A file that could not be read on one side is not known to have come or gone.
  const seen = (path: string): boolean =>
    path === posix.dirname(path) || (!unseen.has(path) && seen(posix.dirname(path)));
  const onlyIn = (one: typeof was, other: typeof was) =>
    [...one.keys()].filter((path) => !other.has(path) && seen(path));
  return {
    added: onlyIn(is, was).sort(),
    removed: onlyIn(was, is).sort(),
    modified: [...is.keys()].filter((path) => was.has(path) && was.get(path) !== is.get(path)).sort(),
    inaccessible: [...unseen].sort(),
  };
}
