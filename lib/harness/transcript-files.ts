// Finds files of JSON lines, and reads them without ever holding one whole.
import { join } from "node:path";
import { LineSplitter } from "../sys/lines.ts";
import { isRecord, tryParseJson } from "../sys/values.ts";
import type { Row } from "./transcript.ts";

const MAX_LINE_BYTES = 8 * 1024 * 1024;
const CHUNK_BYTES = 96 * 1024;
const HEAD_BYTES = 16 * 1024;
const NEWLINE = 10;
const HEAD_LINES = 200;

/** The file's lines, a chunk's worth at a time. Null stands for one that is too long. Throws if it cannot be read. */
export function* linesOf(path: string, chunkBytes = CHUNK_BYTES): Generator<(string | null)[]> {
  // Opening a pipe would wait for ever.
  if (!Deno.statSync(path).isFile) throw new Error("It is not a regular file");
  using file = Deno.openSync(path);
  const splitter = new LineSplitter(MAX_LINE_BYTES);
  const decoder = new TextDecoder();
  const chunk = new Uint8Array(chunkBytes);
  let overlong = false;
  const across = (piece: Uint8Array) =>
    [...splitter.push(piece)].flatMap(({ bytes, whole }) => {
      const lines = whole ? [decoder.decode(bytes)] : overlong ? [] : [null];
      overlong = !whole && bytes.at(-1) !== NEWLINE;
      return lines;
    });
  for (let size = file.readSync(chunk); size; size = file.readSync(chunk)) {
    // Only the lines at a chunk's ends need the splitter. Decoding the others in one go is much faster.
    const bytes = chunk.subarray(0, size);
    const [start, end] = [bytes.indexOf(NEWLINE) + 1, bytes.lastIndexOf(NEWLINE) + 1];
    const inner = end > start ? decoder.decode(bytes.subarray(start, end - 1)).split("\n") : [];
    yield [...across(bytes.subarray(0, start)), ...inner, ...across(bytes.subarray(end))];
  }
  yield [decoder.decode(splitter.rest())];
}

/** The first answer that `pick` gives for one of the opening rows. An unreadable file has none. */
export function fromHead<T>(path: string, pick: (row: Row) => T | undefined): T | undefined {
  try {
    let count = 0;
    for (const lines of linesOf(path, HEAD_BYTES)) {
      for (const line of lines) {
        const row = tryParseJson(line ?? "");
        const picked = isRecord(row) ? pick(row) : undefined;
        if (picked !== undefined || ++count > HEAD_LINES) return picked;
      }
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
