// Records every read of the disk that loading rules makes, with its answer. Cached rules stay valid for as long as the
// same reads give the same answers.
import { namesIn } from "../sys/read.ts";
import { currentText, kindOf, shortListing } from "../workspace/unchanged.ts";

/** What `text` answers for a file that is not there. No text that parses looks like this. */
const ABSENT = "\u0001";

const QUESTIONS = {
  text: (path: string) => currentText(path) ?? ABSENT,
  names: (path: string) => [...shortListing(path) ?? namesIn(path)].sort().join("/"),
  kind: kindOf,
};

export type Question = [what: keyof typeof QUESTIONS, path: string];

export class Inputs {
  readonly questions: Question[] = [];
  readonly answers: string[] = [];
  /**
   * False once a read has thrown. The rules must then not be cached, since the fault may clear while no recorded answer
   * changes.
   */
  complete = true;

  text(path: string): string | undefined {
    const text = this.#ask("text", path);
    return text === ABSENT ? undefined : text;
  }

  /** In order. */
  names(folder: string): string[] {
    return this.#ask("names", folder).split("/").filter(Boolean);
  }

  kind(path: string): ReturnType<typeof kindOf> {
    return this.#ask("kind", path) as ReturnType<typeof kindOf>;
  }

  #ask(...question: Question): string {
    try {
      const answer = QUESTIONS[question[0]](question[1]);
      this.questions.push(question);
      this.answers.push(answer);
      return answer;
    } catch (error) {
      this.complete = false;
      throw error;
    }
  }
}

/** Asks every question again. A new process trusts no time stamp, and compares each file's text. */
export function answersStand(questions: readonly Question[], answers: string[]): boolean {
  const stands = ([what, path]: Question, index: number) => {
    const answer = QUESTIONS[what](path);
    if (answer !== answers[index]) return false;
    // A server gets this very string the next time, and need not compare its characters again.
    answers[index] = answer;
    return true;
  };
  try {
    return questions.length === answers.length && questions.every(stands);
  } catch {
    return false;
  }
}
