// What the agents of one session have been told. On the hook's path: no `node:` imports here.
import { withLock } from "../sys/lock.ts";
import { namesIn, readText, statOf } from "../sys/read.ts";
import { fingerprint } from "../sys/text.ts";
import { isRecord, recordOf, tryParseJson } from "../sys/values.ts";
import { remove, writeAtomic } from "../sys/write.ts";
import { stateDir, stateDirsToRead, type Workspace } from "../workspace/locate.ts";
import { LOCK_MS } from "./state-folder.ts";

/** When something was said, and about which call. */
export interface Mark {
  at: number;
  callId?: string;
}

/**
 * - `told`: when each agent last heard each rule, by agent and rule.
 * - `paused`: the calls that were refused once, by agent, rule and call.
 * - `notice`: what the user has heard, by its fingerprint.
 * - `briefed`: the last briefing of each agent.
 * - `earlier`: the rules' `earlier` conditions that a call of this session has met.
 */
const SUBJECTS = ["told", "paused", "notice", "briefed", "earlier"] as const;

export type SessionState = Record<typeof SUBJECTS[number], Map<string, Mark>>;

const MAX_MARKS = 2000;
const KEPT_MS = 14 * 24 * 3600 * 1000;
/** An agent waits for this, so a backlog is cleared over several sessions. */
const FORGOTTEN_AT_ONCE = 20;

export function emptySession(): SessionState {
  return {
    told: new Map(),
    paused: new Map(),
    notice: new Map(),
    briefed: new Map(),
    earlier: new Map(),
  };
}

/** Reads, changes and saves a session's state under a lock, since an agent's calls may run in parallel. */
export function updateSession<T>(workspace: Workspace, session: string, use: (state: SessionState) => T): Promise<T> {
  const folder = sessionsFolder(workspace);
  const file = sessionFile(workspace, session);
  return withLock(`${folder}.lock`, () => {
    const text = storedSession(workspace, session);
    const state = parseSession(text);
    const result = use(state);
    const updated = sessionText(state);
    if (updated !== (text ?? "{}")) {
      writeAtomic(file, updated, { volatile: true });
      if (text === undefined) forgetOldSessions(workspace);
    }
    return result;
  }, { timeoutMs: LOCK_MS });
}

export function readSession(workspace: Workspace, session: string): SessionState {
  return parseSession(storedSession(workspace, session));
}

/** The notices that the user has yet to hear in this session. From now on they have. */
export function takeUnheard(state: SessionState, notices: readonly string[], at: number): string[] {
  const unheard = notices.filter((notice) => !state.notice.has(fingerprint(notice)));
  for (const notice of unheard) state.notice.set(fingerprint(notice), { at });
  return unheard;
}

export const sessionsFolder = ({ root }: Workspace) => `${stateDir(root)}/sessions`;
const sessionFile = (workspace: Workspace, session: string) =>
  `${sessionsFolder(workspace)}/${fingerprint(session)}.json`;

function storedSession({ root }: Workspace, session: string): string | undefined {
  return stateDirsToRead(root).flatMap((folder) =>
    readText(`${folder}/sessions/${fingerprint(session)}.json`) ?? []
  )[0];
}

// The file is one object, in which each key is a subject, a space, and the key within that subject.
function parseSession(text = "{}"): SessionState {
  const state = emptySession();
  const stored = tryParseJson(text);
  for (const [key, mark] of Object.entries(recordOf(stored))) {
    const subject = SUBJECTS.find((subject) => key.startsWith(`${subject} `));
    if (!subject || !isRecord(mark) || typeof mark.at !== "number") continue;
    const callId = typeof mark.callId === "string" ? mark.callId : undefined;
    state[subject].set(key.slice(subject.length + 1), { at: mark.at, callId });
  }
  return state;
}

function sessionText(state: SessionState): string {
  const entries = SUBJECTS.flatMap((subject) =>
    [...state[subject]].slice(-MAX_MARKS).map(([key, mark]) => [`${subject} ${key}`, mark])
  );
  return JSON.stringify(Object.fromEntries(entries));
}

export function forgetOldSessions(workspace: Workspace): void {
  const folder = sessionsFolder(workspace);
  const isOld = (file: string) => (statOf(file)?.mtime?.getTime() ?? Infinity) < Date.now() - KEPT_MS;
  namesIn(folder).values().map((name) => `${folder}/${name}`).filter(isOld).take(FORGOTTEN_AT_ONCE).forEach(remove);
}
