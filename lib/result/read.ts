// The one reading of a result. Rules, lessons, the journal, arms' health, `mine` and backtests all ask this.
import { commandLine, type ToolCall } from "../event/call.ts";
import { commandsOf } from "../event/commands.ts";
import type { FinishedEvent, Outcome, ToolResult } from "../event/event.ts";
import { asShellCall, runsInBackground } from "../event/shell-tools.ts";
import type { Command } from "../shell/command.ts";
import type { Programs } from "../shell/program.ts";
import type { Blame } from "./blame.ts";
import { type Ending, type Evidence, isCheck, showsItsEnd } from "./authors.ts";
import { type Endings, endingsOf } from "./endings.ts";
import { type BlamedCommand, findBlames } from "./find-blames.ts";
import { isAllQuoted } from "./quoted.ts";
import { isAnswer, wasEndedByTimeout, wasStopped } from "./statuses.ts";
import { type Meaning, meaning, NO_SIGNS, type Signs, signsIn, type Wording } from "./wording.ts";

/** What the rule files say of programs and of their output. */
export interface Vocabulary {
  programs?: Programs;
  wordings: readonly Wording[];
}

/** A longer answer from a tool that reports success is a document, which may quote any error. */
const MAX_ERROR_ANSWER = 1000;
/** Nothing gets done without a backend, so an outage is reported early. Later on, such words are data or a test's log. */
const OUTAGE_WITHIN = 1000;
const isPass = meaning("tests passed", "check passed");

/** The latest output that was searched. Several parts of cocktail read one result before the next comes. */
let latest: { output: string; wordings: readonly Wording[]; signs: Signs } | undefined;

/** @param commands The call's commands, if the caller has read them already. */
export function readResult(event: FinishedEvent, vocabulary: Vocabulary, commands?: readonly Command[]): Reading {
  return new Reading(event, vocabulary, commands);
}

/** Each answer is worked out when it is first asked for. Most results say nothing, and their calls are never parsed. */
class Reading {
  /** The call as a shell call, if it runs a command by any tool. */
  readonly call: ToolCall;
  readonly result: ToolResult;
  #commands: readonly Command[] | undefined;
  #blamed: BlamedCommand[] | undefined;
  #endings: Endings | undefined;
  #found: Signs | undefined;
  #isShown: boolean | undefined;

  constructor(private event: FinishedEvent, private vocabulary: Vocabulary, commands: readonly Command[] | undefined) {
    this.call = asShellCall(event.call) ?? event.call;
    this.result = event.result;
    this.#commands = commands;
  }

  /** False for a call that was refused or called off, or whose record ends before its result. */
  get ran(): boolean {
    return ["ok", "failed", "unknown"].includes(this.result.outcome);
  }

