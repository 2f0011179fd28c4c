// Lessons at the gate: before a call, after it, and at the start of a session.
import type { ToolEvent } from "../event/event.ts";
import { judge } from "../guard/judge.ts";
import type { Rule } from "../guard/rule.ts";
import { hasAppeared, type Machine } from "../lessons/appeared.ts";
import { fittedTo } from "../lessons/fitted-fix.ts";
import { awaitingFix, learn, type LessonChange, lessonFor } from "../lessons/learner.ts";
import {
  byCost,
  generalRemedy,
  holdsFor,
  type Lesson,
  remedyOf,
  statementOf,
  textOfLesson,
  type Witness,
} from "../lessons/lesson.ts";
import { isAcceptedAs, ruleOf } from "../lessons/rule.ts";
import { type Project, SeenCall } from "../lessons/seen-call.ts";
import { changeLessons, forgetLessons, readLessons } from "../lessons/store.ts";
import type { Vocabulary } from "../result/read.ts";
import { plural } from "../sys/text.ts";
import type { Match } from "./outcomes.ts";
import { ifStoreAllows, type Store } from "../store/store.ts";

export class LiveLessons {
  /** What this event has changed, for the journal. */
  readonly changes: LessonChange[] = [];

  /** `machine` is absent in a replay, which consults nothing. */
  constructor(
    private store: Store,
    private root: string,
    private witness: Witness,
    private machine: Machine | undefined,
  ) {}

  /**
   * The lessons that say that this call will fail.
   *
   * @param fired The rules that fire on it. A lesson that has been accepted as one of these leaves the word to it.
   */
  matchesFor(event: ToolEvent, vocabulary: Vocabulary, fired: readonly Rule[]): Match[] {
    const project = this.#project(vocabulary);
    const rules = new Map(
      this.#inForce((lesson) => this.#isSure(lesson)).map((lesson) => [ruleOf(lesson, this.root), lesson]),
    );
    const repeated = judge([...rules.keys()], event, {}, project).fired.flatMap((rule) => rules.get(rule) ?? [])
      .filter((lesson) => !fired.some((rule) => isAcceptedAs(rule, lesson, this.root)));
    return this.#stillTrue(repeated).map((lesson) => {
      const seen = `It has failed ${lesson.failures === 1 ? "once" : plural(lesson.failures, "time")} in this project.`;
      const remedy = remedyOf(fittedTo(new SeenCall(event, project), lesson)) ?? generalRemedy(lesson.blame);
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
      awaitingFix({ ...lesson, pauses: lesson.pauses + 1, callId: undefined }, call, this.witness);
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
  learnFrom(event: ToolEvent, vocabulary: Vocabulary, breaksRule: () => boolean): Match[] {
    const { lessons, off } = readLessons(this.store);
    if (off) return [];
    const call = new SeenCall(event, this.#project(vocabulary));
    const experience = { call, witness: this.witness, breaksRule };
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
    return known.map((lesson) => fittedTo(call, lesson)).filter(({ fix }) => fix).map((lesson): Match => ({
      id: lesson.id,
      action: "warn",
      lesson: `cocktail has seen this failure here before. ${textOfLesson(lesson)}`,
      cooldownSeconds: 0,
    }));
  }

  /** A line for each of the costliest lessons, costliest first. */
  briefingLines(most: number, isOn: (id: string) => boolean): string[] {
    const costliest = byCost(this.#inForce(({ id }) => isOn(id)), this.witness.now).slice(0, most);
    return this.#stillTrue(costliest).map(textOfLesson);
  }

  /** False where the project's own files decide, and may have changed unseen. */
  #isSure({ blame, watching }: Lesson): boolean {
    const { kind, word, program, subcommand, definedIn } = blame;
    if (kind === "program") return !word.includes("/") || this.machine !== undefined;
    // A manifest shows whether the word has been added. Code may take it from any file.
    const isOfCode = definedIn?.every((name) => name === program || subcommand.includes(name));
    // An agent that saw the error, found no other way and tries again has most likely added the word by now.
    return !isOfCode || watching?.session !== this.witness.session;
  }

  #project({ programs, wordings }: Vocabulary): Project {
    return { root: this.root, programs, wordings };
  }

  #inForce(wanted: (lesson: Lesson) => boolean): Lesson[] {
    const { lessons, off } = readLessons(this.store);
    const { harness, now } = this.witness;
    return off ? [] : lessons.filter((lesson) => wanted(lesson) && holdsFor(lesson, harness, now));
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
