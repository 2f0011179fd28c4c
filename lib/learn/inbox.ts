// Notes about calls that went wrong, which are kept in the findings inbox.
import { join } from "node:path";
import { INBOX_FILE, type InboxEntry, inboxLine, inboxTime, parseInbox, withInboxEntry } from "../compat/inbox.ts";
import type { ToolCall } from "../event/call.ts";
import { exampleOf } from "../rules/examples.ts";
import { exampleCall } from "../rules/example.ts";
import { CocktailError } from "../sys/errors.ts";
import { readText } from "../sys/read.ts";
import { Secrets } from "../sys/secrets/mod.ts";
import { oneLine } from "../sys/text.ts";
import { tryParseJson } from "../sys/values.ts";
import { ProjectFiles } from "../sys/project-files.ts";
import type { Workspace } from "../workspace/locate.ts";
import { exampleSchema } from "../rules/schema.ts";
import { scrubbed } from "./calls.ts";
import { mergeByLine } from "./documents/markdown.ts";

export interface Note {
  text: string;
  /** Local time, as it is written. */
  at?: string;
  minutes?: number;
  arm?: string;
  trapped: ToolCall[];
  safe: ToolCall[];
  output?: string;
}

const MAX_OUTPUT = 4000;

export function inboxOf({ root }: Pick<Workspace, "root">): string {
  return join(root, INBOX_FILE);
}

/** Appends a note, and gives the line that was written. */
export async function addNote(workspace: Workspace, note: Note, file = inboxOf(workspace)): Promise<string> {
  const { scrub } = new Secrets().addShownIn([note.text, ...[...note.trapped, ...note.safe].map(({ input }) => input)]);
  const text = oneLine(scrub(note.text));
  if (!text) {
    throw new CocktailError("empty_note", "The note has no text", { hint: 'Say what went wrong: cocktail note "..."' });
  }
  const json = (call: ToolCall) => JSON.stringify(exampleOf(scrubbed(call)));
  const details = Object.entries({
    arm: note.arm ? [oneLine(scrub(note.arm))] : [],
    call: note.trapped.map(json),
    safe: note.safe.map(json),
    output: note.output ? [JSON.stringify(scrub(note.output).slice(0, MAX_OUTPUT))] : [],
  }).flatMap(([key, values]) => values.map((value): [string, string] => [key, value]));
  const entry = { text, at: inboxTime(new Date()), minutes: note.minutes, details };
  const files = new ProjectFiles(workspace.root, file);
  files.confine(file);
  if (file === inboxOf(workspace)) await mergeByLine(workspace.root, INBOX_FILE);
  await files.update(file, (before = "") => withInboxEntry(before, entry));
  return inboxLine(entry);
}

export function readNotes(file: string): Note[] {
  return parseInbox(readText(file) ?? "").map(noteOf);
}

function noteOf({ details, ...entry }: InboxEntry): Note {
  const note: Note = { ...entry, trapped: [], safe: [] };
  for (const [key, written] of details) {
    // Someone who edits the file by hand writes a command bare, or between backticks.
    const value = exampleSchema.safeParse(tryParseJson(written)).data ?? written.replace(/^`(.*)`$/, "$1");
    if (key === "call" || key === "safe") note[key === "call" ? "trapped" : "safe"].push(exampleCall(value));
    else note[key === "arm" ? "arm" : "output"] = typeof value === "string" ? value : written;
  }
  return note;
}
