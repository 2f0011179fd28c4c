// Lessons at the gate: before a call, after it, and at the start of a session.
// On the hook's path: no `node:` imports here.
import { commandLine, type ToolCall } from "../../event/call.ts";
import type { FinishedEvent, ToolEvent } from "../../event/event.ts";
import type { ActiveRules } from "../../rules/load.ts";
import { ifStoreAllows, type Store } from "../../store/store.ts";
import { plural } from "../../sys/text.ts";
import type { Match } from "../outcomes.ts";
import { hasAppeared, type Machine } from "./appeared.ts";
import type { Blame } from "./blame.ts";
import { fittedTo } from "./fitted-fix.ts";
import { consequencesOf, lessonFor, watchingForFix } from "./learning.ts";
import { ReadCall } from "./read-call.ts";
import { blamesIn } from "./read-error.ts";
import { lessonsAtStake, mayBlame, mayConcern } from "./glance.ts";
import {
  byCost,
  generalRemedy,
  holdsFor,
  type Lesson,
  remedyOf,
  statementOf,
  textOfLesson,
  type Witness,
} from "./lesson.ts";
import type { LessonChange } from "./remember.ts";
import { changeLessons, forgetLessons, readLessons } from "./store.ts";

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

  /** The lessons that say that this call will fail. */
  trapsOf(event: ToolEvent, { programs }: ActiveRules): Match[] {
    const line = commandLine(event.call) ?? "";
    const concerned = this.#inForce((lesson) => mayConcern(event.call, line, lesson.blame) && this.#isSure(lesson));
    if (concerned.length === 0) return [];
    const read = new ReadCall(event, this.root, programs);
    const repeated = concerned.filter(({ blame }) => read.willFail(blame));
    return this.#stillTrue(repeated).map((lesson) => {
      const seen = `It has failed ${lesson.failures === 1 ? "once" : plural(lesson.failures, "time")} in this project.`;
      const remedy = remedyOf(fittedTo(read, lesson)) ?? generalRemedy(lesson.blame);
      const text = [statementOf(lesson.blame), seen, remedy].join(" ");
      return { id: lesson.id, action: "pause", lesson: text, cooldownSeconds: 0 };
    });
  }

  /** A pause has cost a turn too, and what the agent does about it may be the fix. */
  notePauses(ids: readonly string[], event: ToolEvent, { programs }: ActiveRules): void {
    const paused = this.#inForce(({ id }) => ids.includes(id)).map(({ id }) => id);
    if (paused.length === 0) return;
    const read = new ReadCall(event, this.root, programs);
    const counted = (lesson: Lesson) =>
      watchingForFix({ ...lesson, pauses: lesson.pauses + 1, callId: undefined }, read, this.witness);
    changeLessons(
      this.store,
      (lessons) => lessons.map((lesson) => paused.includes(lesson.id) ? counted(lesson) : lesson),
    );
  }

  /**
   * Learns from a result. Gives what the output blames, and advice for the failures that were fixed before.
   *
   * @param breaksRule Whether any rule fires on the call. It is asked only of a call that looks like a fix.
   */
  async learnFrom(
    event: FinishedEvent,
    { programs, errors }: ActiveRules,
    breaksRule: () => boolean,
  ): Promise<{ blames: Blame[]; advice: Match[] }> {
    const { call, result, id: callId } = event;
    if (!mayBlame(result.output, errors) && !this.#hasStakeIn(call)) return { blames: [], advice: [] };
    const { lessons, off } = readLessons(this.store);
    const read = new ReadCall(event, this.root, programs);
    const blames = blamesIn(read, result.output, errors);
    if (off) return { blames, advice: [] };
    const experience = { read, result, blames, callId, witness: this.witness };
    const { disproved, fixed } = consequencesOf(lessons, experience);
    if (blames.length + disproved.length + fixed.length > 0) {
      const { withExperience } = await import("./remember.ts");
      const isAgainstRule = fixed.length > 0 && breaksRule();
      // Where state cannot be saved, nothing is learned.
      ifStoreAllows(() =>
        changeLessons(this.store, (stored) => {
          const { lessons, changes } = withExperience(stored, { ...experience, breaksRule: () => isAgainstRule });
          this.changes.push(...changes);
          return lessons;
        })
      );
    }
    const known = blames.flatMap((blame) => lessonFor(lessons, blame, this.witness) ?? []);
    const advice = known.map((lesson) => fittedTo(read, lesson)).filter(({ fix }) => fix).map((lesson): Match => ({
      id: lesson.id,
      action: "warn",
      lesson: `cocktail has seen this failure here before. ${textOfLesson(lesson)}`,
      cooldownSeconds: 0,
    }));
    return { blames, advice };
  }

  /** A line for each of the dearest lessons, dearest first. */
  briefingLines(most: number, isOn: (id: string) => boolean): string[] {
    const dearest = byCost(this.#inForce(({ id }) => isOn(id)), this.witness.now).slice(0, most);
    return this.#stillTrue(dearest).map(textOfLesson);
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

  #hasStakeIn(call: ToolCall): boolean {
    return lessonsAtStake(readLessons(this.store).lessons, call, this.witness).length > 0;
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
