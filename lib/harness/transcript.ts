// What every harness's transcripts are turned into.
import type { FinishedEvent, ToolEvent, ToolResult } from "../event/event.ts";
import type { StatedFacts } from "../guard/facts.ts";
import { correctedResult } from "./result.ts";

export type Row = Record<string, unknown>;

/** An event as a transcript has it. */
export interface Recorded<Event extends ToolEvent = FinishedEvent> {
  event: Event;
  /** What the transcript says of the call's situation. */
  facts: StatedFacts;
  line: number;
}

export interface Sink {
  call(recorded: Recorded): void;
  tokens(count: number, at: number): void;
  /** The agent has given its answer. Not every harness's transcript shows that. */
  turnEnd?(): void;
  /** True only the first time that a key is given: in this file, or with `everywhere`, in any file. */
  isNew(key: string, everywhere?: boolean): boolean;
}

export interface RowReader {
  /** Matches the opening of rows that say nothing about calls or tokens, which need not be parsed. */
  readonly idle?: RegExp;
  /** False for a kind of row that it does not know. */
  read(row: Row, line: number): boolean;
  /** Reports the calls that never got a result. */
  end(): void;
}

/** A transcript's lines, a batch at a time. Null stands for one that is too long. */
export type Lines = Generator<(string | null)[], void, undefined>;

export interface TranscriptFile {
  path: string;
  /** The session's id. A subagent has its parent's. */
  session: string;
  subagent: boolean;
  /** Which agent's part of the file is meant, where one file holds many. */
  thread?: string;
  /** Where the session started, if its opening rows say. */
  cwd?: string;
  /** For a session in a checkout that is gone. Its calls count as made in the project's own. */
  moved?: Move;
}

/** The top folders of two checkouts of one repository. */
export interface Move {
  from: string;
  to: string;
}

/** A session's own transcript, and then its subagents'. */
export function sessionFiles(session: string, path: string, subagents: readonly string[]): TranscriptFile[] {
  return [{ path, session, subagent: false }, ...subagents.map((path) => ({ path, session, subagent: true }))];
}

/** The project whose transcripts are wanted. */
export interface Project {
  /** Its folder, and the same folder in each other worktree of its repository. None if only a slug is known. */
  roots: readonly string[];
  slugs: readonly string[];
  contains(folder: string): boolean;
  /** Whether a session that starts in this folder may work in the project, being inside it or above it. */
  isReachedFrom(folder: string): boolean;
  /** If the folder is gone, and `origin` is the address of the project's repository: the checkout that it was in. */
  removedCheckout?(folder: string, origin: string): Move | undefined;
}

export interface Transcripts {
  folder(): string;
  /** The transcripts that may hold the project's calls, or without a project, all. Callers check each call's folder. */
  list(project?: Project): TranscriptFile[];
  /** Whether this row can only be from this harness. */
  claims(row: Row): boolean;
  withSubagents(path: string): TranscriptFile[];
  /** The rows of a transcript that is a database, as JSON. */
  lines?(file: TranscriptFile): Lines;
  reader(sink: Sink): RowReader;
}

/** A folder as Claude Code names it. */
export function slugOf(folder: string): string {
  return folder.replace(/[^A-Za-z\d]/g, "-");
}

export function countOf(value: unknown): number {
  return typeof value === "number" && value > 0 ? value : 0;
}

export function timeOf(value: unknown): number {
  return typeof value === "string" && Date.parse(value) || 0;
}

/** Counts each model reply's tokens once. A reply spans several rows, and each gives the total so far. */
export class Replies {
  #id = "";
  #counted = 0;

  constructor(private sink: Sink) {}

  count(id: string, total: number, at: number, isNew: () => boolean): void {
    if (total === 0) return;
    if (id !== this.#id) [this.#id, this.#counted] = [id, isNew() ? 0 : Infinity];
    if (total <= this.#counted) return;
    this.sink.tokens(total - this.#counted, at);
    this.#counted = total;
  }
}

const MAX_WAITING = 2000;

/** Calls that wait for their results. */
export class Waiting {
  readonly #calls = new Map<string, Recorded<ToolEvent>>();
  /** The folder and the facts that the transcript last stated. They hold for each call that starts from now on. */
  cwd?: string;
  facts: StatedFacts = {};

  constructor(private sink: Sink) {}

  get(id: string): ToolEvent | undefined {
    return this.#calls.get(id)?.event;
  }

  /** `at` is 0 where the transcript does not say. A call that is started again keeps its first time and line. */
  start(id: string, { call, at, cwd = this.cwd }: ToolEvent, line: number): void {
    const earlier = this.#calls.get(id);
    const event = { id, call, at: earlier?.event.at ?? (at || undefined), cwd };
    this.#calls.set(id, { event, facts: { ...this.facts, now: event.at }, line: earlier?.line ?? line });
    if (this.#calls.size > MAX_WAITING) this.#abandon(this.#calls.keys().next().value ?? "");
  }

  finish(id: string, at: number, result: ToolResult): void {
    const started = this.#calls.get(id);
    if (!started) return;
    this.#calls.delete(id);
    const { event: { call, at: began, cwd }, facts, line } = started;
    const corrected = correctedResult(call, result);
    const timed = began && at ? { ...corrected, ms: Math.max(0, at - began) } : corrected;
    this.sink.call({ event: { id, call, at: began, cwd, result: timed }, facts, line });
  }

  /** Drops a call that is not to be reported, such as a script whose inner calls were. */
  forget(id: string): void {
    this.#calls.delete(id);
  }

  end(): void {
    for (const id of this.#calls.keys()) this.#abandon(id);
  }

  #abandon(id: string): void {
    this.finish(id, 0, { outcome: "unfinished", output: "" });
  }
}
