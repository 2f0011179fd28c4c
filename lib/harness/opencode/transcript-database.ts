// The SQLite file in which OpenCode and Kilo keep their sessions. It also holds credentials, which are never selected.
import { DatabaseSync } from "node:sqlite";
import { exists } from "../../sys/read.ts";
import type { Lines, Project, TranscriptFile } from "../transcript.ts";

/** Each version's table of sessions, and how to get one session's rows. A file that was upgraded has both. */
const VERSIONS = [
  { sessions: "session", rows: "SELECT data FROM part WHERE session_id = ? ORDER BY time_created, id" },
  {
    sessions: "session_v2",
    rows: "SELECT data FROM session_message WHERE session_id = ? AND type = 'assistant' ORDER BY seq",
  },
];
const BUSY_MS = 2000;

interface SessionRow {
  id: string;
  parent_id: string | null;
  directory: string;
  rows: string;
}

function open(path: string): DatabaseSync {
  // Opening a pipe would wait for ever.
  if (!Deno.statSync(path).isFile) throw new Error("It is not a regular file");
  return new DatabaseSync(path, { readOnly: true, timeout: BUSY_MS });
}

/** All sessions, or the one with this id. A session that both versions have is read as the newer one has it. */
function sessionsIn(database: DatabaseSync, id: string | null = null): Map<string, SessionRow> {
  const tables = database.prepare("SELECT name FROM sqlite_master").all().map(({ name }) => name);
  const versions = VERSIONS.filter(({ sessions }) => tables.includes(sessions));
  if (versions.length === 0) throw new Error("It has no table of sessions that cocktail knows");
  return new Map(
    versions.flatMap(({ sessions, rows }) =>
      database.prepare(`SELECT id, parent_id, directory FROM ${sessions} WHERE id = coalesce(?, id)`).all(id)
        .map((row) => [String(row.id), { ...row, rows } as SessionRow] as const)
    ),
  );
}

export function listSessions(path: string, project?: Project): TranscriptFile[] {
  if (!exists(path)) return [];
  let database: DatabaseSync | undefined;
  try {
    database = open(path);
    const sessions = sessionsIn(database);
    return [...sessions.values()].filter(({ directory }) => !project || project.isReachedFrom(directory)).map((
      own,
    ) => ({
      path,
      cwd: own.directory,
      thread: own.id,
      session: sessions.get(own.parent_id ?? "")?.parent_id ?? own.parent_id ?? own.id,
      subagent: own.parent_id !== null,
    }));
  } catch {
    // The error is reported later, when the file's sessions are read.
    return [{ path, session: path, subagent: false }];
  } finally {
    database?.close();
  }
}

/** A session's rows, after one of its own that gives its folder. */
export function* sessionLines({ path, thread }: TranscriptFile): Lines {
  using database = open(path);
  const session = sessionsIn(database, thread).get(thread ?? "");
  if (!session) return;
  yield [JSON.stringify({ type: "session", directory: session.directory })];
  for (const { data } of database.prepare(session.rows).iterate(session.id)) yield [String(data)];
}
