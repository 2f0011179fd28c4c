// Keeps the store and the state folders bounded. An agent may be waiting, so each run does only a little.
import { isSystemError } from "../sys/errors.ts";
import { userStateDir } from "../sys/home.ts";
import { namesIn, statOf } from "../sys/read.ts";
import { remove } from "../sys/write.ts";
import { attemptStateDir, PROJECT_FILE, projectIsGone } from "../workspace/state-dir.ts";
import { hasEntry } from "../workspace/unchanged.ts";
import { isImportable } from "./import.ts";
import { BEGUN, DAY_MS, STORE_NAME } from "./schema.ts";
import { ifStoreAllows, type Store } from "./store.ts";

/** Tidy after this many events. They add far fewer rows than one run can delete. */
export const TIDY_EVERY = 100;
const ROWS_AT_ONCE = 1000;
const FILES_AT_ONCE = 5;

const MAX_EVENTS = 100_000;
const MAX_EXPIRING_RECORDS = 50_000;
const MAX_BYTES = 64 * 1024 * 1024;
const DAYS = { event: 180, otherFile: 30, goneProject: 90 };

const daysAgo = (days: number) => Date.now() - days * DAY_MS;

export function tidy(store: Store): void {
  store.withoutWaiting(() => ifStoreAllows(() => store.transaction(() => deleteOldRows(store))));
  // The folder that the variable names is not cocktail's to clear, and a store that cannot be used may be a newer one's.
  if (attemptStateDir() || store.fault) return;
  try {
    [...oldFilesIn(store.folder), ...foldersOfGoneProjects()].slice(0, FILES_AT_ONCE).forEach(remove);
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
}

function deleteOldRows(store: Store): void {
  const [{ bytes, records } = {}] = store.query(
    `SELECT (page_count - freelist_count) * page_size AS bytes, (SELECT count(expires_at) FROM records) AS records
     FROM pragma_page_count, pragma_freelist_count, pragma_page_size`,
  );
  store.run(
    `DELETE FROM events WHERE id IN (SELECT id FROM events ORDER BY id LIMIT ${ROWS_AT_ONCE})
     AND (stored_at < ? OR id <= (SELECT max(id) FROM events) - ${MAX_EVENTS} OR ? > ${MAX_BYTES})`,
    daysAgo(DAYS.event),
    Number(bytes),
  );
  store.run(
    `DELETE FROM records
     WHERE rowid IN (SELECT rowid FROM records WHERE expires_at < ? ORDER BY expires_at LIMIT ${ROWS_AT_ONCE})`,
    Number(records) > MAX_EXPIRING_RECORDS ? Number.MAX_SAFE_INTEGER : Date.now(),
  );
}

function isUnchangedFor(days: number, path: string): boolean {
  return (statOf(path)?.mtime?.getTime() ?? Infinity) < daysAgo(days);
}

/** Caches, stores that were set aside, and what older versions left, such as their sessions. */
function oldFilesIn(folder: string): string[] {
  const isInUse = (name: string) =>
    [STORE_NAME, `${STORE_NAME}-journal`, STORE_NAME + BEGUN, PROJECT_FILE].includes(name) || isImportable(name) ||
    Number(/\.damaged-(\d+)$/.exec(name)?.[1]) > daysAgo(DAYS.otherFile);
  return namesIn(folder).filter((name) => !isInUse(name)).map((name) => `${folder}/${name}`)
    .filter((path) => isUnchangedFor(DAYS.otherFile, path));
}

function foldersOfGoneProjects(): string[] {
  // An older version's folder does not say whose it is, and so stays as long as it has something to import.
  const holdsOnlyCaches = (folder: string) =>
    statOf(folder)?.isDirectory && namesIn(folder).every((name) => /^(?:rules|sessions|hashes)\b|\.lock$/.test(name));
  // A write changes the store's time, and not its folder's.
  const isUnused = (folder: string) =>
    isUnchangedFor(DAYS.goneProject, folder) &&
    (!hasEntry(folder, STORE_NAME) || isUnchangedFor(DAYS.goneProject, `${folder}/${STORE_NAME}`));
  return namesIn(userStateDir()).map((name) => `${userStateDir()}/${name}`)
    .filter((folder) => isUnused(folder) && (projectIsGone(folder) ?? holdsOnlyCaches(folder)));
}
