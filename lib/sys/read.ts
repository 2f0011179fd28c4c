import { CocktailError, messageOf } from "./errors.ts";

const MAX_FILE_BYTES = 32 * 1024 * 1024;

export function isAbsent(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
}

export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

export function exists(path: string): boolean {
  return statOf(path) !== undefined;
}

/** The names in a folder. One that is missing or closed to this user has none. */
export function namesIn(folder: string): string[] {
  try {
    return Array.from(Deno.readDirSync(folder), ({ name }) => name);
  } catch {
    return [];
  }
}

/** A UTF-8 file's text without its BOM, or undefined when there is no such file. */
export function readText(path: string, maxBytes = MAX_FILE_BYTES): string | undefined {
  const refuse = (why: string, hint: string, cause?: unknown) =>
    new CocktailError("unreadable_file", `Cannot read the file: ${why}`, { at: path, hint, cause, exit: 2 });
  let bytes: Uint8Array;
  try {
    const info = Deno.statSync(path);
    if (!info.isFile) throw refuse("it is not a regular file", "Name a file");
    if (info.size > maxBytes) throw refuse(`it is over the limit of ${maxBytes / 2 ** 20} MB`, "Make it smaller");
    bytes = Deno.readFileSync(path);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error instanceof CocktailError ? error : refuse(messageOf(error), "Check its permissions", error);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw refuse("it is not UTF-8 text", "Save it as UTF-8", cause);
  }
}

/** Collects a stream. Past `maxBytes` it keeps the start, cancels the rest and says so. */
export async function readBounded(
  stream: ReadableStream<Uint8Array>,
  maxBytes: number,
): Promise<{ text: string; truncated: boolean }> {
  const decoder = new TextDecoder();
  let text = "";
  let room = maxBytes;
  for await (const chunk of stream) {
    text += decoder.decode(chunk.subarray(0, room), { stream: true });
    room -= chunk.length;
    if (room < 0) return { text, truncated: true };
  }
  return { text: text + decoder.decode(), truncated: false };
}

/** What a folder holds, in the order of the names. A folder that is absent or closed holds nothing. */
export function entriesOf(folder: string): Deno.DirEntry[] {
  try {
    return [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1);
  } catch {
    return [];
  }
}

/** Changes whenever the file does, so that a long-running server sees what another process wrote. */
export function fileStamp(file: string): string {
  const info = statOf(file);
  return info ? `${info.ino} ${info.size} ${info.mtime?.getTime()}` : "absent";
}
