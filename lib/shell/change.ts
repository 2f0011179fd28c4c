// What a call does to one file, as far as the call itself shows. Nothing here reads the disk.

export interface Change {
  /**
   * - `write`: makes the file, or replaces all of it. Only the disk can tell which.
   * - `edit`: changes part of it, or appends to it.
   * - `delete`: removes it, or moves it away.
   * - `unknown`: may do any of these.
   */
  kind: "write" | "edit" | "delete" | "unknown";
  /** A function, because most callers want only the path, and the text may be a whole file. */
  lines(): ChangedLines;
}

/** A list that is absent is not known. An edit that replaces part of a line shows only that part. */
export interface ChangedLines {
  added?: string[];
  removed?: string[];
  /** Running the call may put more into the added lines: the value of a variable, or what a pattern matched. */
  isPartial?: boolean;
}

/** A change whose lines the call does not show. */
export function unseenChange(kind: Change["kind"]): Change {
  return { kind, lines: () => kind === "delete" ? { added: [] } : {} };
}

/** The lines of a text, whatever its line endings, and without a byte order mark. */
export function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** The lines that differ when `before` is replaced by `after`. A line that only moves is in neither list. */
export function difference(before: readonly string[], after: readonly string[]): ChangedLines {
  return { added: without(after, before), removed: without(before, after) };
}

/** Each of the `others` cancels one equal line. */
function without(lines: readonly string[], others: readonly string[]): string[] {
  const equals = Map.groupBy(others, (line) => line);
  return lines.filter((line) => equals.get(line)?.pop() === undefined);
}
