// The nesting of hooks that several harnesses share: hooks.EVENT[] = {matcher, hooks: [handler]}.
import { z } from "zod";
import { CocktailError } from "../sys/errors.ts";
import { editJsonc, parseJsonc, readJsonc } from "../sys/jsonc.ts";
import { problemOf } from "../workspace/fields.ts";
import type { FileChange } from "./harness.ts";

const handlerSchema = z.looseObject({});
const groupSchema = z.looseObject({ matcher: z.string().nullish(), hooks: z.array(handlerSchema).default([]) });

export type Handler = z.output<typeof handlerSchema>;

export interface Entry {
  matcher: string;
  handler: Handler;
  /** Its group, and its place in that group. */
  position: [number, number];
}

/** Also mcp-cocktail's, and one that starts cocktail by a path or through Deno. */
function isOurs({ command }: Handler): boolean {
  return typeof command === "string" && /cocktail(?:\.\w+|\/cli\S*)?["']? check\b/.test(command);
}

function groupsIn(text: string, file: string, event: string): z.output<typeof groupSchema>[] {
  const document = parseJsonc(text, file);
  const schema = z.looseObject({ hooks: z.looseObject({ [event]: z.array(groupSchema).optional() }).optional() });
  const settings = schema.safeParse(document.value ?? {});
  if (settings.success) return settings.data.hooks?.[event] ?? [];
  const { at, message } = problemOf(settings.error, document, []);
  throw new CocktailError("invalid_settings", message, {
    at,
    hint: "Fix that field; the file was left as it is",
    exit: 2,
  });
}

export function ourEntries(text: string, file: string, event: string): Entry[] {
  return groupsIn(text, file, event).flatMap(({ matcher, hooks }, group) =>
    hooks.flatMap((handler, index): Entry[] =>
      isOurs(handler) ? [{ matcher: matcher ?? "", handler, position: [group, index] }] : []
    )
  );
}

/** Leaves exactly `wanted` as cocktail's entry for the event, or none. Everything else in the text stays. */
export function withEntry(text: string, file: string, event: string, wanted?: Omit<Entry, "position">): string {
  const ours = ourEntries(text, file, event);
  const kept = wanted && ours.find(({ matcher }) => matcher === wanted.matcher);
  if (wanted && kept && JSON.stringify(kept.handler) !== JSON.stringify(wanted.handler)) {
    text = editJsonc(text, ["hooks", event, kept.position[0], "hooks", kept.position[1]], wanted.handler);
  }
  for (const { position: [group, index] } of ours.filter((entry) => entry !== kept).reverse()) {
    const groups = groupsIn(text, file, event);
    const alone = groups[group]?.hooks.length === 1;
    const path = !alone ? [group, "hooks", index] : groups.length > 1 || wanted ? [group] : [];
    text = editJsonc(text, ["hooks", event, ...path], undefined);
  }
  if (!wanted || kept) return text;
  const group = groupsIn(text, file, event).findIndex(({ matcher }) => matcher === wanted.matcher);
  return group < 0
    ? editJsonc(text, ["hooks", event, -1], { matcher: wanted.matcher, hooks: [wanted.handler] })
    : editJsonc(text, ["hooks", event, group, "hooks", -1], wanted.handler);
}

/** Applies `edit` to a settings file's text. One that is absent or empty starts as an empty object. */
export function changeSettings(file: string, edit: (text: string) => string): FileChange[] {
  const document = readJsonc(file);
  const start = document?.value === undefined ? `${document?.text ?? ""}\n{}\n`.trimStart() : document.text;
  const after = edit(start);
  return after === start && document?.value === undefined ? [] : [{ file, before: document?.text, after }];
}
