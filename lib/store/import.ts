// Reads the files that belong in the store: those of versions 0.1.0 and 0.2.0, and events that found the store busy.
import { fileStamp, namesIn, statOf } from "../sys/read.ts";
import { isRecord, listOf, oncePer, recordOf, tryParseJson } from "../sys/values.ts";
import { remove } from "../sys/write.ts";
import { shortListing } from "../workspace/unchanged.ts";
import { DAY_MS, DAYS_KEPT, MARK_KINDS, ONLY, type RecordKind, STORE_NAME } from "./schema.ts";

type Fields = Record<string, unknown>;
type NewRecord = readonly [kind: RecordKind, key: string, value: unknown];

interface Contents {
  events?: Iterable<readonly [session: string, json: string]>;
  records?: Iterable<NewRecord>;
}

export interface Importable {
  path: string;
  /** The same as long as the file is, so that it is imported once. That of the folder of sessions never changes. */
  stamp: string;
  /** What it holds that was not there at its last import. */
  read(importedAt?: number): Contents;
}

export const WAITING_EVENT = "waiting-event-";

/** In the order of their import, which puts the oldest events first. */
const READERS: [name: RegExp, read: (path: string) => Contents][] = [
  [/^firings\.jsonl(?:\.1)?$/, (path) => ({ events: eventsIn(path, fromFiring) })],
  [/^calls\.jsonl(?:\.1)?$/, (path) => ({ events: eventsIn(path, fromProxiedCall) })],
  [/^journal\.jsonl(?:\.1)?$/, (path) => ({ events: eventsIn(path, fromJournalRow) })],
  [new RegExp(`^${WAITING_EVENT}`), (path) => ({ events: eventsIn(path, (row) => row) })],
  [
    /^lessons\.json$/,
    fromJson(({ lessons, off, readUntil }) => [
      ...rowsOf(lessons).toReversed().map((lesson): NewRecord => ["oldLesson", String(lesson.id), lesson]),
      ["lessonSettings", ONLY, { off, readUntil }],
    ]),
  ],
  [/^switches\.json$/, fromJson(({ off }) => rowsOf(off).map((one) => ["switch", String(one.rule ?? ""), one]))],
  [
    /^overrides\.json$/,
    fromJson(({ rules }) => Object.entries(recordOf(rules)).map(([rule, counts]) => ["overrides", rule, counts])),
  ],
  [/^health(?:-observations)?\.json$/, (path) => {
    const { arms, winners } = jsonIn(path.replace(/[^/]*$/, "health.json"));
    const { observations } = jsonIn(path.replace(/[^/]*$/, "health-observations.json"));
    return { records: [["health", ONLY, { arms, winners, observations }]] };
  }],
  [/^shown-proposals\.json$/, fromJson((shown) => [["shownProposals", ONLY, shown]])],
  [/^rejected-proposals\.txt$/, (path) => ({
    records: textIn(path).split(/\r?\n/).filter(Boolean).map((id) => ["rejectedProposal", id, true]),
  })],
  [/^ran-/, (path) => ({ records: [["lastRun", path.replace(/.*\/ran-/, ""), statOf(path)?.mtime?.getTime() ?? 0]] })],
];

const SESSIONS = "sessions";

export function isImportable(name: string): boolean {
  return READERS.some(([pattern]) => pattern.test(name));
}

const hasImportable = oncePer((names: ReadonlySet<string>) => names.has(SESSIONS) || names.values().some(isImportable));

/** Mostly none, which one listing of each folder shows. The first folder is that of the store. */
export function filesToImport(folders: readonly string[]): Importable[] {
  return folders.flatMap((folder, index) => {
    const listing = shortListing(folder) ?? new Set(namesIn(folder));
    if (!hasImportable(listing)) return [];
    // `FILE.1` is older than `FILE`.
    const names = [...listing].sort((a, b) => b.length - a.length || (a < b ? -1 : 1));
    const files = READERS.flatMap(([pattern, read]) =>
      names.filter((name) => pattern.test(name)).map((name) => `${folder}/${name}`).filter(isReadable)
        .map((path): Importable => ({ path, stamp: `${path} ${fileStamp(path)}`, read: (at) => at ? {} : read(path) }))
    );
    const path = `${folder}/${SESSIONS}`;
    const hasSessions = names.includes(SESSIONS) && (files.length > 0 || index === 0 && !names.includes(STORE_NAME));
    return hasSessions ? [...files, { path, stamp: path, read: (at) => ({ records: marksIn(path, at) }) }] : files;
  });
}

