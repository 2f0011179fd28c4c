// The journal: each call that the gate saw, what it said, and how the call ended. It is private to the user, bounded,
// and holds no call's words except those that the proxy keeps for mining. On the hook's path: no `node:` imports here.
import type { FinishedEvent, Outcome } from "../event/event.ts";
import { readText, statOf } from "../sys/read.ts";
import { isRecord, tryParseJson } from "../sys/values.ts";
import { openToWrite, rename, writeAll } from "../sys/write.ts";
import { stateDir, stateDirsToRead, type Workspace } from "../workspace/locate.ts";

/**
 * - `overridden`: the agent repeated a paused call.
 * - `cooling`: the agent had been told, and was not told again.
 * - `undecided`: the rule could not be tried on this call.
 */
export type FiringOutcome = "warned" | "paused" | "denied" | "overridden" | "cooling" | "undecided";

export interface Firing {
  rule: string;
  outcome: FiringOutcome;
}

export interface Visit {
  /** Milliseconds since the epoch. */
  at: number;
  /** A harness, the proxy or the gateway. */
  source: string;
  session: string;
  agent?: string;
  /** How long cocktail took over it. */
  ms?: number;
}

export interface CallRow extends Visit {
  kind: "call" | "result";
  tool: string;
  id?: string;
  /** A fingerprint, which is the same for the same call. */
  same?: string;
  firings?: Firing[];
  /** Of a result. An error in the output makes it `failed`, whatever the exit status was. */
  outcome?: Outcome;
  /** Of a result that went through the proxy, cleared of secrets. */
  event?: FinishedEvent;
}

export interface BriefingRow extends Visit {
  kind: "briefing";
  characters: number;
}

export interface LessonRow extends Visit {
  kind: "lesson";
  lesson: string;
  /** `disproved`: the call worked, or what was missing appeared. */
  change: "learned" | "fixed" | "disproved";
}

/** The guard was switched off or loosened, or an agent's call set out to do that. */
export interface LapseRow extends Visit {
  kind: "lapse";
  what: string;
  /** The same for one change, however many sessions see it. */
  key: string;
}

export type JournalRow = CallRow | BriefingRow | LessonRow | LapseRow;

type Root = Pick<Workspace, "root">;

export const JOURNAL_NAME = "journal.jsonl";
/** A full file becomes `FILE.1`, replacing the one before it. The two hold at least 20,000 calls. */
const MAX_BYTES = 8 * 1024 * 1024;
/** In a server, rows that follow each other this closely are written together, so that a call does not wait for the disk. */
const BATCH_MS = 50;
/** Rows that wait longer outlive garbage collections, and make the heap grow. */
const BATCH_ROWS = 32;

/** A function stands for a row that is costly to make, and is called only when the row is written. */
type Waiting = JournalRow | (() => JournalRow);

const batches = new Map<string, { rows: Waiting[]; writtenAt: number }>();
let timer: ReturnType<typeof setTimeout> | undefined;

/** Never throws: a decision stands without its record. A row in which something was said is written at once. */
export function addToJournal({ root }: Root, row: Waiting): void {
  const file = `${stateDir(root)}/${JOURNAL_NAME}`;
  const batch = batches.get(file) ?? { rows: [], writtenAt: -Infinity };
  batches.set(file, batch);
  batch.rows.push(row);
  const isRoutine = typeof row === "function" || ("tool" in row && !row.firings);
  if (!isRoutine || batch.rows.length >= BATCH_ROWS || performance.now() - batch.writtenAt > BATCH_MS) flushJournal();
  else if (timer === undefined) {
    timer = setTimeout(flushJournal, BATCH_MS);
    addEventListener("unload", flushJournal);
  }
}

function flushJournal(): void {
  if (timer !== undefined) clearTimeout(timer);
  timer = undefined;
  for (const [path, batch] of batches) {
    const rows = batch.rows.splice(0);
    if (rows.length === 0) continue;
    try {
      // The newline comes first, so that a line torn by a crash does not take the next one with it.
      append(path, rows.map((row) => `\n${JSON.stringify(typeof row === "function" ? row() : row)}`).join(""));
    } catch {
      // The calls go on without their record.
    }
    batch.writtenAt = performance.now();
  }
}

function append(path: string, text: string): void {
  using file = openToWrite(path, { append: true, mode: 0o600 });
  writeAll(file, text);
  if (file.seekSync(0, Deno.SeekMode.End) <= MAX_BYTES) return;
  // Of several hooks that find the file full, only the first may move it: the next would move a nearly empty one.
  if (file.tryLockSync(true) && (statOf(path)?.size ?? 0) > MAX_BYTES) rename(path, `${path}.1`);
}

/** The whole rows, oldest first. With `holding`, only those whose text has it, which saves parsing the others. */
export function readJournal({ root }: Root, holding = "", folders = stateDirsToRead(root)): JournalRow[] {
  flushJournal();
  const rowsOf = (name: string, holding: string) =>
    folders.flatMap((folder) => [`${folder}/${name}.1`, `${folder}/${name}`])
      .flatMap((file) => (readText(file) ?? "").split("\n"))
      .filter((line) => line.includes(holding)).map(tryParseJson).filter(isRecord);
  const rows = [...rowsOf("firings.jsonl", "").map(fromFirstFormat), ...rowsOf(JOURNAL_NAME, holding)];
  // Only cocktail writes these files, so a row that has the common fields is taken to have the rest.
  return rows.filter(({ kind, at }) => typeof kind === "string" && Number.isFinite(at)) as unknown as JournalRow[];
}

/** Version 0.1.0 kept a row for each firing, in a file of their own. */
function fromFirstFormat({ at, rule, outcome, call_id, ...rest }: Record<string, unknown>): Record<string, unknown> {
  return { ...rest, kind: "call", at: Date.parse(String(at)), id: call_id, firings: [{ rule, outcome }] };
}

/** Each time that a rule fired, oldest first. */
export function readFirings(workspace: Root, folders?: string[]): (Firing & Visit)[] {
  return readJournal(workspace, '"firings"', folders).flatMap((row) =>
    "tool" in row
      ? (row.firings ?? []).filter(({ outcome }) => outcome !== "undecided").map((firing) => ({ ...row, ...firing }))
      : []
  );
}

const lastNoted = new Map<string, number>();

/** Notes that a harness has really run the hook. The file's time is the record, so that it outlasts the journal's rows. */
export function recordRun(workspace: Root, source: string): void {
  const path = `${stateDir(workspace.root)}/ran-${source}`;
  const now = new Date();
  if (Math.abs(now.getTime() - (lastNoted.get(path) ?? 0)) < 1000) return;
  lastNoted.set(path, now.getTime());
  try {
    // Emptying the file would make the system flush it.
    const file = openToWrite(path);
    file.utimeSync(now, now);
    file.close();
  } catch {
    // The decision stands without its record.
  }
}

export function lastRun(workspace: Root, source: string): Date | undefined {
  return stateDirsToRead(workspace.root).flatMap((folder) => statOf(`${folder}/ran-${source}`)?.mtime ?? [])[0];
}
