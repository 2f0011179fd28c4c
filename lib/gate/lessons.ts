// Lessons at the gate: before a call, after it, and at the start of a session.
import type { ToolEvent } from "../event/event.ts";
import type { Facts } from "../guard/facts.ts";
import type { Rule } from "../guard/rule.ts";
import { hasAppeared, type Machine } from "../lessons/appeared.ts";
import { isWorthBriefing, machineLines, oneForEachFact, withShortFix } from "../lessons/briefed.ts";
import { fittedTo } from "../lessons/fitted-fix.ts";
import { awaitingFix, concernOf, learn, type LessonChange, lessonFor } from "../lessons/learner.ts";
import {
  byCost,
  generalRemedy,
  holdsFor,
  type Lesson,
  remedyOf,
  statementOf,
  textOfLesson,
  textOfNearest,
  type Witness,
} from "../lessons/lesson.ts";
import { adviceOf, nearestPresent } from "../lessons/remedies.ts";
import { concernIn, isAcceptedAs, lessonsAbout } from "../lessons/rule.ts";
import { type Project, SeenCall } from "../lessons/seen-call.ts";
import { changeLessons, forgetLessons, readLessons } from "../lessons/store.ts";
import { isOfOwnCode } from "../result/package.ts";
import { DAY_MS } from "../store/schema.ts";
import type { Vocabulary } from "../result/read.ts";
import { plural } from "../sys/text.ts";
import type { Match } from "./outcomes.ts";
import { ifStoreAllows, type Store } from "../store/store.ts";

type RulesInForce = Vocabulary & { rules: readonly Rule[] };

/** A preset's advice that is longer than this covers many cases, and is kept for the pause. */
const MAX_BRIEFED_ADVICE = 240;

export class LiveLessons {
  /** What this event has changed, for the journal. */
  readonly changes: LessonChange[] = [];

  /** `machine` is absent in a replay, which consults nothing. */
  constructor(
    private store: Store,
    private root: string,
    private witness: Witness,
    private machine: Machine | undefined,
    private facts: Facts,
  ) {}

