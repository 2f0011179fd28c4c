// All that cocktail remembers for one user about one project: a SQLite file in the project's state folder.
import type { SQLInputValue, SQLOutputValue } from "node:sqlite";
import { CocktailError, isSystemError, messageOf } from "../sys/errors.ts";
import { giveUpIfInHaste } from "../sys/haste.ts";
import { exists, isAbsent, statOf } from "../sys/read.ts";
import { listOf, tryParseJson } from "../sys/values.ts";
import { openToWrite } from "../sys/write.ts";
import type { Workspace } from "../workspace/locate.ts";
import { firstReleaseDir, stateDir, stateUse } from "../workspace/state-dir.ts";
import { Batch } from "./batch.ts";
import { Connection, isBusy, isDamage, isFromSqlite, TRY_MS } from "./connection.ts";
import { filesToImport, type Importable, merged, removeImported } from "./import.ts";
import { BEGUN, DAY_MS, DAYS_KEPT, FORMAT, type RecordKind, SCHEMA, STORE_NAME } from "./schema.ts";

/** The records of one kind. Reading never fails: while the store cannot be read, there are none. */
export interface Records<T> {
  get(key: string): T | undefined;
  /** The newest key comes first. The values are shared with later readers, and must not be changed. */
  all(): ReadonlyMap<string, T>;
  set(key: string, value: T): void;
  delete(key: string): void;
}

type Row = Record<string, SQLOutputValue>;

/** Deleted rows are overwritten. No write waits for the disk: a process that is killed still harms nothing. */
const SETTINGS = "PRAGMA secure_delete = ON; PRAGMA synchronous = OFF";
/**
 * SQLite's journal is emptied and not removed, so that a write leaves the folder as it was, and a server need not list
 * it again. This could change a newer version's store, and so waits until the format is known.
 */
const KEEP_JOURNAL_FILE = "PRAGMA journal_mode = TRUNCATE";
/** An event touches a few pages. By default SQLite would keep 2 MB of each project's store. */
const SERVER_SETTINGS = `${SETTINGS}; PRAGMA cache_size = -128`;
const ADD_EVENT = "INSERT INTO events (session, stored_at, json) VALUES (?, ?, ?)";

/** A wait blocks the thread, and so a deny. Over all its calls, a server waits only this long in each period. */
const SERVER_WAIT = { ms: 250, periodMs: 2000 };
let period = { began: -Infinity, waited: 0 };

function serverMayWaitOn(waited: number): boolean {
  if (performance.now() - period.began > SERVER_WAIT.periodMs) period = { began: performance.now(), waited: 0 };
  return (period.waited += waited) < SERVER_WAIT.ms;
}

const news = new Set<string>();

/** What the user has yet to be told about the stores that this process has used: that one was set aside, or could not be read. */
export function takeStoreNews(): string[] {
  const taken = [...news];
  news.clear();
  return taken;
}

export function storeOf({ root }: Pick<Workspace, "root">): Store {
  return new Store(stateDir(root), root);
}

/** An event has a deadline, and its handler decides what the user is told of a fault. */
export function storeForEvent(workspace: Pick<Workspace, "root">, waitMs: number): Store {
  return Object.assign(storeOf(workspace), { waitMs, isQuiet: true });
}

/** Make one for each event or command. It opens the file when first used, and sees then whether that was replaced. */
export class Store {
  /** How often this process has set out to write to any store. */
  static writes = 0;
  readonly file: string;
  /** Why the last read or write that failed did so. */
  fault: CocktailError | undefined;
  /** How much longer it may wait for other processes, over all its statements. */
  waitMs = 6000;
  /** A read that fails makes no news. */
  isQuiet = false;
  #connection: Connection | undefined;
  /** There is nothing to read, and reading alone makes no file. */
  #isAbsent = false;

  /** @param root The workspace, whose folder from version 0.1.0 is imported too. */
  constructor(readonly folder: string, private root?: string) {
    this.file = `${folder}/${STORE_NAME}`;
  }

  /** Throws if the store cannot be read. */
  query(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#use(false, (connection) => this.#retrying(() => connection.statement(sql).all(...values))) ?? [];
  }

  /** Throws if the store cannot be written. Gives the id of the row that an INSERT made. */
  run(sql: string, ...values: SQLInputValue[]): number {
    const id = this.#write(sql, ...values);
    // The statement may have changed any record.
    this.#connection?.forgetRecords();
    return id;
  }

  /** No other process writes while `work` runs, and all that it writes is kept or none. Throws as `run` does. */
  transaction<T>(work: () => T): T {
    Store.writes++;
    return this.#use(true, (connection) => this.#inTransaction(connection, work)) as T;
  }

  /** Runs `work`, in which each statement gets a single try. */
  withoutWaiting<T>(work: () => T): T {
    const { waitMs } = this;
    this.waitMs = 0;
    try {
      return work();
    } finally {
      this.waitMs = waitMs;
    }
  }

