// The journal: each event that the gate saw, what it said, and how the call ended. It holds a call's words, masked, only
// around a stop and where the proxy keeps them for mining.
import type { ToolCall } from "../event/call.ts";
import type { FinishedEvent, Outcome } from "../event/event.ts";
import type { Occasion } from "../guard/work/occasions.ts";
import { isSystemError } from "../sys/errors.ts";
import { fingerprint, wholeWord } from "../sys/text.ts";
import { isRecord, recordOf, tryParseJson } from "../sys/values.ts";
import { writeAtomic } from "../sys/write.ts";
import { infoOf } from "../workspace/unchanged.ts";
import { WAITING_EVENT } from "./import.ts";
import { ONLY } from "./schema.ts";
import { ifStoreAllows, type Store } from "./store.ts";

/**
 * - `asked`: the call was put to the person, or refused until they approve it.
 * - `approved`: they had approved it with `cocktail approve`.
 * - `overridden`: the agent repeated a paused call.
 * - `cooling`: the agent had been told, and was not told again.
 * - `undecided`: the rule could not be tried on this call.
 */
export type FiringOutcome =
  | "observed"
  | "warned"
  | "paused"
  | "asked"
  | "approved"
  | "denied"
  | "overridden"
  | "cooling"
  | "undecided";

export interface Firing {
  rule: string;
  outcome: FiringOutcome;
}

/** A call without its secrets and login names. */
export interface KeptCall extends ToolCall {
  /** Where it starts, if that is below the project's root. */
  folder?: string;
  /** It was too long to keep whole. */
  isCut?: boolean;
}

export interface Visit {
  /** Milliseconds since the epoch. */
  at: number;
  /** A harness, the proxy or the gateway. */
  source: string;
  session: string;
  agent?: string;
  /** How long cocktail took over it. */
  ms?: number;
}

export interface CallRow extends Visit {
  kind: "call" | "result";
  tool: string;
  id?: string;
  /** A fingerprint, which is the same for the same call. */
  same?: string;
  firings?: Firing[];
  occasions?: Occasion[];
  /** Of a call that was stopped, that an `observe` rule met, or that has `retries`. Version 0.2.0 kept none. */
  call?: KeptCall;
  /** The stopped calls whose job it sets out to do, each by its fingerprint. */
  retries?: { same: string; rules: string[] }[];
  /** Of the first call after a stop: its programs and their subcommands, or its tool. */
  outline?: string;
  /** Of a result. An error in the output makes it `failed`, whatever the exit status was. */
  outcome?: Outcome;
  /** Of a result that went through the proxy, cleared of secrets. */
  event?: FinishedEvent;
}

export interface StartRow extends Visit {
  kind: "start";
  /** The length of its briefing, if it got one. */
  characters?: number;
}

export interface TurnEndRow extends Visit {
  kind: "turn_end";
  firings?: Firing[];
  occasions?: Occasion[];
}

export interface LessonRow extends Visit {
  kind: "lesson";
  lesson: string;
  /** `disproved`: the call worked, or what was missing appeared. */
  change: "learned" | "fixed" | "disproved";
}

/** The guard was switched off or loosened, or an agent's call set out to do that. */
export interface LooseningRow extends Visit {
  kind: "loosening";
  what: string;
  /** The same for one change, however many sessions see it. */
  key: string;
}

export type JournalRow = StartRow | CallRow | TurnEndRow | LessonRow | LooseningRow;

/**
 * Never fails for the store's sake, and never waits for it: if another process is writing, the row is left in a file
 * beside the store, which the next process imports. Gives the row's number if it went straight in.
 */
