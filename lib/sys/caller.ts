// Lets one process work for many callers in turn. It takes on each one's folder and environment for real, so that all
// code, and every child process, sees what it would see in a process that the caller had started.

const kept = new Map<unknown, unknown>();

/**
 * Makes a value when it is first needed, and drops it when the caller changes. Whatever a module keeps of the folder or
 * the environment must be kept this way.
 */
export function perCaller<T>(make: () => T): () => T {
  return () => {
    if (!kept.has(make)) kept.set(make, make());
    return kept.get(make) as T;
  };
}

/** Takes on a caller's folder, and adds its variables to those that the process has. */
export function becomeCaller(cwd: string, variables: Iterable<[name: string, value: string]>): void {
  kept.clear();
  Deno.chdir(cwd);
  for (const [name, value] of variables) Deno.env.set(name, value);
}

/** Leaves the process with no environment. */
export function forgetCaller(): void {
  kept.clear();
  for (const name of Object.keys(Deno.env.toObject())) Deno.env.delete(name);
  // A process's folder cannot be unmounted.
  Deno.chdir("/");
}
