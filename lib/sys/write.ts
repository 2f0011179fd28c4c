// On the hook's path: no `node:` imports here.
import { statOf } from "./read.ts";

export interface WriteOptions {
  /** Permission bits, set from creation. Default: those of the file being replaced. */
  mode?: number;
  /** Skip the flush to disk. For caches and local state, which may be lost in a power cut. */
  volatile?: boolean;
}

export function writeAll(sink: { writeSync(bytes: Uint8Array): number }, data: string | Uint8Array): void {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  for (let written = 0; written < bytes.length;) written += sink.writeSync(bytes.subarray(written));
}

/** Replaces a file in one step, making its folder first. A symbolic link is written through. */
export function writeAtomic(path: string, data: string | Uint8Array, options: WriteOptions = {}): void {
  const existing = statOf(path);
  const target = existing ? Deno.realPathSync(path) : path;
  const folder = target.replace(/[^\\/]+$/, "");
  if (folder && !existing) Deno.mkdirSync(folder, { recursive: true });
  const mode = options.mode ?? (existing?.mode ? existing.mode & 0o777 : undefined);
  const draft = `${folder}.${target.slice(folder.length)}.${Deno.pid}.tmp`;
  const file = Deno.openSync(draft, { write: true, create: true, truncate: true, mode });
  try {
    try {
      writeAll(file, data);
      if (!options.volatile) file.syncSync();
    } finally {
      file.close();
    }
    Deno.renameSync(draft, target);
  } catch (error) {
    Deno.removeSync(draft);
    throw error;
  }
}

export function writeJson(path: string, value: unknown, options?: WriteOptions): void {
  writeAtomic(path, `${JSON.stringify(value, null, 2)}\n`, options);
}

/** Runs `create`, making the file's folder only if that turns out to be missing. */
export function inFolder<T>(path: string, create: () => T): T {
  try {
    return create();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    Deno.mkdirSync(path.replace(/[^\\/]+$/, ""), { recursive: true });
    return create();
  }
}
