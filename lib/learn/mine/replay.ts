// Streams the calls of every transcript in order, and reports those that were made in the project.
import { folderAskedFor } from "../../event/shell-tools.ts";
import { withinLimits } from "../../guard/budget.ts";
import type { Recorded } from "../../harness/transcript.ts";
import { enter } from "../../shell/folder.ts";
import type { Problem } from "../../sys/errors.ts";
import { batchesOf, type CallBatch, type Entry, sizeToRead } from "./batches.ts";
import { type ProxiedCall, ProxyCopies } from "./proxy-record.ts";
import type { Source, Sources } from "./sources.ts";

/** Follows one agent's calls. */
export interface Follower {
  call(past: Recorded): void;
  tokens?(count: number): void;
  turnEnd?(): void;
  end?(): void;
}

export interface ReadSummary {
  transcripts: number;
  lines: number;
  /** The sum of `skipped`. */
  skipped_lines: number;
  skipped: CallBatch["skipped"];
  unreadable: Problem[];
  looked: string[];
}

export type OnProgress = (done: { files: number; of: number; bytes: number }) => void;

/**
 * Puts work off until the other calls of the batch have been followed. It is done in order, and before `end`. A processor
 * is much quicker at one stage of many calls in a row than at every stage of each call in turn.
 */
export type Later = (work: () => void) => void;

const PAUSE_BYTES = 8 * 1024 * 1024;
/** A shorter history is read in less time than a second thread saves. */
const READ_AHEAD_BYTES = 16 * 1024 * 1024;

export async function replay(
  { files, looked, since = 0, contains = () => true }: Sources,
  follow: (source: Source, later: Later) => Follower,
  onProgress?: OnProgress,
): Promise<ReadSummary> {
  const skipped = { malformed: 0, too_long: 0, unknown: 0 };
  const unreadable: Problem[] = [];
  let [lines, bytes, paused, done, foreign] = [0, 0, 0, 0, 0];
  const putOff: (() => void)[] = [];
  const later: Later = (work) => putOff.push(work);
  const catchUp = () => {
    for (const work of putOff) if (!withinLimits(() => (work(), true))) skipped.unknown++;
    putOff.length = 0;
  };

  /** Takes the batches up to the end of this source. */
  const read = async (source: Source, batches: Batches, follower: Follower) => {
    // A session may move between projects. Tokens have no folder, so they go with the last call that had one.
    let isInside = source.cwd === undefined || contains(afterMove(source.cwd, source));
    let wasInside = isInside;
    let last: { cwd?: string; asked?: string } = {};
    const take = (entry: Entry) => {
      if (entry === "end of turn") return follower.turnEnd?.();
      if (typeof entry === "number") return isInside && follower.tokens?.(entry);
      entry.event.cwd &&= afterMove(entry.event.cwd, source);
      const { cwd, call, at = 0 } = entry.event;
      const asked = call.mcp ? "." : folderAskedFor(call);
      // Nearly every call is made where the last one was.
      if (cwd !== undefined && (cwd !== last.cwd || asked !== last.asked)) {
        isInside = contains(enter(cwd, asked));
        last = { cwd, asked };
      }
      wasInside ||= isInside;
      entry.facts.harness = source.harness === "proxy" ? undefined : source.harness;
      if (isInside && at >= since) follower.call(entry);
    };
    for (let isLast = false; !isLast;) {
      const { value: batch } = await batches.next();
      if (!batch) throw new Error(`Reading ended before ${source.path} did`);
      isLast = batch.isLast;
      lines += batch.lines;
      bytes += batch.bytes;
      for (const why of ["malformed", "too_long", "unknown"] as const) skipped[why] += batch.skipped[why];
      if (batch.unreadable) unreadable.push(batch.unreadable);
      for (const entry of batch.entries) later(() => take(entry));
      catchUp();
      if (bytes - paused < PAUSE_BYTES) continue;
      paused = bytes;
      onProgress?.({ files: done, of: files.length, bytes });
      // Lets Ctrl-C through.
      await new Promise((resume) => setTimeout(resume));
    }
    follower.end?.();
    done++;
    if (!wasInside) foreign++;
  };

  // The proxy's record is small, and is held back until it is known which of its calls the harnesses have too.
  const copies = new ProxyCopies();
  const proxied: { source: Source; past: ProxiedCall }[] = [];
  for (const source of files.filter(({ harness }) => harness === "proxy")) {
    await read(source, batchesOf([source], since), {
      call(past) {
        proxied.push({ source, past });
        copies.add(past.event);
      },
    });
  }
  const transcripts = files.filter(({ harness }) => harness !== "proxy");
  const batches = await quickestBatchesOf(transcripts, since);
  try {
    for (const source of transcripts) {
      const follower = follow(source, later);
      await read(source, batches, {
        ...follower,
        call(past) {
          copies.markCopyOf(past.event);
          follower.call(past);
        },
      });
    }
  } finally {
    await batches.return();
  }
  const own = proxied.filter(({ past }) => !copies.isCopy(past.event));
  for (const calls of Map.groupBy(own, ({ source, past }) => `${source.path} ${past.session}`).values()) {
    let follower: Follower | undefined;
    for (const { source, past } of calls) {
      (follower ??= follow({ ...source, session: past.session ?? source.session }, later)).call(past);
      catchUp();
    }
    follower?.end?.();
  }
  const skipped_lines = skipped.malformed + skipped.too_long + skipped.unknown;
  return { transcripts: files.length - unreadable.length - foreign, lines, skipped_lines, skipped, unreadable, looked };
}

type Batches = Generator<CallBatch, void, undefined> | AsyncGenerator<CallBatch, void, undefined>;

async function quickestBatchesOf(sources: readonly Source[], since: number): Promise<Batches> {
  const size = sources.reduce((sum, source) => sum + sizeToRead(source, since), 0);
  // The second thread finds each file's reader by its harness.
  if (size < READ_AHEAD_BYTES || sources.some(({ harness }) => harness === "unknown")) return batchesOf(sources, since);
  return (await import("./read-ahead.ts")).readAhead(sources, since);
}

function afterMove(folder: string, { moved }: Source): string {
  if (!moved || !folder.startsWith(moved.from)) return folder;
  const rest = folder.slice(moved.from.length);
  return /^(?:[\\/]|$)/.test(rest) ? moved.to + rest : folder;
}