  addEvent(session: string, json: string): number {
    return this.#write(ADD_EVENT, session, Date.now(), json);
  }

  records<T>(kind: RecordKind): Records<T> {
    const change = (sql: string, key: string, ...values: SQLInputValue[]) => {
      this.#write(sql, kind, key, ...values);
      this.#connection?.parsed.delete(kind);
      this.#connection?.texts.delete(`${kind} ${key}`);
    };
    const days = DAYS_KEPT[kind];
    return {
      get: (key) => {
        const text = this.#textOf(kind, key);
        return text ? tryParseJson(text) as T : undefined;
      },
      all: () => this.#all(kind) as ReadonlyMap<string, T>,
      set: (key, value) =>
        change(
          `INSERT INTO records (kind, key, expires_at, json) VALUES (?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET expires_at = excluded.expires_at, json = excluded.json`,
          key,
          days && Date.now() + days * DAY_MS,
          JSON.stringify(value),
        ),
      delete: (key) => change("DELETE FROM records WHERE kind = ? AND key = ?", key),
    };
  }

  /** For a store that this process will not use again. */
  close(): void {
    this.#connection?.close();
    this.#connection = undefined;
  }

  #write(sql: string, ...values: SQLInputValue[]): number {
    return this.transaction(() => Number(this.#connection?.statement(sql).run(...values).lastInsertRowid));
  }

  /** Opens the store, which drops what was read before another process last wrote. */
  #isReadable(): boolean {
    return Boolean(this.#connection ?? this.#unlessUnreadable(() => this.#use(false, () => true)));
  }

  /** Empty if there is no such record. A server asks for the same few at every event, and so keeps them. */
  #textOf(kind: RecordKind, key: string): string {
    if (stateUse.isServer && !this.#isReadable()) return "";
    const known = this.#connection?.texts.get(`${kind} ${key}`);
    if (known !== undefined) return known;
    const rows = this.#unlessUnreadable(() =>
      this.query("SELECT json FROM records WHERE kind = ? AND key = ?", kind, key)
    );
    const text = String(rows?.[0]?.json ?? "");
    if (rows && stateUse.isServer) this.#connection?.keepText(`${kind} ${key}`, text);
    return text;
  }

