// Proposals from errors that name a word of the call. The rule is that word in its place, and nothing else of the call.
import { shellCall } from "../../event/call.ts";
import { type Blame, blamedWords, blameKey, isAboutShell } from "../../gate/lessons/blame.ts";
import { conditionOf } from "../../gate/lessons/condition.ts";
import { fixIn, intentOf } from "../../gate/lessons/fix.ts";
import { keptWords, mayKeep } from "../../gate/lessons/kept.ts";
import {
  ELIDED,
  generalRemedy,
  type Intent,
  type Lesson,
  newLessonId,
  statementOf,
} from "../../gate/lessons/lesson.ts";
import { isRespelling, wordsToStart } from "../../gate/lessons/names.ts";
import type { ReadCall } from "../../gate/lessons/read-call.ts";
import type { Recorded } from "../../harness/transcript.ts";
import type { Example } from "../../rules/schema.ts";
import { scrub, Secrets } from "../../sys/secrets/mod.ts";
import { plural, shellQuote } from "../../sys/text.ts";
import { fits } from "../derive/search.ts";
import type { ErrorReader } from "../error-reader.ts";
import { cleanExcerpt, SHOWN_EDGE } from "../mine/errors.ts";
import type { Source } from "../mine/sources.ts";
import type { Step } from "../mine/step.ts";
import { FIX_WINDOW } from "../mine/thread.ts";
import { breaksAnyRule, type KnownRules } from "../same-job.ts";
import { isOnlyAName, type Proposal, proposalOf } from "./proposal.ts";

interface BlameCount {
  blame: Blame;
  times: number;
  sessions: Set<string>;
  output: string;
  /** The words of the call that then worked. */
  fix?: string[];
}

interface Watch {
  tally: BlameCount;
  intent: Intent;
  /** The failed command's own words. */
  had: string[];
  callsLeft: number;
}

const MAX_TALLIES = 3000;
const VERB = /^[a-z][\w:-]*$/;

/** Counts the words that errors blamed, with what worked in their place. */
export class Blames {
  readonly #tallies = new Map<string, BlameCount>();
  #source: Source | undefined;
  #watches: Watch[] = [];

  constructor(private errors: ErrorReader, private known: KnownRules) {}

  /** Each agent's calls must come together, in order. */
  add({ past }: Step, source: Source): void {
    const { event } = past;
    if (source !== this.#source) [this.#source, this.#watches] = [source, []];
    const { read, blames } = this.errors.of(event);
    if (blames.length === 0 && event.result.outcome === "ok") this.#lookForFixes(read, past);
    this.#watches = this.#watches.filter(({ callsLeft }) => callsLeft > 0);
    for (const watch of this.#watches) watch.callsLeft--;
    // The harness refuses a wrong argument to one of its own tools at once, so a pause would save nothing.
    for (const blame of blames.filter(({ kind }) => kind !== "argument" || event.call.mcp)) {
      const tally = this.#tallyOf(blame, read, event.result.output);
      if (!tally) continue;
      tally.times++;
      tally.sessions.add(source.session);
      const had = read.repeating(blame).flatMap(({ args }) => args.map(({ value }) => value));
      this.#watches.push({ tally, intent: intentOf(blame, read), had, callsLeft: FIX_WINDOW });
    }
  }

  proposals(): Proposal[] {
    return [...this.#tallies.values()].map(({ blame, times, sessions: { size: sessions }, output, fix }) => {
      const seen = `It failed ${plural(times, "time")} in ${plural(sessions, "session")}.`;
      const proposal = { ...fromBlame(blame, seen, fix), times, sessions, output };
      if (!proposal.rule?.when || !isOnlyAName(proposal.rule.when)) return proposal;
      return { ...proposal, rule: null, reason: "It is missing on this machine, and may not be on others." };
    });
  }

  #tallyOf(blame: Blame, read: ReadCall, output: string): BlameCount | undefined {
    const key = blameKey(blame);
    if (!this.#tallies.has(key) && this.#tallies.size < MAX_TALLIES && mayKeep(blame, read)) {
      const masked = new Secrets().addShownIn(read.call.input).maskKnown(output);
      // A slice of a string keeps the whole of it alive.
      const kept = structuredClone({ blame, output: cleanExcerpt(masked, SHOWN_EDGE) });
      this.#tallies.set(key, { ...kept, times: 0, sessions: new Set() });
    }
    return this.#tallies.get(key);
  }

