export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value if it is an object, and otherwise an empty one. */
export function recordOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

export function listOf<T>(value: T | readonly T[] | null | undefined): readonly T[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value as T];
}

/** `flatMap` for the code that runs on every word of every call. V8's own takes several times as long as this loop. */
export function flatMapped<Item, Part>(
  items: readonly Item[],
  partsOf: (item: Item, index: number) => readonly Part[],
): Part[] {
  const all: Part[] = [];
  for (let index = 0; index < items.length; index++) {
    for (const part of partsOf(items[index] as Item, index)) all.push(part);
  }
  return all;
}

/** The value if it is a non-empty string. Harnesses send "" for a field that is absent. */
export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** Parses JSON that may be cut off or foreign, giving undefined where it is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON in which the order of keys makes no difference. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(
    value,
    (_, item) => isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => a < b ? -1 : 1)) : item,
  );
}

/** JSON as it is written to a file: indented, with a last newline. */
export function jsonFileText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** A function that does the work when it is first called, and then gives the same answer. */
export function once<T>(work: () => T): () => T {
  let done: { answer: T } | undefined;
  return () => (done ??= { answer: work() }).answer;
}

/**
 * A function that does the work once for each list or other object, which must not be changed afterwards. A server gets the same lists
 * of rules and lessons at every event, and merely walking through them would be most of its work.
 */
export function oncePer<Key extends object, Answer>(work: (key: Key) => Answer): (key: Key) => Answer {
  const answers = new WeakMap<Key, Answer>();
  return (key) => answers.getOrInsertComputed(key, work);
}

/** A filter that gives the very same list each time that it is given the same one. See `oncePer`. */
export function keptFilter<Item>(isWanted: (item: Item) => unknown): (list: readonly Item[]) => readonly Item[] {
  return oncePer((list) => list.filter(isWanted));
}