  #all(kind: RecordKind): ReadonlyMap<string, unknown> {
    if (!this.#isReadable()) return new Map();
    const known = this.#connection?.parsed.get(kind);
    if (known) return known;
    const rows = this.#unlessUnreadable(() =>
      this.query("SELECT key, json FROM records WHERE kind = ? ORDER BY rowid DESC", kind)
    );
    const all = new Map(
      rows?.map(({ key, json }) => [String(key), tryParseJson(String(json))] as const).filter(([, value]) => value),
    );
    if (rows) this.#connection?.parsed.set(kind, all);
    return all;
  }

  #unlessUnreadable<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      // A transaction must not go on as if the store were empty.
      if (!this.fault || error !== this.fault) throw error;
      if (!this.isQuiet) news.add(`${this.fault.message} (${this.file}). What it holds was left out.`);
    }
  }

  /** Runs `work` on the open store. If that turns out to be damaged, `work` is run again on a fresh one. */
  #use<T>(writes: boolean, work: (connection: Connection) => T, mayStartAfresh = true): T | undefined {
    if (this.#connection?.database.isOpen === false) this.#connection = undefined;
    if (!Batch.open && this.#connection?.database.isTransaction) return work(this.#connection);
    let isOpen = this.#connection !== undefined;
    try {
      const connection = this.#connection ?? this.#open(writes);
      isOpen = true;
      return connection && work(connection);
    } catch (error) {
      giveUpIfInHaste();
      if (isOpen && !isFromSqlite(error)) throw error;
      const connection = this.#connection;
      if (!isOpen || isDamage(error)) this.#connection = undefined;
      if (connection && mayStartAfresh && isDamage(error) && this.#setAside(connection)) {
        return this.#use(writes, work, false);
      }
      throw this.fault = this.#faultFor(error);
    }
  }

  #open(writes: boolean): Connection | undefined {
    if (this.#isAbsent && !writes) return undefined;
    const files = filesToImport([this.folder, ...listOf(this.root && firstReleaseDir(this.root, this.folder))]);
    const info = statOf(this.file);
    this.#isAbsent = !writes && files.length === 0 && !info;
    if (this.#isAbsent) return undefined;

    const connection = this.#connection = Connection.to(this.file, info);
    const isFirstUse = connection.dataVersion === undefined;
    if (isFirstUse) this.#retrying(() => connection.database.exec(stateUse.isServer ? SERVER_SETTINGS : SETTINGS));
    const isNew = this.#retrying(() => this.#formatOf(connection)) === 0 && !this.#hasBegun();
    if (isFirstUse) this.#retrying(() => connection.database.exec(KEEP_JOURNAL_FILE));
    if (isNew || files.length > 0) this.#prepare(connection, isNew, files);
    // Processes that begin a store at the same moment may remove each other's mark.
    else if (isFirstUse && !stateUse.isDryRun && !this.#hasBegun()) this.#markBegun();
    return connection;
  }

  /** A store that has begun gets no tables again. If it lacks them, the first statement finds it damaged. */
  #hasBegun(): boolean {
    return exists(this.file + BEGUN) && exists(this.file);
  }

  #markBegun(): void {
    try {
      openToWrite(this.file + BEGUN, { mode: 0o600 }).close();
    } catch (error) {
      // A store on a read-only disk can still be read.
      if (!isSystemError(error)) throw error;
    }
  }

  /** Makes the tables of a new store, and imports the files, all in one transaction. */
  #prepare(connection: Connection, isNew: boolean, files: readonly Importable[]): void {
    // It changes files beside the store, which a batch cannot undo.
    giveUpIfInHaste();
    const prepare = () =>
      this.#inTransaction(connection, () => {
        if (isNew && this.#formatOf(connection) === 0) connection.database.exec(SCHEMA);
        for (const file of files) this.#import(file);
      });
    try {
      isNew ? prepare() : this.withoutWaiting(prepare);
      if (stateUse.isDryRun) return;
      if (isNew) this.#markBegun();
      removeImported(files);
    } catch (error) {
      // A store that has its tables is of use without the files, which the next process can import.
      if (isDamage(error) || this.#retrying(() => this.#formatOf(connection)) === 0) throw error;
    }
    // The folder may be new too, and is marked with its project when it is next looked up.
    if (isNew && this.root) stateDir(this.root);
  }

  #import({ stamp, read }: Importable): void {
    const imported = this.records<number>("imported");
    const now = Date.now();
    const { events = [], records = [] } = read(imported.get(stamp));
    const insert = this.#connection?.statement(ADD_EVENT);
    for (const [session, json] of events) insert?.run(session, now, json);
    for (const [kind, key, value] of records) {
      const known = this.records(kind);
      known.set(key, merged(kind, known.get(key), value));
    }
    imported.set(stamp, now);
  }

  /** Also drops what was parsed, if another process has written since. */
  #formatOf(connection: Connection): number {
    const dataVersion = connection.statement("PRAGMA data_version").get()?.data_version;
    if (dataVersion === connection.dataVersion && connection.format > 0) return connection.format;
    const format = Number(connection.statement("PRAGMA user_version").get()?.user_version);
    if (format > FORMAT) throw new Error("it belongs to a newer version of cocktail");
    if (dataVersion !== connection.dataVersion) connection.forgetRecords();
    connection.dataVersion = dataVersion;
    // A format that this transaction has just set may yet be undone.
    connection.format = connection.database.isTransaction ? 0 : format;
    return format;
  }

  #inTransaction<T>(connection: Connection, work: () => T): T {
    const { database } = connection;
    if (database.isTransaction) return work();
    if (Batch.open) {
      Batch.open.join(connection);
      this.#formatOf(connection);
      return work();
    }
    this.#retrying(() => connection.statement("BEGIN IMMEDIATE").run());
    try {
      this.#formatOf(connection);
      const result = work();
      this.#retrying(() => connection.statement("COMMIT").run());
      return result;
    } catch (error) {
      connection.forgetRecords();
      if (database.isTransaction) database.exec("ROLLBACK");
      throw error;
    }
  }

  #retrying<T>(statement: () => T): T {
    for (;;) {
      const began = performance.now();
      try {
        return statement();
      } catch (error) {
        if (!isBusy(error) || Batch.open) throw error;
        const waited = Math.max(performance.now() - began, TRY_MS / 10);
        this.waitMs -= waited;
        if (this.waitMs <= 0 || stateUse.isServer && !serverMayWaitOn(waited)) throw error;
      }
    }
  }

  /** False if the damaged file cannot be moved, as in a read-only home. */
  #setAside(connection: Connection): boolean {
    if (stateUse.isDryRun) return false;
    try {
      const path = connection.setAside();
      if (path) {
        news.add(
          `The store of lessons, switches and the journal was damaged, so a new one has begun. The old one is ${path}.`,
        );
      }
      return true;
    } catch (error) {
      // If it is gone, another process has just set it aside.
      if (isSystemError(error)) return isAbsent(error);
      throw error;
    }
  }

  #faultFor(error: unknown): CocktailError {
    const [code, why, hint] = isBusy(error)
      ? ["store_busy", "another process holds it", "Try again once that has finished"]
      : [
        "store_unavailable",
        messageOf(error),
        "Check its permissions, the free space on its disk, and cocktail's version",
      ];
    return new CocktailError(code, `Cannot use the store: ${why}`, { at: this.file, hint, cause: error });
  }
}

/** For a write that is only an aid, so that nothing fails for want of it. Undefined if the store could not take it. */
export function ifStoreAllows<T>(write: () => T): T | undefined {
  try {
    return write();
  } catch (error) {
    if (!(error instanceof CocktailError && error.code.startsWith("store_"))) throw error;
  }
}
