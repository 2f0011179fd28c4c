// Calls the tool that an arm's target_check names, and judges the answer.
import { messageOf } from "../../sys/errors.ts";
import { isErrorAnswer, reportsOutage } from "../../result/read.ts";
import { builtInWordings } from "../../rules/wordings.ts";
import { nearestFew } from "../../sys/nearest.ts";
import { within } from "../../sys/promises.ts";
import { clip } from "../../sys/text.ts";
import { isRecord, listOf, textOf, tryParseJson } from "../../sys/values.ts";
import type { TargetCheck } from "../../arms/schema.ts";
import { matches, namesThisProject } from "../answers.ts";
import type { Evidence, ProbeContext, Work } from "../evidence.ts";
import { unexpected } from "../shell-probe.ts";
import type { Message } from "./channel.ts";
import type { McpSession } from "./session.ts";

type WorkDone = { work: Work } & Pick<Evidence, "words" | "next" | "checkAtFault">;

/** Makes the arm's one real call. */
export async function checkTarget(
  session: McpSession,
  check: TargetCheck,
  tools: Message[],
  context: ProbeContext,
): Promise<WorkDone> {
  const seconds = Math.min(check.timeout_seconds ?? Infinity, context.seconds);
  const late: WorkDone = { work: "timed_out", words: `${check.name} gave no answer in ${seconds} s` };
  const outcome = call(session, check, tools, context.root)
    .catch((error): WorkDone =>
      context.signal.aborted ? late : { work: "failed", words: `${check.name} failed: ${messageOf(error)}` }
    );
  const result = await within(outcome, seconds * 1000) ?? late;
  const next = result.work === "failed" && !reportsOutage(result.words, builtInWordings()) &&
    faultOfCheck(check.name, result.words, tools);
  return next ? { ...result, next, checkAtFault: true } : result;
}

/** What the user should fix, if the call failed because the manifest names a wrong tool or wrong arguments. */
function faultOfCheck(name: string, words: string, tools: Message[]): string | undefined {
  const names = tools.map((tool) => String(tool.name));
  if (!names.includes(name)) {
    const nearest = nearestFew(name, names).map((name) => clip(name, 64)).join(", ");
    return `It lists no tool "${name}". ${nearest ? `Its nearest are: ${nearest}.` : "It has none at all."}`;
  }
  const isRefused = /-32602|\binvalid (?:arguments|params)\b|\bvalidation error\b/i.test(words);
  return isRefused ? "Fix the arguments of its target_check." : undefined;
}

/** Whether a successful call's answer is the one that the manifest asks for. */
export function judgeAnswer(check: TargetCheck, text: string, result: Message = {}): WorkDone {
  const { name, expect_match, reject_match } = check;
  const isRejected = reject_match && matches(reject_match, text, JSON.stringify(result));
  // An answer that reads like an error is a failure, unless expect_match matches it: the check may be reading a log.
  const isError = isErrorAnswer(text, builtInWordings()) && !(expect_match && matches(expect_match, text));
  if (isRejected || isError) return { work: "failed", words: `${name} answered: ${text}` };
  // Match only the answer, not the whole result. A pattern such as "content" would match the keys of every result.
  const answers = [text, ...result.structuredContent ? [JSON.stringify(result.structuredContent)] : []];
  if (expect_match && !matches(expect_match, ...answers)) return unexpected(expect_match, text);
  return { work: "passed", words: `${name} answered: ${text}` };
}

async function call(session: McpSession, check: TargetCheck, tools: Message[], root: string): Promise<WorkDone> {
  if (check.identity_resource) {
    const folders = projectRootsIn(await session.request("resources/read", { uri: check.identity_resource }));
    if (folders.length === 0) return { work: "failed", words: `${check.identity_resource} names no project` };
    if (!folders.some((folder) => namesThisProject(folder, root))) {
      return { work: "elsewhere", words: `Serves ${folders.join(", ")}` };
    }
  }
  const tool = tools.find(({ name }) => name === check.name);
  const headers = mirroredHeaders(tool?.inputSchema, check.arguments);
  const result = await session.request("tools/call", { name: check.name, arguments: check.arguments }, headers);
  const text = listOf(result.content).flatMap((block) => isRecord(block) && textOf(block.text) || []).join("\n") ||
    JSON.stringify(result.structuredContent ?? result.content ?? result);
  const complete = (result.resultType ?? "complete") === "complete" &&
    ("content" in result || "structuredContent" in result);
  // Some servers refuse an unknown tool without isError. Others have working tools that they do not list.
  const unknown = !tool && /\b(?:unknown|not found|no such)\b/i.test(text);
  return result.isError || !complete || unknown
    ? { work: "failed", words: `${check.name} failed: ${text}` }
    : judgeAnswer(check, text, result);
}

/** A modern server may want some arguments repeated as headers, those inside objects too. */
function mirroredHeaders(schema: unknown, value: unknown): Record<string, string> {
  if (!isRecord(schema) || value === undefined || value === null) return {};
  if (schema["x-mcp-header"]) return { [`mcp-param-${schema["x-mcp-header"]}`]: String(value) };
  if (!isRecord(schema.properties) || !isRecord(value)) return {};
  return Object.assign(
    {},
    ...Object.entries(schema.properties).map(([name, part]) => mirroredHeaders(part, value[name])),
  );
}

function projectRootsIn(value: unknown): string[] {
  if (typeof value === "string") return /^\s*[[{]/.test(value) ? projectRootsIn(tryParseJson(value)) : [];
  if (typeof value !== "object" || !value) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    /^project_?root$/i.test(key) && typeof item === "string" ? [item] : projectRootsIn(item)
  );
}