  /**
   * The lessons that say that this call will fail.
   *
   * @param fired The rules that fire on it. A lesson that has been accepted as one of these leaves the word to it.
   */
  matchesFor(event: ToolEvent, vocabulary: RulesInForce, fired: readonly Rule[]): Match[] {
    const project = this.#project(vocabulary);
    const { lessons, off } = readLessons(this.store, () => concernIn(event, project));
    const about = off ? [] : lessonsAbout(lessons, event, project);
    const repeated = about.filter((lesson) => this.#isSure(lesson) && this.#holds(lesson))
      .filter((lesson) => !fired.some((rule) => isAcceptedAs(rule, lesson, this.root)));
    // A preset's rule that is about the same mistake, and has fired, has said all but what worked here.
    const isSaid = ({ presetRule }: Lesson) => fired.some(({ id, action }) => id === presetRule && action === "pause");
    return this.#stillTrue(repeated).filter((lesson) => lesson.fix || !isSaid(lesson)).map((lesson) => {
      const seen = `It has failed ${lesson.failures === 1 ? "once" : plural(lesson.failures, "time")} in this project.`;
      const remedy = remedyOf(fittedTo(new SeenCall(event, project), lesson)) ??
        this.#otherRemedy(lesson, vocabulary.rules) ?? generalRemedy(lesson.blame);
      const text = [statementOf(lesson.blame), seen, remedy].join(" ");
      return { id: lesson.id, action: "pause", lesson: text, cooldownSeconds: 0 };
    });
  }

  /** A pause has cost a turn too, and what the agent does about it may be the fix. */
  notePauses(ids: readonly string[], event: ToolEvent, vocabulary: Vocabulary): void {
    const paused = this.#inForce(({ id }) => ids.includes(id)).map(({ id }) => id);
    if (paused.length === 0) return;
    const call = new SeenCall(event, this.#project(vocabulary));
    const counted = (lesson: Lesson) =>
      awaitingFix(
        { ...lesson, pauses: lesson.pauses + 1, pausedAt: this.witness.now, callId: undefined },
        call,
        this.witness,
      );
    changeLessons(
      this.store,
      (lessons) => lessons.map((lesson) => paused.includes(lesson.id) ? counted(lesson) : lesson),
    );
  }

  /**
   * Learns from a result. Gives advice for the failures that were fixed before.
   *
   * @param breaksRule Whether any rule fires on the call. It is asked only of a call that looks like a fix.
   */
  learnFrom(event: ToolEvent, vocabulary: RulesInForce, breaksRule: () => boolean): Match[] {
    const call = new SeenCall(event, this.#project(vocabulary));
    const experience = {
      call,
      witness: this.witness,
      breaksRule,
      guard: { rules: vocabulary.rules, facts: this.facts },
    };
    const { lessons, off } = readLessons(this.store, () => concernOf(experience));
    if (off) return [];
    // Most calls change nothing, and take no lock. The others are learned from again, on the lessons as they are then.
    if (learn(lessons, experience).lessons !== lessons) {
      // Where state cannot be saved, nothing is learned.
      ifStoreAllows(() =>
        changeLessons(this.store, (stored) => {
          const { lessons, changes } = learn(stored, experience);
          this.changes.push(...changes);
          return lessons;
        })
      );
    }
    const known = call.blames.flatMap((blame) => lessonFor(lessons, blame, this.witness) ?? []);
    return known.flatMap((lesson): Match[] => {
      // A preset's rule speaks for itself, and the error has just listed its own values.
      const remedy = remedyOf(fittedTo(call, lesson)) ?? this.#otherRemedy({ ...lesson, nearest: undefined }, []);
      const text = `cocktail has seen this failure here before. ${textOfLesson(lesson, remedy)}`;
      return remedy ? [{ id: lesson.id, action: "warn", lesson: text, cooldownSeconds: 0 }] : [];
    });
  }

  /** A line for each lesson that is worth one, costliest first, and then what the machine shows by itself. */
  briefingLines(most: number, rules: readonly Rule[], isOn: (id: string) => boolean): string[] {
    if (readLessons(this.store).off) return [];
    const { now } = this.witness;
    const remedyFor = (lesson: Lesson) =>
      remedyOf(withShortFix(lesson)) ?? this.#otherRemedy(lesson, rules, MAX_BRIEFED_ADVICE);
    const worthy = this.#inForce((lesson) =>
      isOn(lesson.id) && isWorthBriefing(lesson, () => !!remedyFor(lesson), now)
    );
    const told = this.#stillTrue(oneForEachFact(byCost(worthy, now)).slice(0, most));
    const ofMachine = machineLines(rules.some(({ origin }) => origin?.pack === "shell") ? this.facts : {});
    for (const { blame } of told) if (blame.kind === "program" && blame.via.length === 0) ofMachine.delete(blame.word);
    return [...told.map((lesson) => textOfLesson(lesson, remedyFor(lesson))), ...ofMachine.values()];
  }

  /** What this machine has in place of the word, or else a preset's advice, or else what the error listed. */
  #otherRemedy({ blame, presetRule, nearest }: Lesson, rules: readonly Rule[], longest = Infinity): string | undefined {
    const rule = rules.find(({ id }) => id === presetRule);
    const advice = rule && adviceOf(rule);
    return textOfNearest(this.machine && nearestPresent(blame, this.machine)) ??
      (advice && advice.length <= longest ? `Instead: ${advice}` : textOfNearest(nearest));
  }

  /** False where what was wrong may have changed unseen. */
  #isSure({ blame, watching, failures, failedAt, fix }: Lesson): boolean {
    const { kind, word, via } = blame;
    const { session, now } = this.witness;
    // No file shows that a module has been installed, and after a day it most likely has been, or another way was found.
    if (kind === "program" && via.at(-1) === "-m") return failures > 1 || fix !== undefined || now - failedAt < DAY_MS;
    if (kind === "program") return !word.includes("/") || this.machine !== undefined;
    // A manifest shows whether the word has been added, while code may take it from any file. An agent that saw the
    // error, found no other way and tries again has most likely added it by now.
    const mayBeAdded = isOfOwnCode(blame) || (kind === "skill" && !this.machine);
    return !mayBeAdded || watching?.session !== session;
  }

  #project({ programs, wordings }: Vocabulary): Project {
    return { root: this.root, programs, wordings };
  }

  #inForce(wanted: (lesson: Lesson) => boolean): Lesson[] {
    const { lessons, off } = readLessons(this.store);
    return off ? [] : lessons.filter((lesson) => wanted(lesson) && this.#holds(lesson));
  }

  #holds(lesson: Lesson): boolean {
    return holdsFor(lesson, this.witness.harness, this.witness.now);
  }

  /** Drops, for good, the lessons whose program or script has appeared. */
  #stillTrue(lessons: Lesson[]): Lesson[] {
    const { machine } = this;
    const gone = machine ? lessons.filter((lesson) => hasAppeared(lesson, machine)).map(({ id }) => id) : [];
    if (gone.length === 0) return lessons;
    this.changes.push(...gone.map((id): LessonChange => ({ lesson: id, change: "disproved" })));
    // If that fails, they are found out again the next time.
    ifStoreAllows(() => forgetLessons(this.store, gone));
    return lessons.filter(({ id }) => !gone.includes(id));
  }
}