  #lookForFixes(read: ReadCall, past: Recorded): void {
    for (const watch of this.#watches) {
      const { blame } = watch.tally;
      const fix = fixIn(read, blame, watch.intent);
      if (!fix || breaksAnyRule(past, this.known)) continue;
      watch.tally.fix ??= lastingPartOf(keptWords(fix, blame), blame, watch.had);
      watch.callsLeft = 0;
    }
  }
}

export function fromLesson({ id, blame, failures, fix }: Lesson): Proposal {
  const words = fix === undefined ? undefined : lastingPartOf(fix.split(" "), blame, []);
  const proposal = fromBlame(blame, `It failed ${plural(failures, "time")}.`, words);
  const rule = proposal.rule && { ...proposal.rule, id };
  if (rule?.when && blame.kind === "program" && blame.via.length === 0) {
    // A colleague may well have the program.
    const missing = { command: blame.program, facts: { installed: [] } };
    Object.assign(rule, {
      when: { ...rule.when, not: { installed: blame.program } },
      examples: { fire: [missing], silent: [] },
    });
  }
  return { ...proposal, id, source: "lesson", times: failures, rule };
}

/** A fix without what belonged to that one occasion, such as a file, a number or a branch. */
function lastingPartOf(fix: readonly string[], blame: Blame, had: readonly string[]): string[] | undefined {
  const { kind, word, via, program, subcommand } = blame;
  if (kind === "argument" || kind === "field" || kind === "operand") return undefined;
  if (!isAboutShell(blame)) return [...fix];
  if (kind === "program") {
    const start = fix.slice(0, wordsToStart(program, fix));
    return start.length > 0 && !start.some((part) => part.includes(ELIDED)) ? start : undefined;
  }
  const end = fix.findIndex((part) => !VERB.test(part));
  const verbs = fix.slice(0, end < 0 ? undefined : end);
  const scope = [...via, program, ...subcommand];
  if (kind === "flag") {
    // Of several new flags, there is no telling which one mattered.
    const added = fix.filter((part) => /^--?[A-Za-z][\w-]*$/.test(part) && !had.includes(part));
    return added.length === 1 && verbs.join() === scope.join() ? [...scope, ...added] : undefined;
  }
  // The blamed word was reached in another way, or gave its place to another.
  if (verbs.includes(word)) return verbs.slice(0, verbs.indexOf(word) + 1);
  const isInPlace = verbs.length > scope.length && scope.every((part, index) => part === verbs[index]);
  return isInPlace ? verbs.slice(0, scope.length + 1) : undefined;
}

function fromBlame(blame: Blame, seen: string, fix: readonly string[] | undefined): Proposal {
  const [id, when, message, call] = [newLessonId(blame, []), conditionOf(blame), statementOf(blame), exampleFor(blame)];
  const offered = fix && scrub(fix.join(" "));
  // What made the call work may have been something else, such as its folder.
  const worked = offered && !(when && fits(when, true, [shellCall(offered)], [])) ? offered : undefined;
  const instead = worked ? correctionFor(blame, worked) : generalRemedy(blame);
  const silent = worked && isAboutShell(blame) ? [worked] : [];
  return proposalOf({
    id,
    source: "cluster",
    summary: message,
    seen,
    call,
    fix: silent[0] ?? null,
    rule: when
      ? { id, message, instead, action: "pause", when, examples: { fire: [call], silent }, evidence: seen }
      : null,
    reason: when ? null : "No rule can tell this use of the word from a right one.",
  });
}

/** What worked has been cut down to the corrected words. By itself it is a command that never ran, and may do far more. */
function correctionFor(blame: Blame, worked: string): string {
  if (!isAboutShell(blame)) return `\`${worked}\` worked.`;
  if (blame.kind !== "flag") return `\`${worked} ${ELIDED}\` worked, with the same arguments.`;
  const flag = worked.replace(/.* /, "");
  return isRespelling(flag, blame.word)
    ? `Spell it \`${flag}\`, and keep the other arguments.`
    : `Once, \`${flag}\` worked in its place. Check that it means the same here, and keep the other arguments.`;
}

/** The shortest call that has the blamed word in its place. */
function exampleFor(blame: Blame): Example {
  const { kind, word, program, carrier } = blame;
  if (!isAboutShell(blame)) {
    return { tool_name: program, tool_input: kind === "tool" ? {} : carrier ? { [carrier]: word } : { [word]: "…" } };
  }
  const { folder = "." } = blame.package ?? {};
  return `${folder === "." ? "" : `cd ${shellQuote(scrub(folder))} && `}${blamedWords(blame).join(" ")}`;
}
