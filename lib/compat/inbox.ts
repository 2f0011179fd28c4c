// Reads and writes the findings inbox in mcp-cocktail's format. cocktail adds indented lines of detail to a note, which
// mcp-cocktail ignores.
import { stripVTControlCharacters } from "node:util";
import { newlineOf } from "../sys/text.ts";

export const INBOX_FILE = "docs/findings-inbox.md";

export interface InboxEntry {
  text: string;
  /** Local time, as it is written. */
  at: string;
  minutes?: number;
  details: [key: string, value: string][];
}

const HEADING = `# Findings inbox

Unverified observations, noted in the middle of other work. Nothing here is a rule until someone accepts it:
\`cocktail learn\` shows what could be learned.

`;
const ENTRY = /^\s*[-*+]\s+\[(\d[^\]]*)\]\s*(?:\(cost:\s*(\d+)\s*m(?:ins?)?\)\s*)?(.*)$/i;
const OLDER_ENTRY = /^\s*[-*+]\s+\*\*(\d[\d :-]*\d)(?:\s*·\s*(?:(\d+)\s*min)?[^*]*)?\*\*\s*[—–-]*\s*(.*)$/;
const DETAIL = /^\s+[-*+]\s+(arm|call|safe|output):\s*(.*)$/;

export function inboxTime(time: Date): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

export function inboxLine({ at, minutes, text }: InboxEntry): string {
  return `- [${at}] ${minutes === undefined ? "" : `(cost: ${minutes}m) `}${text}`;
}

/** The inbox's text with one more entry, in the file's own line endings. */
export function withInboxEntry(before: string, entry: InboxEntry): string {
  const lead = !before ? HEADING : before.endsWith("\n") ? "" : "\n";
  const lines = [inboxLine(entry), ...entry.details.map(([key, value]) => `  - ${key}: ${value}`)];
  return before + `${lead}${lines.join("\n")}\n`.replaceAll("\n", newlineOf(before));
}

export function parseInbox(inbox: string): InboxEntry[] {
  const entries: InboxEntry[] = [];
  let current: InboxEntry | undefined;
  for (const line of stripVTControlCharacters(inbox).split(/\r\n?|\n/).map((line) => line.trimEnd())) {
    const [, at = "", minutes, text] = ENTRY.exec(line) ?? OLDER_ENTRY.exec(line) ?? [];
    const [, key, value = ""] = DETAIL.exec(line) ?? [];
    if (text) entries.push(current = { at, text, minutes: minutes ? Number(minutes) : undefined, details: [] });
    else if (current && key) current.details.push([key, value]);
    else if (current && /^\s+\S/.test(line)) current.text += ` ${line.trim()}`;
    else if (line) current = undefined;
  }
  return entries;
}
