// On the hook's path: no `node:` imports here.
import { CocktailError } from "./errors.ts";
import { inFolder } from "./write.ts";

/** Runs `work` under an exclusive OS lock on `path`. The system frees the lock if the process dies. */
export async function withLock<T>(
  path: string,
  work: () => T | Promise<T>,
  { timeoutMs = 10_000 }: { timeoutMs?: number } = {},
): Promise<T> {
  const file = inFolder(path, () => Deno.openSync(path, { write: true, create: true }));
  try {
    const deadline = Date.now() + timeoutMs;
    while (!file.tryLockSync(true)) {
      if (Date.now() > deadline) {
        throw new CocktailError("lock_timeout", `Another process held the lock for over ${timeoutMs / 1000} s`, {
          at: path,
          hint: "Try again once it has finished",
        });
      }
      await new Promise((resume) => setTimeout(resume, 1 + Math.random() * 9));
    }
    return await work();
  } finally {
    file.close();
  }
}
