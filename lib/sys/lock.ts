import { CocktailError } from "./errors.ts";
import { userStateDir } from "./home.ts";
import { fingerprint } from "./text.ts";
import { openToWrite } from "./write.ts";

export interface LockOptions {
  timeoutMs?: number;
  /** Others who ask for a shared lock may hold it meanwhile. */
  shared?: boolean;
}

/** Runs `work` under an exclusive OS lock on the file `path`. The system frees the lock if the process dies. */
export function withLock<T>(path: string, work: () => T | Promise<T>, options?: LockOptions): Promise<T> {
  return holding(openToWrite, path, work, options);
}

/** The same on a folder itself. It writes nothing, so it holds between users, and where the home is read-only. */
export function withFolderLock<T>(folder: string, work: () => T | Promise<T>, options?: LockOptions): Promise<T> {
  // Windows locks only files.
  return Deno.build.os === "windows"
    ? withLock(`${userStateDir()}/${fingerprint(folder)}.lock`, work, options)
    : holding(Deno.openSync, folder, work, options);
}

async function holding<T>(
  open: (path: string) => Deno.FsFile,
  path: string,
  work: () => T | Promise<T>,
  { timeoutMs = 10_000, shared }: LockOptions = {},
): Promise<T> {
  using file = open(path);
  const deadline = Date.now() + timeoutMs;
  while (!file.tryLockSync(!shared)) {
    if (Date.now() > deadline) {
      throw new CocktailError("lock_timeout", `Another process held the lock for over ${timeoutMs / 1000} s`, {
        at: path,
        hint: "Try again once it has finished",
      });
    }
    await new Promise((resume) => setTimeout(resume, 1 + Math.random() * 9));
  }
  return await work();
}
