// The lines that cocktail keeps in a project's .gitignore and .gitattributes.
import { join } from "node:path";
import { ProjectFiles } from "../sys/project-files.ts";
import { newlineOf } from "../sys/text.ts";

/** Adds each line to a file in `root`, unless it is there. Gives the file's path. */
export async function ensureLines(root: string, name: string, ...lines: string[]): Promise<string> {
  const file = join(root, name);
  await new ProjectFiles(root).update(file, (text = "") => withLines(text, lines));
  return file;
}

export function withLines(text: string, lines: readonly string[]): string {
  const present = text.split("\n").map((line) => line.trim());
  const newline = newlineOf(text);
  // They are added together, so that they can be told from a person's.
  const added = lines.every((line) => present.includes(line)) ? "" : lines.map((line) => line + newline).join("");
  return added && text && !text.endsWith("\n") ? text + newline + added : text + added;
}

/** Takes out what `withLines` added. Lines that do not stand together, in this order, were a person's. */
export function withoutLines(text: string, lines: readonly string[]): string {
  const all = text.split(/(?<=\n)/);
  const start = all.findIndex((_, at) => lines.every((line, index) => all[at + index]?.trim() === line));
  return start < 0 ? text : all.toSpliced(start, lines.length).join("");
}
