// Learns lessons from the transcripts that a project already has, so that its first session is briefed.
import { commandLine } from "../event/call.ts";
import type { FinishedEvent } from "../event/event.ts";
import { blameKey } from "../gate/lessons/blame.ts";
import { expiryOf, type Lesson, MAX_AGE_MS, newLessonId } from "../gate/lessons/lesson.ts";
import { ReadCall } from "../gate/lessons/read-call.ts";
import { blamesIn } from "../gate/lessons/read-error.ts";
import { withExperience, withinLimit } from "../gate/lessons/remember.ts";
import { changeLessons, changeLessonSettings, readLessons } from "../gate/lessons/store.ts";
import { activeRules } from "../rules/cache.ts";
import { ifStoreAllows, storeOf } from "../store/store.ts";
import type { Workspace } from "../workspace/locate.ts";
import { pastEvents } from "./mine/past-events.ts";
import type { OnProgress } from "./mine/replay.ts";
import { breaksAnyRule } from "./same-job.ts";

export interface PastLessons {
  transcripts: number;
  calls: number;
  /** The lessons that are new. */
  learned: Lesson[];
}

/** Reads what has not been read before. It does nothing while lessons are off. */
export async function learnPastLessons(workspace: Workspace, onProgress?: OnProgress): Promise<PastLessons> {
  const store = storeOf(workspace);
  const { off, readUntil = 0 } = readLessons(store);
  if (off) return { transcripts: 0, calls: 0, learned: [] };
  const now = Date.now();
  const since = Math.max(readUntil + 1, now - MAX_AGE_MS);
  const { events, reading } = await pastEvents(workspace, { since, keep: mayTeach, onProgress });
  const { rules, programs, programSources, errors } = await activeRules(workspace);

  let past: Lesson[] = [];
  for (const { event, facts, source } of events) {
    const read = new ReadCall(event, workspace.root, programs);
    const witness = { harness: facts.harness ?? source.harness, session: source.path, now: event.at || now };
    const blames = blamesIn(read, event.result.output, errors);
    const breaksRule = () => breaksAnyRule({ event, facts }, { rules, programs, programSources });
    past = withExperience(past, { read, result: event.result, blames, witness, breaksRule }).lessons;
  }

  const addNew = (learned: Lesson[] = []) => {
    changeLessons(store, (known) => {
      const keys = new Set(known.map(({ blame }) => blameKey(blame)));
      for (const lesson of past.filter((lesson) => now < expiryOf(lesson) && !keys.has(blameKey(lesson.blame)))) {
        learned.push({ ...lesson, id: newLessonId(lesson.blame, [...known, ...learned]), watching: undefined });
      }
      return withinLimit([...known, ...learned], now);
    });
    changeLessonSettings(store, { readUntil: now });
    return learned;
  };
  // Where state cannot be saved, nothing is learned.
  const learned = events.length > 0 && ifStoreAllows(() => store.transaction(addNew)) || [];
  return { transcripts: reading.transcripts, calls: events.length, learned };
}

/** Reading and editing files is most of a transcript, and no lesson is about it. */
function mayTeach({ call }: FinishedEvent): boolean {
  return commandLine(call) !== undefined || call.mcp !== undefined ||
    !("file_path" in call.input || "pattern" in call.input);
}
