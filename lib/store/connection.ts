// The SQLite file itself: opening it, telling its faults apart, and setting a damaged one aside.
//
// It uses SQLite's rollback journal and not WAL. That needs no shared memory, so it works in a network home, and it can
// be read on a disk that is full or read-only. That journal is emptied after each write, so no deleted row lingers.
import { DatabaseSync, type StatementSync } from "node:sqlite";
import { messageOf } from "../sys/errors.ts";
import { statOf } from "../sys/read.ts";
import { openToWrite, remove, rename } from "../sys/write.ts";
import { stateUse } from "../workspace/state-dir.ts";
import { BEGUN } from "./schema.ts";

/** How long SQLite waits for another process before it gives up on one try of a statement. */
export const TRY_MS = 10;

/** The connections of this process, by file. A server keeps its own from one event to the next. */
const open = new Map<string, Connection>();
const MAX_OPEN = 32;
const MAX_TEXTS = 200;

export class Connection {
  readonly database: DatabaseSync;
  /** The records that have been parsed, by kind, as they were at `dataVersion`. */
  readonly parsed = new Map<string, ReadonlyMap<string, unknown>>();
  /** The same for single records, as text, by kind and key. */
  readonly texts = new Map<string, string>();
  dataVersion: unknown;
  /** The file's format at `dataVersion`, or 0 if that is to be read again. */
  format = 0;
  readonly #inode: number | null | undefined;
  readonly #statements = new Map<string, StatementSync>();

  /** The connection to the file that is at this path now. If there is none, it is made: in a dry run, in memory. */
  static to(file: string, info = statOf(file)): Connection {
    const known = open.get(file);
    if (known && info?.ino === known.#inode) return known;
    known?.close();
    if (open.size >= MAX_OPEN) open.values().find(({ database }) => !database.isTransaction)?.close();
    if (!info && !stateUse.isDryRun) {
      remove(file + BEGUN);
      // SQLite would let everyone read a file that it made. Its journal gets the mode of the file.
      openToWrite(file, { mode: 0o600 }).close();
    }
    return new Connection(file);
  }

  private constructor(readonly file: string) {
    const info = statOf(file);
    const { isDryRun, isServer } = stateUse;
    // Even single tries add up in a server, where calls queue.
    const timeout = isServer ? TRY_MS / 10 : TRY_MS;
    // Opening a pipe would wait for ever.
    if (info ? !info.isFile : !isDryRun) throw new Error("it is not a regular file");
    this.#inode = info?.ino;
    this.database = new DatabaseSync(info ? file : ":memory:", { timeout, readOnly: isDryRun && !!info });
    open.set(file, this);
  }

  statement(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  keepText(key: string, text: string): void {
    if (this.texts.size >= MAX_TEXTS) this.texts.clear();
    this.texts.set(key, text);
  }

  forgetRecords(): void {
    this.parsed.clear();
    this.texts.clear();
  }

  close(): void {
    if (open.get(this.file) === this) open.delete(this.file);
    if (this.database.isOpen) this.database.close();
  }

  /** Renames the file, and gives its new path. Undefined if another process found the damage first. */
  setAside(): string | undefined {
    this.close();
    using file = openToWrite(this.file, { create: false });
    // Without the lock, the second of two processes could rename the fresh store that the first had just begun.
    if (file.statSync().ino !== this.#inode || !file.tryLockSync(true)) return undefined;
    if (statOf(this.file)?.ino !== this.#inode) return undefined;
    const path = `${this.file}.damaged-${Date.now()}`;
    rename(this.file, path);
    return path;
  }
}

// Deno gives SQLite's error code only for some calls, so these go by its messages.
export function isBusy(error: unknown): boolean {
  return /database is locked/.test(messageOf(error));
}

export function isDamage(error: unknown): boolean {
  return isFromSqlite(error) &&
    /malformed|not a database|unsupported file format|no such (?:table|column)|already exists/.test(messageOf(error));
}

export function isFromSqlite(error: unknown): boolean {
  return error instanceof Error && "code" in error && error.code === "ERR_SQLITE_ERROR";
}
