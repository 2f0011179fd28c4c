// Streams the calls of every transcript in order, and reports each call once.
import { folderAskedFor } from "../../event/shell-tools.ts";
import { withinLimits } from "../../guard/budget.ts";
import { linesOf } from "../../harness/transcript-files.ts";
import type { Lines, Recorded, Sink } from "../../harness/transcript.ts";
import { enter } from "../../shell/folder.ts";
import { messageOf, type Problem } from "../../sys/errors.ts";
import { isRecord, tryParseJson } from "../../sys/values.ts";
import { KeySet } from "./key-set.ts";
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
  skipped: { malformed: number; too_long: number; unknown: number };
  unreadable: Problem[];
  looked: string[];
}

export type OnProgress = (done: { files: number; of: number; bytes: number }) => void;

/**
 * Puts work off until that of the calls nearby is due too. It is done in the order in which it was put off, and before
 * `end`. A processor is much quicker at one stage of many calls in a row than at every stage of each call in turn.
 */
export type Later = (work: () => void) => void;

const BATCH = { works: 64, bytes: 512 * 1024 };
const PAUSE_BYTES = 8 * 1024 * 1024;

export async function replay(
  { files, looked, since = 0, contains = () => true }: Sources,
  follow: (source: Source, later: Later) => Follower,
  onProgress?: OnProgress,
): Promise<ReadSummary> {
  const skipped = { malformed: 0, too_long: 0, unknown: 0 };
  const unreadable: Problem[] = [];
  const everywhere = new KeySet();
  let [lines, bytes, caughtUp, paused, done, foreign] = [0, 0, 0, 0, 0, 0];
  const putOff: (() => void)[] = [];
  const later: Later = (work) => putOff.push(work);
  const catchUp = () => {
    for (const work of putOff) if (!withinLimits(() => (work(), true))) skipped.unknown++;
    [putOff.length, caughtUp] = [0, bytes];
  };

  const read = async (source: Source, follower: Follower) => {
    const here = new KeySet();
    // A session may move between projects. Tokens have no folder, so they go with the last call that had one.
    let isInside = source.cwd === undefined || contains(afterMove(source.cwd, source));
    let wasInside = isInside;
    let last: { cwd?: string; asked?: string } = {};
    const sink: Sink = {
      call(past) {
        past.event.cwd &&= afterMove(past.event.cwd, source);
        const { cwd, call } = past.event;
        const asked = call.mcp ? "." : folderAskedFor(call);
        // Nearly every call is made where the last one was.
        if (cwd !== undefined && (cwd !== last.cwd || asked !== last.asked)) {
          isInside = contains(enter(cwd, asked));
          last = { cwd, asked };
        }
        wasInside ||= isInside;
        past.facts.harness = source.harness === "proxy" ? undefined : source.harness;
        if (isInside && (past.event.at ?? 0) >= since) later(() => follower.call(past));
      },
      tokens: (count, at) => isInside && at >= since && later(() => follower.tokens?.(count)),
      turnEnd: () => later(() => follower.turnEnd?.()),
      isNew: (key, inAnyFile) => (inAnyFile ? everywhere : here).add(key),
    };
    const reader = source.format.reader(sink);
    let number = 0;
    const take = (line: string | null) => {
      number++;
      if (line !== null && line.length < 80 && !line.trim()) return;
      lines++;
      if (line === null) return skipped.too_long++;
      bytes += line.length;
      if (line.endsWith("}") && reader.idle?.test(line)) return;
      const row = tryParseJson(line);
      if (!isRecord(row)) skipped.malformed++;
      // A row can be nested deeply enough to overflow the stack of whatever looks into it.
      else if (!withinLimits(() => reader.read(row, number))) skipped.unknown++;
    };
    for (const batch of readable(source, since, unreadable)) {
      for (const line of batch) {
        take(line);
        if (putOff.length >= BATCH.works || bytes - caughtUp >= BATCH.bytes) catchUp();
      }
      if (bytes - paused < PAUSE_BYTES) continue;
      paused = bytes;
      onProgress?.({ files: done, of: files.length, bytes });
      // Lets Ctrl-C through.
      await new Promise((resume) => setTimeout(resume));
    }
    reader.end();
    catchUp();
    follower.end?.();
    done++;
    if (!wasInside) foreign++;
  };

  // The proxy's record is small, and is held back until it is known which of its calls the harnesses have too.
  const copies = new ProxyCopies();
  const proxied: { source: Source; past: ProxiedCall }[] = [];
  for (const source of files.filter(({ harness }) => harness === "proxy")) {
    await read(source, {
      call(past) {
        proxied.push({ source, past });
        copies.add(past.event);
      },
    });
  }
  for (const source of files.filter(({ harness }) => harness !== "proxy")) {
    const follower = follow(source, later);
    await read(source, {
      ...follower,
      call(past) {
        copies.markCopyOf(past.event);
        follower.call(past);
      },
    });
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

function afterMove(folder: string, { moved }: Source): string {
  if (!moved || !folder.startsWith(moved.from)) return folder;
  const rest = folder.slice(moved.from.length);
  return /^(?:[\\/]|$)/.test(rest) ? moved.to + rest : folder;
}

function* readable(source: Source, since: number, unreadable: Problem[]): Lines {
  const { path, format } = source;
  try {
    if (format.lines) yield* format.lines(source);
    else if (!since || (Deno.statSync(path).mtime?.getTime() ?? since) >= since) yield* linesOf(path);
  } catch (error) {
    unreadable.push({ at: path, message: messageOf(error) });
  }
}
