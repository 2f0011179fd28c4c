// Finds files of JSON lines, and reads them without ever holding one whole.
import { join } from "node:path";
import { LineSplitter } from "../sys/lines.ts";
import { isRecord, tryParseJson } from "../sys/values.ts";
import type { Row } from "./transcript.ts";

const MAX_LINE_BYTES = 8 * 1024 * 1024;
const CHUNK_BYTES = 256 * 1024;
const HEAD_LINES = 200;

export interface Line {
  number: number;
  bytes: number;
  row: Row | "malformed" | "too_long";
}

/** Every line that is not blank. Throws if the file cannot be read. */
export function* linesOf(path: string): Generator<Line> {
  // Opening a pipe would wait for ever.
  if (!Deno.statSync(path).isFile) throw new Error("It is not a regular file");
  using file = Deno.openSync(path);
  const splitter = new LineSplitter(MAX_LINE_BYTES);
  const decoder = new TextDecoder();
  const chunk = new Uint8Array(CHUNK_BYTES);
  let number = 1;
  let overlong = false;
  const parse = (bytes: Uint8Array): Line | undefined => {
    const text = decoder.decode(bytes);
    const row = tryParseJson(text);
    if (isRecord(row)) return { number, bytes: bytes.length, row };
    return text.trim() ? { number, bytes: bytes.length, row: "malformed" } : undefined;
  };
  for (let size = file.readSync(chunk); size; size = file.readSync(chunk)) {
    for (const { bytes, whole } of splitter.push(chunk.subarray(0, size))) {
      const line = whole ? parse(bytes) : overlong ? undefined : { number, bytes: 0, row: "too_long" as const };
      if (line) yield line;
      overlong = !whole && bytes.at(-1) !== 10;
      if (!overlong) number++;
    }
  }
  const last = parse(splitter.rest());
  if (last) yield last;
}

/** The first answer that `pick` gives for one of the opening rows. An unreadable file has none. */
export function fromHead<T>(path: string, pick: (row: Row) => T | undefined): T | undefined {
  try {
    for (const { row, number } of linesOf(path)) {
      const picked = typeof row === "string" ? undefined : pick(row);
      if (picked !== undefined || number > HEAD_LINES) return picked;
    }
  } catch {
    // Reading it in earnest will report it.
  }
}

/** What a folder holds, by name. A folder that is absent or closed holds nothing. */
export function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1);
  } catch {
    return [];
  }
}

/** The `.jsonl` files in a folder, and down to `depth` folders below it. */
export function jsonlFiles(folder: string, depth = 0): string[] {
  return entriesOf(folder).flatMap(({ name, isDirectory }) => {
    if (name.endsWith(".jsonl")) return [join(folder, name)];
    return isDirectory && depth > 0 ? jsonlFiles(join(folder, name), depth - 1) : [];
  });
}
