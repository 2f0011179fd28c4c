// The small JSON files of a repository's state folder. On the hook's path: no `node:` imports here.
import { withLock } from "../sys/lock.ts";
import { namesIn, readText, statOf } from "../sys/read.ts";
import { recordOf, tryParseJson } from "../sys/values.ts";
import { writeAtomic } from "../sys/write.ts";
import { stateDir, type Workspace } from "../workspace/locate.ts";
import { shortListing } from "../workspace/unchanged.ts";

export interface StateFile<T> {
  name: string;
  /** Gets an empty object for a file that is absent or damaged. */
  parse(stored: Record<string, unknown>): T;
  /** Makes the fields of the file's first line, which can be read without parsing the rest. */
  headOf?(value: T): object;
  /** `parse` gets only those fields. */
  onlyHead?: boolean;
}

/** A lock is held for a moment only. The wait is long because a busy machine may stall its holder. */
export const LOCK_MS = 6000;
/** A file changed this recently could be replaced again without its time showing it. */
const SETTLE_MS = 20;

/** A server parses a file again only when it has been replaced. */
const parsed = new Map<string, { stamp: string; value: unknown }>();

/** Make one for each event: it looks once at which files there are. */
export class StateFolder {
  readonly #path: string;
  #names: ReadonlySet<string> | undefined;

  constructor({ root }: Pick<Workspace, "root">) {
    this.#path = stateDir(root);
  }

  /** The value is shared with later readers, and must not be changed. */
  read<T>({ name, parse, onlyHead }: StateFile<T>): T {
    // Asking for a file that is not there throws, which takes longer than a listing.
    this.#names ??= shortListing(this.#path) ?? new Set(namesIn(this.#path));
    const path = `${this.#path}/${name}`;
    const info = this.#names.has(name) ? statOf(path) : undefined;
    if (!info) return parse({});
    const changedAt = info.mtime?.getTime() ?? Infinity;
    const stamp = `${info.ino} ${info.size} ${changedAt}`;
    const key = onlyHead ? `${path} head` : path;
    const held = parsed.get(key);
    if (held?.stamp === stamp) return held.value as T;
    const value = parse(storedAt(path, onlyHead));
    if (changedAt < Date.now() - SETTLE_MS) parsed.set(key, { stamp, value });
    return value;
  }

  /** Reads, changes and saves a file under a lock, since several agents may share a repository. */
  update<T extends object>(
    { name, parse, headOf }: StateFile<T>,
    change: (before: T) => T,
    timeoutMs = LOCK_MS,
  ): Promise<T> {
    const path = `${this.#path}/${name}`;
    this.#names = undefined;
    return withLock(`${path}.lock`, () => {
      const before = parse(storedAt(path));
      const after = change(before);
      if (after !== before) {
        const text = JSON.stringify({ version: 1, ...after });
        const whole = headOf ? `${JSON.stringify(headOf(after)).slice(0, -1)},\n${text.slice(1)}` : text;
        writeAtomic(path, whole, { volatile: true, mode: 0o600 });
      }
      return after;
    }, { timeoutMs });
  }
}

function storedAt(path: string, onlyHead = false): Record<string, unknown> {
  try {
    const text = readText(path) ?? "";
    const stored = tryParseJson(onlyHead ? `${text.slice(0, Math.max(0, text.indexOf(",\n")))}}` : text);
    return recordOf(stored);
  } catch {
    // State that cannot be read must not take the rules down with it.
    return {};
  }
}