/**
 * What is kept when an older version has written a record that the store has too. Every process imports before it
 * writes, so the older version's is the later one. But that version began again from nothing after the last import.
 */
export function merged(kind: RecordKind, known: unknown, imported: unknown): unknown {
  if (!isRecord(known)) return imported;
  if (kind === "health" || kind === "overrides") return known;
  if (kind !== "lessonSettings") return imported;
  const { off = known.off, readUntil = known.readUntil } = recordOf(imported);
  return { off, readUntil };
}

/** The sessions stay until they expire: without its own, a server of the old version would pause a call for ever. */
export function removeImported(files: readonly Importable[]): void {
  for (const { path } of files) if (!path.endsWith(`/${SESSIONS}`)) remove(path);
}

/** A file that cannot be read is left as it is, and does not hold up the others. */
function isReadable(path: string): boolean {
  try {
    if (!Deno.statSync(path).isFile) return false;
    Deno.openSync(path).close();
    return true;
  } catch {
    return false;
  }
}

/** A character that was cut in two spoils only its own line. */
function textIn(path: string): string {
  return isReadable(path) ? new TextDecoder().decode(Deno.readFileSync(path)) : "";
}

const jsonIn = (path: string) => recordOf(tryParseJson(textIn(path)));
const rowsOf = (value: unknown) => listOf(value).filter(isRecord);

function fromJson(recordsOf: (stored: Fields) => NewRecord[]): (path: string) => Contents {
  return (path) => ({ records: recordsOf(jsonIn(path)) });
}

function* eventsIn(path: string, convert: (row: Fields) => Fields): Iterable<[session: string, json: string]> {
  for (const line of textIn(path).split("\n")) {
    const row = line && tryParseJson(line);
    if (!isRecord(row)) continue;
    const event = convert(row);
    if (typeof event.kind !== "string" || !Number.isFinite(event.at)) continue;
    yield [String(event.session), event === row ? line : JSON.stringify(event)];
  }
}

/** Version 0.1.0 kept a row for each firing. */
function fromFiring({ at, rule, outcome, call_id, ...rest }: Fields): Fields {
  return { ...rest, kind: "call", at: Date.parse(String(at)), id: call_id, firings: [{ rule, outcome }] };
}

/** Version 0.1.0 kept the proxy's calls apart. */
function fromProxiedCall({ at, session, server, tool, input, outcome, output, ms }: Fields): Fields {
  const call = { tool: server ? `mcp__${server}__${tool}` : tool, input, mcp: { server, tool } };
  const event = { call, result: { outcome, output, ms } };
  return { kind: "result", at, source: "proxy", session, tool: call.tool, outcome, event };
}

/** Version 0.2.0 recorded a start only if it had a briefing. */
function fromJournalRow(row: Fields): Fields {
  return row.kind === "briefing" ? { ...row, kind: "start" } : row;
}

/** A session's file is named by its fingerprint. Each key in it is a kind of mark, a space, and the mark's own key. */
function* marksIn(folder: string, since = 0): Iterable<NewRecord> {
  const oldest = Date.now() - DAYS_KEPT.told * DAY_MS;
  for (const name of namesIn(folder)) {
    if ((statOf(`${folder}/${name}`)?.mtime?.getTime() ?? 0) < oldest) continue;
    for (const [key, mark] of Object.entries(jsonIn(`${folder}/${name}`))) {
      const kind = MARK_KINDS.find((kind) => key.startsWith(`${kind} `));
      if (kind && isRecord(mark) && Number(mark.at) > since) {
        yield [kind, name.replace(/\.json$/, "") + key.slice(kind.length), mark];
      }
    }
  }
}
