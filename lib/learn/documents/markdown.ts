// Puts other people's text into Markdown, so that it stays text.
import { describeCall } from "../../event/call.ts";
import { exampleCall } from "../../rules/example.ts";
import { scrub } from "../../sys/secrets/mod.ts";
import { ProjectFiles } from "../../sys/project-files.ts";
import type { Example } from "../../rules/schema.ts";
import { backticksAround, codeSpan, oneLine } from "../../sys/text.ts";
import { ensureLines } from "../../workspace/git-files.ts";
import { checkoutOf } from "../../workspace/repository.ts";

/** One line of prose. Code spans keep their content; outside them, nothing can open a tag, a link or a block. */
export function inline(text: string): string {
  return oneLine(scrub(text))
    .replace(/(?<!`)`[^`]+`(?!`)|[\\`<[]|^[#>~*+-]/g, (match) => match.length > 1 ? match : `\\${match}`);
}

/** A code span on one line. */
export function code(text: string): string {
  return codeSpan(oneLine(scrub(text)));
}

/** Has git keep the lines that two branches each add to a file, where it would otherwise report a conflict. */
export async function mergeByLine(root: string, file: string): Promise<void> {
  if (checkoutOf(root)) await ensureLines(root, ".gitattributes", `/${file} merge=union`);
}

/** A block whose fence is longer than any run of backticks inside it. */
export function fenced(text: string, indent = ""): string {
  const clean = scrub(text).replace(/(?![\n\t])\p{Cc}/gu, "").trimEnd();
  const fence = backticksAround(clean, 3);
  return [fence, ...clean.split("\n"), fence].map((line) => line && indent + line).join("\n");
}

export function callText(example: Example): string {
  return describeCall(exampleCall(example));
}

/** Writes `STEM.ENDING`, or `STEM-2.ENDING` and so on if that is taken, even by a writer at the same moment. */
export function writeNew(root: string, stem: string, ending: string, text: string): string {
  for (let copy = 1;; copy++) {
    const file = `${stem}${copy > 1 ? `-${copy}` : ""}.${ending}`;
    if (new ProjectFiles(root).create(file, text)) return file;
  }
}
