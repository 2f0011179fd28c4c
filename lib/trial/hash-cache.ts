// The hashes of the last inventory, so that the next one reads only the files that changed.
import { writeAtomic } from "../sys/write.ts";
import { stateDir } from "../workspace/state-dir.ts";

/** A file changed this recently could change again without its times showing it. Some disks count whole seconds. */
export const SETTLE_MS = 2000;
const HASH_LENGTH = 64;

/** On disk, each entry is a hash and then the stamp of its file, ended by a NUL. */
export class HashCache {
  readonly #file: string;
  readonly #known: string[] = [];
  readonly #kept: string[] = [];
  readonly #settled = Date.now() - SETTLE_MS;
  #places: Map<string, number> | undefined;
  #next = 0;
  #grown = false;

  constructor(root: string) {
    this.#file = `${stateDir(root)}/hashes`;
    try {
      this.#known = Deno.readTextFileSync(this.#file).split("\0").slice(0, -1);
    } catch {
      // Without a cache an inventory is only slower.
    }
  }

  hashOf(path: string, { size, mtime, ctime, ino }: Deno.FileInfo, compute: () => string): string {
    // No program can set `ctime` back, as `touch -r` and `cp -p` do with `mtime`.
    const changedAt = Math.max(ctime?.getTime() ?? Infinity, mtime?.getTime() ?? Infinity);
    if (changedAt > this.#settled) return compute();
    const stamp = `${size} ${mtime?.getTime()} ${ctime?.getTime()} ${ino} ${path}`;
    let entry = this.#find(stamp);
    this.#grown ||= !entry;
    entry ??= compute() + stamp;
    this.#kept.push(entry);
    return entry.slice(0, HASH_LENGTH);
  }

  // Files come in the same order each time, so the next entry is usually the right one. The index is built only at the
  // first miss.
  #find(stamp: string): string | undefined {
    if (this.#known[this.#next]?.slice(HASH_LENGTH) === stamp) return this.#known[this.#next++];
    this.#places ??= new Map(this.#known.map((entry, place) => [entry.slice(HASH_LENGTH), place]));
    const place = this.#places.get(stamp);
    if (place === undefined) return undefined;
    this.#next = place + 1;
    return this.#known[place];
  }

  save(): void {
    try {
      if (this.#grown) writeAtomic(this.#file, `${this.#kept.join("\0")}\0`, { volatile: true, mode: 0o600 });
    } catch {
      // Without a cache the next inventory is only slower.
    }
  }
}
