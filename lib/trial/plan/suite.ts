// A suite as the user gives it, in a file or as a single task: its tasks, arms and repeats.
import * as z from "zod";
import { readJsonc } from "../../sys/jsonc.ts";
import { problemOf } from "../../workspace/fields.ts";
import { refusal } from "../refusal.ts";
import { filledText } from "../schema.ts";
import { MAX_STAGES, MAX_TIMEOUT_SECONDS } from "./plan.ts";

/** The id of a task or an arm. It becomes part of stage ids, and so of file names. */
const name = z.string().regex(
  /^[^\\/\p{Cc}]{1,64}$/u,
  "Use 1 to 64 characters, without slashes",
).pipe(filledText);

/** A suite gives these for all its tasks, and a task may have its own. A null leaves one out. */
const settings = {
  // A blank command exits 0, so it would pass every run.
  verify: filledText.nullish(),
  reset: filledText.nullish(),
  timeout_seconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).optional(),
};

const taskSchema = z.strictObject({ id: name, task: filledText, ...settings });
const entrySchema = z.strictObject({ arm: z.string(), id: name.optional(), guard: z.boolean().optional() });

const suiteSchema = z.strictObject({
  $schema: z.string().optional(),
  id: z.string().optional(),
  description: z.string().default(""),
  arms: z.array(z.preprocess((entry) => typeof entry === "string" ? { arm: entry } : entry, entrySchema))
    .min(1, "Name at least one arm, or leave this out for all of them").optional(),
  capability: z.string().optional(),
  repeat: z.int().min(1).max(MAX_STAGES).default(1),
  tasks: z.array(taskSchema).min(1, "A suite needs at least one task"),
  ...settings,
});

const KEYS = [suiteSchema, taskSchema, entrySchema].flatMap(({ shape }) => Object.keys(shape));
const EXAMPLE =
  '{"id": "sql", "arms": ["psql"], "repeat": 5, "tasks": [{"id": "count", "task": "...", "verify": "..."}]}';

export type Suite = z.output<typeof suiteSchema> & {
  /** The arms run in the manifest's order, whatever the order in which they are named. */
  usesManifestOrder?: boolean;
  /** Makes an error about the field at `path`, with its place if the suite came from a file. */
  fault(path: (string | number)[], message: string, hint?: string): Error;
};

/** The suite that `cocktail plan ID TASK` stands for. Its one task is named after the trial. */
export function suiteOfOne(id: string, task: string): Suite {
  return {
    description: "",
    repeat: 1,
    tasks: [{ id, task }],
    usesManifestOrder: true,
    fault: (_, message, hint) => refusal("invalid_arguments", message, { hint }),
  };
}

export function readSuite(file: string): Suite {
  const document = readJsonc(file);
  const hint = `A suite looks like ${EXAMPLE}`;
  if (!document) throw refusal("invalid_suite", "There is no such file", { at: file, hint });
  const parsed = suiteSchema.safeParse(document.value);
  if (!parsed.success) {
    const { at, message } = problemOf(parsed.error, document, [], KEYS);
    throw refusal("invalid_suite", message, { at, hint });
  }
  return {
    ...parsed.data,
    fault: (path, message, hint) => refusal("invalid_suite", message, { at: document.locate(path), hint }),
  };
}
