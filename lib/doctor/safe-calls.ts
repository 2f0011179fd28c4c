// Decides whether a call to a server only reads, so that doctor can repeat it as a check. When in doubt, it is taken to
// write.
import { mcpCall } from "../event/call.ts";
import { fieldsOf } from "../event/fields.ts";
import { bareSql, looksLikeSql } from "../shell/code.ts";
import { isRecord, listOf, recordOf } from "../sys/values.ts";
import type { ListedTool } from "./evidence.ts";

const words = (list: string) => new Set(list.split(" "));
const READING_VERBS = words(
  "get list read search find show describe view count query select status health ping lookup whoami",
);
const WRITING_VERBS = words(
  "add alter and append apply approve archive call cancel claim clear click close commit consume copy create delete " +
    "deploy dequeue disable drop edit enable eval evaluate exec execute flush grant import init insert install invoke " +
    "kill lock manage mark merge migrate modify move mutate mutation navigate next open or patch pay pop post publish " +
    "purge push put refund remove rename replace reset restart restore revoke rotate run save send set start stop submit " +
    "sync toggle trigger truncate update upload upsert wipe write",
);
/** SQL's own words that take a bracket, and functions that are known to change nothing. Any other might. */
const HARMLESS_CALLS = words(
  "select from join on where and or not in as by exists values over using count sum min max avg now version coalesce " +
    "lower upper length round cast current_database current_schema database",
);

/** `getUser`, `get_user` and `get-user` have the same words. */
function wordsInName(name: string): string[] {
  return name.replace(/(?<=[a-z\d])(?=[A-Z])/g, " ").toLowerCase().split(/[^a-z\d]+/);
}

export function isMarkedReadOnly({ annotations }: ListedTool): boolean {
  return isRecord(annotations) && annotations.readOnlyHint === true && annotations.destructiveHint !== true;
}

export function needsNoArguments({ inputSchema: schema }: ListedTool): boolean {
  return !isRecord(schema) || ["required", "anyOf", "oneOf", "allOf"].every((key) => listOf(schema[key]).length === 0);
}

/**
 * Whether a call only reads. The tool's annotations decide, or without any, its name and the arguments. SQL that is
 * more than a plain SELECT never passes.
 */
export function isSafeToRepeat(tool: ListedTool, input: Record<string, unknown>): boolean {
  const name = String(tool.name);
  const texts = fieldsOf(mcpCall(undefined, name, input)).flatMap(({ value }) =>
    typeof value === "string" ? [value] : []
  );
  if (texts.some((text) => looksLikeSql(text) && !isPlainSelect(text))) return false;
  if (isMarkedReadOnly(tool)) return true;
  const { readOnlyHint, destructiveHint } = recordOf(tool.annotations);
  if (readOnlyHint === false || destructiveHint === true) return false;
  const own = wordsInName(name);
  // A tool called `query` runs whatever it is given, in a language that may not be SQL.
  if (own.includes("query") && !texts.some(isPlainSelect)) return false;
  const said = [...own, ...texts.filter((text) => !looksLikeSql(text)).flatMap(wordsInName)];
  return own.some((word) => READING_VERBS.has(word)) && !said.some((word) => WRITING_VERBS.has(word));
}

function isPlainSelect(text: string): boolean {
  const sql = bareSql(text).toLowerCase().replace(/\s*;$/, "");
  const called = [...sql.matchAll(/([\w."]+)\s*\(/g)].map(([, name = ""]) => name);
  return /^select\b/.test(sql) && !/;|\b(?:into|for (?:update|share|key|no)|nextval)\b/.test(sql) &&
    called.every((name) => HARMLESS_CALLS.has(name));
}
