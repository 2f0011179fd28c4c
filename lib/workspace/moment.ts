// A short-lived cache of file system lookups. Finding a call's workspace and its rules asks about the same folders many
// times. A "moment" is one synchronous piece of work, during which the files are taken not to change.

/** The answers of the moment that is running, for each kind of question. */
let answers: Map<unknown, Map<string, unknown>> | undefined;

/** Runs work that changes no project's files. The moment ends when the work returns, or first waits. */
export function atOneMoment<T>(work: () => T): T {
  if (answers) return work();
  answers = new Map();
  try {
    return work();
  } finally {
    answers = undefined;
  }
}

/** A moment that lasts through its waits. It is only for a process that does nothing else meanwhile. */
export async function duringOneMoment<T>(work: () => Promise<T>): Promise<T> {
  answers = new Map();
  try {
    return await work();
  } finally {
    answers = undefined;
  }
}

/** A question about the files or the environment. */
type Look<T> = (path: string) => T;

interface Taken {
  look: Look<unknown>;
  path: string;
  /** Absent if the look threw. */
  answer?: unknown;
}

/** The looks that the `fromLooks` function that is running has taken so far. */
let taken: Taken[] | undefined;

/** Within a moment, each path is looked at once. Outside one, it is looked at every time. */
export function oncePerMoment<T>(look: Look<T>): Look<T> {
  const once = (path: string): T => {
    const outer = taken;
    const entry: Taken = { look: once, path };
    outer?.push(entry);
    taken = undefined;
    try {
      const known = answers?.getOrInsertComputed(look, () => new Map());
      return entry.answer = known ? known.getOrInsertComputed(path, look) as T : look(path);
    } finally {
      taken = outer;
    }
  };
  return once;
}

const MAX_DERIVED = 500;

/**
 * A look that is worked out from other looks. It gives the very same answer, without the work, for as long as those do.
 * So `derive` may learn of the files and the environment only through functions made here, and its answer must not be
 * changed.
 */
export function fromLooks<T>(derive: Look<T>): Look<T> {
  const kept = new Map<string, { answer: T; looks: Taken[] }>();
  return oncePerMoment((path) => {
    const known = kept.get(path);
    if (known?.looks.every(stands)) return known.answer;
    const looks: Taken[] = taken = [];
    const answer = derive(path);
    if (kept.size >= MAX_DERIVED) kept.clear();
    kept.set(path, { answer, looks });
    return answer;
  });
}

function stands(earlier: Taken): boolean {
  try {
    return "answer" in earlier && earlier.look(earlier.path) === earlier.answer;
  } catch {
    return false;
  }
}
