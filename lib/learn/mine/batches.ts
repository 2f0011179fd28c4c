// Turns the lines of transcripts into calls, a few dozen at a time, and gives each call once.
import { withinLimits } from "../../guard/budget.ts";
import { linesOf } from "../../harness/transcript-files.ts";
import type { Lines, Recorded } from "../../harness/transcript.ts";
import { messageOf, type Problem } from "../../sys/errors.ts";
import { statOf } from "../../sys/read.ts";
import { isRecord, tryParseJson } from "../../sys/values.ts";
import { KeySet } from "./key-set.ts";
import type { Source } from "./sources.ts";

/** A number is a count of tokens. */
export type Entry = Recorded | number | "end of turn";

/** What a stretch of one transcript holds. It is plain data, so that one thread can hand it to another. */
export interface CallBatch {
  entries: Entry[];
  lines: number;
  bytes: number;
  skipped: { malformed: number; too_long: number; unknown: number };
  /** The transcript ends here. Every one has such a batch, even if it cannot be read. */
  isLast: boolean;
  unreadable?: Problem;
}

const MAX_ENTRIES = 96;
const MAX_BYTES = 512 * 1024;
/** Arguments that are nested more deeply could overflow the stack of whatever copies them or looks into them. */
const MAX_NESTING = 200;

export function* batchesOf(sources: readonly Source[], since: number): Generator<CallBatch, void, undefined> {
  const everywhere = new KeySet();
  for (const source of sources) yield* batchesIn(source, since, everywhere);
}

function* batchesIn(source: Source, since: number, everywhere: KeySet): Generator<CallBatch, void, undefined> {
  const here = new KeySet();
  let batch = emptyBatch();
  let number = 0;
  const reader = source.format.reader({
    call: (past) =>
      nestsWithin(past.event.call.input, MAX_NESTING) ? batch.entries.push(past) : batch.skipped.unknown++,
    tokens: (count, at) => at >= since && batch.entries.push(count),
    turnEnd: () => batch.entries.push("end of turn"),
    isNew: (key, inAnyFile) => (inAnyFile ? everywhere : here).add(key),
  });
  const take = (line: string | null) => {
    number++;
    if (line !== null && line.length < 80 && !line.trim()) return;
    batch.lines++;
    if (line === null) return batch.skipped.too_long++;
    batch.bytes += line.length;
    if (line.endsWith("}") && reader.idle?.test(line)) return;
    const row = tryParseJson(line);
    if (!isRecord(row)) batch.skipped.malformed++;
    // A row can be nested deeply enough to overflow the stack of whatever looks into it.
    else if (!withinLimits(() => reader.read(row, number))) batch.skipped.unknown++;
  };
  for (const lines of readable(source, since, (problem) => batch.unreadable = problem)) {
    for (const line of lines) {
      take(line);
      if (batch.entries.length < MAX_ENTRIES && batch.bytes < MAX_BYTES) continue;
      yield batch;
      batch = emptyBatch();
    }
  }
  reader.end();
  yield { ...batch, isLast: true };
}

function emptyBatch(): CallBatch {
  return { entries: [], lines: 0, bytes: 0, skipped: { malformed: 0, too_long: 0, unknown: 0 }, isLast: false };
}

function nestsWithin(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => nestsWithin(inner, depth - 1));
}

/** How much of a source there is to read. A database counts as nothing, since one file holds many sources. */
export function sizeToRead({ path, format }: Source, since: number): number {
  const stat = format.lines ? undefined : statOf(path);
  return stat && !isOlder(stat, since) ? stat.size : 0;
}

const isOlder = ({ mtime }: Deno.FileInfo, since: number) => (mtime?.getTime() ?? since) < since;

function* readable(source: Source, since: number, report: (problem: Problem) => void): Lines {
  const { path, format } = source;
  try {
    if (format.lines) yield* format.lines(source);
    else if (!since || !isOlder(Deno.statSync(path), since)) yield* linesOf(path);
  } catch (error) {
    report({ at: path, message: messageOf(error) });
  }
}