export function addToJournal(store: Store, row: JournalRow): number | undefined {
  const json = JSON.stringify(row);
  const id = store.withoutWaiting(() => ifStoreAllows(() => store.addEvent(row.session, json)));
  if (id !== undefined || store.fault?.code !== "store_busy") return id;
  try {
    const name = `${WAITING_EVENT}${Date.now()}-${crypto.randomUUID()}`;
    writeAtomic(`${store.folder}/${name}`, json, { volatile: true, mode: 0o600 });
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
}

/** The rows, oldest first. `holding` is a text that a wanted row has in its JSON, which saves parsing the others. */
export function readJournal(store: Store, holding = ""): JournalRow[] {
  return parsed(store.query("SELECT json FROM events WHERE instr(json, ?) ORDER BY id", holding));
}

/** Lets `store` remember which sessions the hook saw in an attempt of a trial, whose own store is thrown away. */
export function noteTrialSessions(store: Store, attempt: Store): void {
  for (const { session } of attempt.query("SELECT DISTINCT session FROM events")) {
    store.records("trialSession").set(String(session), true);
  }
}

export function hasSeenSession(store: Store, session: string): boolean {
  return startOfSession(store, session) !== undefined || store.records("trialSession").get(session) !== undefined;
}

/** When the session's first row was stored. */
export function startOfSession(store: Store, session: string): number | undefined {
  const [first] = store.query("SELECT stored_at FROM events WHERE session = ? ORDER BY id LIMIT 1", session);
  return first && Number(first.stored_at);
}

// Only cocktail writes these rows, so one that is whole is taken to have its fields.
function parsed(rows: readonly Record<string, unknown>[]): JournalRow[] {
  return rows.map(({ json }) => tryParseJson(String(json))).filter(isRecord) as unknown as JournalRow[];
}

/** Each time that a rule fired, oldest first. */
export function readFirings(store: Store): (Firing & Visit)[] {
  return readJournal(store, '"firings"').flatMap((row) =>
    "firings" in row
      ? (row.firings ?? []).filter(({ outcome }) => outcome !== "undecided").map((firing) => ({ ...row, ...firing }))
      : []
  );
}

/**
 * A lesson's id holds its words. Its rows get a name that says nothing, so that they still count. Its marks go, and so do
 * the calls that it paused.
 */
export function eraseLessonId(store: Store, id: string): void {
  const whole = wholeWord(id, "g");
  const blank = `forgotten-${crypto.randomUUID().slice(0, 8)}`;
  store.transaction(() => {
    for (const row of store.query("SELECT id, json FROM events WHERE instr(json, ?)", id)) {
      const json = String(row.json).replace(whole, blank);
      if (json === row.json) continue;
      const { call: _, outline: __, ...rest } = recordOf(tryParseJson(json));
      store.run("UPDATE events SET json = ? WHERE id = ?", JSON.stringify(rest), Number(row.id));
    }
    store.run("DELETE FROM records WHERE kind = 'followedStops' AND instr(json, ?)", id);
    store.run("DELETE FROM records WHERE kind IN ('told', 'paused') AND instr(key || ' ', ?)", ` ${id} `);
  });
}

/** A random name for this journal, by which two exports of it are not added up. */
export function journalId(store: Store): string {
  const ids = store.records<string>("journalId");
  return ids.get(ONLY) ?? ifStoreAllows(() =>
    store.transaction(() => {
      const id = ids.get(ONLY) ?? crypto.randomUUID();
      ids.set(ONLY, id);
      return id;
    })
  ) ?? fingerprint(store.file);
}

/** When this process last looked at each store's record of a harness's runs. */
const runNotedAt = new Map<string, number>();

/** Notes that a harness has really run the hook. This outlasts the journal's rows. */
export function recordRun(store: Store, source: string): void {
  const [runs, now] = [store.records<number>("lastRun"), Date.now()];
  const isRecent = (at = 0) => Math.abs(now - at) < 1000;
  const key = `${source} ${store.file}`;
  // A server notes this late, and must not bring back a store that has been deleted meanwhile.
  if (isRecent(runNotedAt.get(key)) || !infoOf(store.file)) return;
  store.withoutWaiting(() => isRecent(runs.get(source)) || ifStoreAllows(() => runs.set(source, now)));
  if (!store.fault) runNotedAt.set(key, now);
}

export function lastRun(store: Store, source: string): Date | undefined {
  const at = store.records<number>("lastRun").get(source);
  return at ? new Date(at) : undefined;
}