  /** How the whole call ended. It has failed if any of its commands has, whatever its exit status was. */
  get outcome(): Outcome {
    if (!this.ran) return this.result.outcome;
    if (this.#status === "failed" || this.#showsFailure()) return "failed";
    return runsInBackground(this.call) ? "unknown" : this.result.outcome;
  }

  /** Whether the harness, or `timeout`, ended the call for taking too long. */
  get timedOut(): boolean {
    return this.result.timedOut === true || wasEndedByTimeout(this.result.exitCode, () => this.commands);
  }

  /** Whether a signal ended the call, as when a server is stopped. */
  get wasStopped(): boolean {
    return wasStopped(this.result.exitCode);
  }

  /** Whether its exit status only answers "no", as that of a search without a match does. Such a call has not passed. */
  get answersNo(): boolean {
    const { exitCode, output } = this.result;
    return !!exitCode && isAnswer(exitCode, this.commands, output) && this.blames.length === 0 &&
      !this.says("error", "shell error", "outage", "signed out");
  }

  /** The words of the call that its output rejects. */
  get blames(): Blame[] {
    return this.#blamedCommands.map(({ blame }) => blame);
  }

  /** Empty for a call that is no shell command, or is too large to read. */
  get commands(): readonly Command[] {
    try {
      return this.#commands ??= commandsOf(this.call, this.vocabulary.programs);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return this.#commands = [];
    }
  }

  /**
   * How one command ended, or a call that is no shell command. Undefined if it has not ended: it runs in the
   * background, or never started.
   */
  endingOf(command?: Command): Ending | undefined {
    if (!this.ran || this.result.isStillRunning || runsInBackground(this.call)) return undefined;
    if (command) return this.#allEndings.ofCommand.get(command);
    return this.outcome === "ok" ? "passed" : this.outcome === "failed" ? "failed" : "unknown";
  }

  /**
   * Whether the command may be taken to have worked. That is so if it passed, and in two cases where nothing could show a
   * pass: the harness never reports an exit status, or a pipe shows the end of an output without a complaint.
   */
  hasWorked(command?: Command): boolean {
    const ending = this.endingOf(command);
    if (ending !== "unknown" || this.outcome === "failed") return ending === "passed";
    if (this.#status === "unknown" && (command?.passesWithCall ?? true)) return true;
    const { output } = this.result;
    const wouldBeSeen = command !== undefined && command.pipedTo.length > 0 &&
      !commandLine(this.call)?.includes("/dev/null") &&
      showsItsEnd(command, { commands: this.commands, lines: output.split("\n") });
    // A checker's words that are not known may well be a failure.
    return wouldBeSeen && (output.trim() === "" || !isCheck(command));
  }

  /** Whether the command, or the tool, failed because what is behind it cannot be reached. */
  isOutage(command?: Command): boolean {
    if (this.endingOf(command) === "passed" || !this.ran) return false;
    // A browser or an HTTP client that cannot reach the address that it was given is itself working.
    if (/https?:\/\//.test(JSON.stringify(this.call.input)) || /\bnet::ERR_/.test(this.result.output)) return false;
    if (!command) return this.outcome === "failed" && (this.mentionsOutage || this.says("signed out"));
    // Among other commands, or without an exit status, only a complaint that bears the program's name is its own.
    const isAlone = this.commands.every(({ program, wraps }) =>
      program === command.program || wraps || program === "cd"
    );
    const isNamed = new RegExp(`(?:^|\\s)${RegExp.escape(command.program)}: `).test(this.result.output);
    return this.mentionsOutage && (isNamed || isAlone && this.#status === "failed");
  }

  /** The first line in which the output reports a failure. */
  get complaint(): string | undefined {
    const { lines, found } = this.#signs;
    const sign = found.find((sign) => !meaning("tests passed", "check passed", "misleading", "signed out")(sign));
    return sign && lines()[sign.at]?.trim();
  }

  /** The line in which the output rejects this word. */
  complaintAbout(word: string): string | undefined {
    return this.#signs.lines()[this.#blamedCommands.find(({ blame }) => blame.word === word)?.at ?? -1];
  }

  get mentionsOutage(): boolean {
    return reportsOutage(this.result.output, this.vocabulary.wordings);
  }

  /** Whether any line has a wording with one of these meanings. */
  says(...meanings: Meaning[]): boolean {
    return this.#signs.found.some(meaning(...meanings));
  }

  /** What the harness says of the whole call. An MCP tool that runs a command reports only that it has done so. */
  get #status(): Ending {
    const { outcome, timedOut } = this.result;
    if (outcome === "failed" || timedOut) return "failed";
    return outcome === "ok" && !(this.call.mcp && this.#isShell) ? "passed" : "unknown";
  }

  get #isShell(): boolean {
    return commandLine(this.call) !== undefined;
  }

  /** True for the likes of `cat notes.md`, whose long output then need not be searched. No call is parsed for this. */
  get #onlyShows(): boolean {
    const commands = this.#commands;
    return this.#isShown ??= !!commands?.length && this.call === this.event.call &&
      isAllQuoted({ commands, status: this.#status });
  }

  get #signs(): Signs {
    return this.#found ??= this.#search();
  }

  #search(): Signs {
    const { result, vocabulary: { wordings } } = this;
    const isDocument = !this.#isShell && result.outcome === "ok" && result.output.length > MAX_ERROR_ANSWER;
    if (!this.ran || isDocument) return NO_SIGNS;
    const { output } = result;
    if (latest?.output !== output || latest.wordings !== wordings) {
      latest = { output, wordings, signs: signsIn(output, wordings) };
    }
    return latest.signs;
  }

  get #evidence(): Evidence {
    const [line = "", lines, { found }] = [commandLine(this.call), this.#signs.lines(), this.#signs];
    // A line that the call itself holds was echoed.
    const own = found.filter(({ at }) => !line.includes(lines[at]?.trim() ?? ""));
    return { line, commands: this.commands, status: this.#status, lines, signs: own };
  }

  get #blamedCommands(): BlamedCommand[] {
    if (this.#blamed) return this.#blamed;
    const hasNone = this.#onlyShows || !this.#signs.found.some(({ wording }) => wording.blames) ||
      this.says("misleading");
    return this.#blamed = hasNone ? [] : findBlames(this.event.call, this.#evidence);
  }

  get #allEndings(): Endings {
    return this.#endings ??= endingsOf(this.#evidence, this.#blamedCommands.flatMap(({ command }) => command ?? []));
  }

  #showsFailure(): boolean {
    if (this.blames.length > 0) return true;
    if (this.#isShell) return !this.#onlyShows && !this.#signs.found.every(isPass) && this.#allEndings.hasFailure;
    return this.call.mcp !== undefined && isErrorAnswer(this.result.output, this.vocabulary.wordings);
  }
}

export type { Reading };

/** Many servers catch a failure and hand it back as an ordinary answer. Only the answer's opening words can show that. */
export function isErrorAnswer(answer: string, wordings: readonly Wording[]): boolean {
  const opening = answer.slice(0, MAX_ERROR_ANSWER).replace(/\s{2,}|[^\S ]/g, " ").trim();
  return signsIn(opening, wordings).found.some(meaning("error answer"));
}

/** Whether a message, such as a probe's, says that a backend cannot be reached. */
export function reportsOutage(message: string, wordings: readonly Wording[]): boolean {
  return signsIn(message.slice(0, OUTAGE_WITHIN), wordings).found.some(meaning("outage"));
}
