// The one way to write in a project. A cloned project supplies links and paths, and none of them may lead a write
// out of it.
import { join, relative, resolve, sep } from "node:path";
import { CocktailError } from "./errors.ts";
import { foldersUp } from "./folders.ts";
import { homeDir } from "./home.ts";
import { type LockOptions, withFolderLock, withLock } from "./lock.ts";
import { isWithin, realPath, splitPath } from "./paths.ts";
import { exists, readText } from "./read.ts";
import { makeFolder, openToWrite, remove, rename, writeAtomic, writeJson, type WriteOptions } from "./write.ts";

/** Many agents may add a note at once, and each waits for the disk. */
const UPDATE_WAIT_MS = 30_000;

/** Each method takes absolute paths, and throws `outside_project` before it changes anything. */
export class ProjectFiles {
  readonly #root: string;
  readonly #named: string | undefined;

  /** `namedByUser` is a file or folder from the command line, which may lie outside the project. */
  constructor(root: string, namedByUser?: string) {
    this.#root = realPath(root);
    this.#named = namedByUser && resolve(namedByUser);
  }

  /** Where a write to this path would land. Call it on each of several files to refuse before the first is written. */
  confine(path: string): string {
    const target = realPath(path);
    const home = homeDir() && realPath(homeDir() ?? "");
    // The links in a home folder are the user's own.
    if (this.#root === home) return target;
    const project = repositoryOf(this.#root, home) ?? this.#root;
    // Git runs what it finds in its own folder, and a clone supplies none of that.
    const isOurs = isWithin(project, target) && !relative(project, target).toLowerCase().split(sep).includes(".git");
    if (isOurs || this.#isUsersChoice(path, project)) return target;
    throw new CocktailError("outside_project", `Refusing to write outside the project, to ${target}`, {
      at: path,
      hint:
        "A link on that path, or a path in the project's files, leads there. Remove it, or point it inside the project",
      exit: 2,
    });
  }

  /** Replaces a file in one step, keeping its mode, its BOM and the links to it. */
  write(path: string, data: string | Uint8Array, options?: WriteOptions): void {
    writeAtomic(this.confine(path), data, options);
  }

  writeJson(path: string, value: unknown, options?: WriteOptions): void {
    writeJson(this.confine(path), value, options);
  }

  /**
   * Reads, changes and replaces a file while no other update runs, and says whether it changed. This is also the way
   * to append: a full disk or a crash leaves the old text.
   */
  update(path: string, change: (before: string | undefined) => string | undefined, options?: WriteOptions) {
    return this.exclusively(() => {
      const before = readText(path);
      const after = change(before) ?? before;
      if (after !== undefined && after !== before) this.write(path, after, options);
      return after !== before;
    });
  }

  /** Runs `work` while no update runs. So `work` itself cannot call `update`. */
  exclusively<T>(work: () => T | Promise<T>): Promise<T> {
    return withFolderLock(this.#root, work, { timeoutMs: UPDATE_WAIT_MS });
  }

  /** Writes a file unless that name is taken, even by a writer at the same moment, and says whether it did. */
  create(path: string, data: string | Uint8Array, options?: WriteOptions): boolean {
    const entry = this.#entry(path);
    try {
      openToWrite(entry, { createNew: true, mode: options?.mode }).close();
    } catch (error) {
      if (error instanceof Deno.errors.AlreadyExists) return false;
      throw error;
    }
    try {
      writeAtomic(entry, data, options);
    } catch (error) {
      remove(entry);
      throw error;
    }
    return true;
  }

  /** Removes a file, a link or a whole folder. False if there was none. */
  remove(path: string): boolean {
    return remove(this.#entry(path));
  }

  rename(from: string, to: string): void {
    rename(this.#entry(from), this.#entry(to));
  }

  makeFolder(path: string): void {
    makeFolder(this.confine(path));
  }

  /** Holds a lock file that lies in the project. */
  async withLock<T>(path: string, work: () => T | Promise<T>, options?: LockOptions): Promise<T> {
    return await withLock(this.confine(path), work, options);
  }

  /** The name itself in its confined folder, for what does not follow a last link. */
  #entry(path: string): string {
    const [folder, name] = splitPath(resolve(path));
    return this.#named === resolve(path) ? this.confine(path) : join(this.confine(folder), name);
  }

  /** A path that the user typed is theirs, unless it enters the project, whose links then decide where it ends. */
  #isUsersChoice(path: string, project: string): boolean {
    if (!this.#named || !isWithin(this.#named, resolve(path))) return false;
    return !foldersUp(resolve(path)).some((folder) => isWithin(project, realPath(folder)));
  }
}

/** The repository around a workspace, whose packages may share files. One that holds the home folder does not count. */
function repositoryOf(root: string, home: string | undefined): string | undefined {
  return foldersUp(root).find((folder) => !(home && isWithin(folder, home)) && exists(join(folder, ".git")));
}
