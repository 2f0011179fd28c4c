// A look at a transcript, for what a payload leaves out.
import { infoOf } from "../workspace/unchanged.ts";

const TAIL_BYTES = 1024 * 1024;

/** Undefined where there is no file to read. A transcript is the harness's own, and need not exist. */
export function sizeOf(path: string): number | undefined {
  const info = infoOf(path);
  return info?.isFile ? info.size : undefined;
}

/** The last megabyte of a file, or nothing where it cannot be read. */
export function tailOf(path: string): string {
  const size = sizeOf(path);
  if (!size) return "";
  try {
    using file = Deno.openSync(path);
    const bytes = new Uint8Array(Math.min(size, TAIL_BYTES));
    file.seekSync(size - bytes.length, Deno.SeekMode.Start);
    return new TextDecoder().decode(bytes.subarray(0, file.readSync(bytes) ?? 0));
  } catch {
    return "";
  }
}
