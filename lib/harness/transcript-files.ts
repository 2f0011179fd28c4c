// Finds transcripts, and reads their lines without holding more of one than its format demands.
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { constants, zstdDecompressSync } from "node:zlib";
import { LineSplitter } from "../sys/lines.ts";
import { entriesOf } from "../sys/read.ts";
import { isRecord, textOf, tryParseJson } from "../sys/values.ts";
import { type Lines, type Project, type Row, slugOf, type TranscriptFile } from "./transcript.ts";

const MAX_LINE_BYTES = 8 * 1024 * 1024;
/** For a file that is compressed, or is one JSON document. */
const MAX_WHOLE_MEGABYTES = 256;
const MAX_WHOLE_BYTES = MAX_WHOLE_MEGABYTES * 1024 * 1024;
const CHUNK_BYTES = 96 * 1024;
const HEAD_BYTES = 16 * 1024;
/** Enough for the first block, which cannot be unpacked in part. */
const COMPRESSED_HEAD_BYTES = 256 * 1024;
const HEAD_LINES = 200;
/** Claude Code cuts a longer folder name, and adds a hash. */
const MAX_SLUG = 200;
const NEWLINE = 10;

/** The lines of a file, which may be compressed. Throws if it cannot be read. `headOnly` may leave out the rest. */
export function* linesOf(path: string, headOnly = false): Lines {
  const { isFile, size } = Deno.statSync(path);
  // Opening a pipe would wait for ever.
  if (!isFile) throw new Error("It is not a regular file");
  using file = Deno.openSync(path);
  const read = (buffer: Uint8Array) => buffer.subarray(0, file.readSync(buffer) ?? 0);
  const whole = () => {
    if (size > MAX_WHOLE_BYTES) throw new Error(`It has to be read whole, and is over ${MAX_WHOLE_MEGABYTES} MB`);
    return Deno.readFileSync(path);
  };
  if (path.endsWith(".zst")) {
    const packed = headOnly ? read(new Uint8Array(COMPRESSED_HEAD_BYTES)) : whole();
    const finishFlush = headOnly ? constants.ZSTD_e_flush : constants.ZSTD_e_end;
    const bytes = zstdDecompressSync(packed, { finishFlush, maxOutputLength: MAX_WHOLE_BYTES });
    let end = 0;
    return yield* linesIn(() => bytes.subarray(end, end += CHUNK_BYTES));
  }
  // An indented document is one row, however many lines it has.
  if (/^\s*\{\r?\n/.test(Buffer.from(read(new Uint8Array(8))).toString())) {
    return yield [new TextDecoder().decode(whole())];
  }
  file.seekSync(0, Deno.SeekMode.Start);
  const chunk = new Uint8Array(headOnly ? HEAD_BYTES : CHUNK_BYTES);
  yield* linesIn(() => read(chunk));
}

function* linesIn(nextChunk: () => Uint8Array): Lines {
  const splitter = new LineSplitter(MAX_LINE_BYTES);
  const decoder = new TextDecoder();
  let overlong = false;
  const across = (piece: Uint8Array) =>
    [...splitter.push(piece)].flatMap(({ bytes, whole }) => {
      const lines = whole ? [decoder.decode(bytes)] : overlong ? [] : [null];
      overlong = !whole && bytes.at(-1) !== NEWLINE;
      return lines;
    });
  for (let bytes = nextChunk(); bytes.length; bytes = nextChunk()) {
    // Only the lines at a chunk's ends need the splitter. Decoding the others in one go is much faster.
    const [start, end] = [bytes.indexOf(NEWLINE) + 1, bytes.lastIndexOf(NEWLINE) + 1];
    const inner = end > start ? splitLines(decoder.decode(bytes.subarray(start, end))) : [];
    yield [...across(bytes.subarray(0, start)), ...inner, ...across(bytes.subarray(end))];
  }
  yield [decoder.decode(splitter.rest())];
}

/** For a text that ends in a newline. `split` is slow where any character is beyond Latin-1. */
function splitLines(text: string): string[] {
  const lines: string[] = [];
  for (let start = 0, end; (end = text.indexOf("\n", start)) >= 0; start = end + 1) lines.push(text.slice(start, end));
  return lines;
}

/** The first answer that `pick` gives for one of the opening rows. An unreadable file has none. */
export function fromHead<T>(path: string, pick: (row: Row) => T | undefined): T | undefined {
  try {
    let count = 0;
    for (const lines of linesOf(path, true)) {
      for (const line of lines) {
        const row = tryParseJson(line ?? "");
        const picked = isRecord(row) ? pick(row) : undefined;
        if (picked !== undefined || ++count > HEAD_LINES) return picked;
      }
    }
  } catch {
    // The error is reported later, when the whole file is read.
  }
}

/** The files with such a name in a folder, and down to `depth` folders below it. */
export function transcriptsIn(folder: string, depth = 0, named = /\.jsonl$/): string[] {
  return entriesOf(folder).flatMap(({ name, isDirectory }) => {
    if (named.test(name)) return [join(folder, name)];
    return isDirectory && depth > 0 ? transcriptsIn(join(folder, name), depth - 1, named) : [];
  });
}

/**
 * The transcripts that may hold a project's calls, where each working folder has a folder named after it, with the files
 * in `inner`. `withSubagents` gives a session's files.
 */
export function transcriptsUnder(
  folder: string,
  project: Project | undefined,
  withSubagents: (path: string) => TranscriptFile[],
  inner = "",
): TranscriptFile[] {
  return entriesOf(folder).flatMap(({ name }) => {
    const slug = slugOf(name);
    const isRelated = (own: string) => slug.startsWith(own.slice(0, MAX_SLUG)) || own.startsWith(slug);
    if (project && !project.slugs.some(isRelated)) return [];
    return transcriptsIn(join(folder, name, inner)).flatMap((path) => {
      // The name proves nothing: `shop/api` and `shop-api` are spelt alike, and their sessions share one folder.
      const cwd = project && fromHead(path, (row) => textOf(row.cwd));
      const mayBelong = !project || project.slugs.includes(slug) || project.isReachedFrom(cwd ?? "");
      return mayBelong ? withSubagents(path).map((file) => ({ ...file, cwd })) : [];
    });
  });
}
