// cocktail's entry in a settings file. Most harnesses nest it: hooks.EVENT[] = {matcher, hooks: [handler]}.
import { z } from "zod";
import { editJsonc, readJsonc, withoutEmpty } from "../sys/jsonc.ts";
import { listOf } from "../sys/values.ts";
import type { Installation } from "./harness.ts";
import { OUR_SERVER_NAMES } from "./servers.ts";
import { checkedSettings } from "./settings.ts";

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
function isOurs({ type, server, command, args }: Handler): boolean {
  if (type === "mcp_tool") return OUR_SERVER_NAMES.includes(String(server));
  return /cocktail(?:\.\w+|\/(?:dist\/)?cli\S*)?["']? check(?![\w-])/.test([command, ...listOf(args)].join(" "));
}

function groupsIn(text: string, file: string, event: string): z.output<typeof groupSchema>[] {
  const schema = z.looseObject({ hooks: z.looseObject({ [event]: z.array(groupSchema).optional() }).optional() });
  return checkedSettings(text, file, schema).hooks?.[event] ?? [];
}

function ourEntries(text: string, file: string, event: string): Entry[] {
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
    if (path.length === 0) text = withoutEmpty(text, ["hooks"]);
  }
  if (!wanted || kept) return text;
  const group = groupsIn(text, file, event).findIndex(({ matcher }) => matcher === wanted.matcher);
  return group < 0
    ? editJsonc(text, ["hooks", event, -1], { matcher: wanted.matcher, hooks: [wanted.handler] })
    : editJsonc(text, ["hooks", event, group, "hooks", -1], wanted.handler);
}

/** The same for a harness whose handlers stand directly in the event's list. */
export function withFlatEntry(text: string, file: string, event: string, wanted?: Handler): string {
  const handlers = groupsIn(text, file, event);
  const [first, ...others] = handlers.flatMap((handler, index) => isOurs(handler) ? [index] : []);
  for (const index of others.reverse()) text = editJsonc(text, ["hooks", event, index], undefined);
  if (first === undefined) return wanted ? editJsonc(text, ["hooks", event, -1], wanted) : text;
  if (wanted && Object.entries(wanted).every(([key, value]) => handlers[first]?.[key] === value)) return text;
  return editJsonc(text, ["hooks", event, ...(wanted || handlers.length > others.length + 1 ? [first] : [])], wanted);
}

/** Looks for cocktail's entry, nested or flat, in each of the files that a harness reads. */
export function findEntry(files: readonly string[], event: string): Installation {
  const entries = files.flatMap((file) => {
    const text = readJsonc(file)?.text ?? "";
    const flat = groupsIn(text, file, event).filter(isOurs).map((handler) => ({ ...handler, handler }));
    return [...ourEntries(text, file, event), ...flat].map((entry) => ({ ...entry, file }));
  });
  const entry = entries.find(({ matcher }) => ["", "*", ".*"].includes(matcher ?? ""));
  if (entry) return { state: "installed", file: entry.file, resident: entry.handler.type === "mcp_tool" };
  const [narrow] = entries;
  if (!narrow) return { state: "absent" };
  return { state: "inactive", file: narrow.file, why: `it runs only for tools that match "${narrow.matcher}"` };
}
