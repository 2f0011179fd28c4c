// How a harness talks to its hook, and the reading of a payload by that description. On the hook's path.
import { inShell, type ToolCall } from "../event/call.ts";
import type { ToolEvent, ToolResult } from "../event/event.ts";
import type { Caller, Decision } from "../gate/caller.ts";
import type { StatedFacts } from "../guard/facts.ts";
import { fingerprint } from "../sys/text.ts";
import { isRecord, listOf, textOf } from "../sys/values.ts";
import { shellOf, type Shells } from "./shell.ts";
import { callIn, hasReadableArguments, type Tools } from "./tools.ts";

export type Payload = Record<string, unknown>;

/** What every payload says, under one name or another. Nothing in it has been checked. */
export interface PayloadFields {
  event?: unknown;
  session?: unknown;
  agent?: unknown;
  cwd?: unknown;
  tool?: unknown;
  input?: unknown;
  id?: unknown;
  /** For a harness that gives a call no id: what is alike for each hook that hears of one event, such as its time. */
  stamp?: unknown;
}

export interface Dialect {
  /** Whether the payload bears this harness's marks. Absent where cocktail's own module always names the harness. */
  claims?(payload: Payload): boolean;
  /** The harnesses whose hook files or plugins it runs too, with payloads of its own. */
  loads?: readonly string[];
  /** The fields that it does not spell as Claude Code does. */
  fields?(payload: Payload): PayloadFields;
  /** For a harness with no event after a compaction: whether this payload is the first chance to brief again. */
  hasLostBriefing?(payload: Payload): boolean;
  tools: Tools;
  /** For a harness whose payload says more of a call than its name and arguments. */
  call?(tool: string, input: unknown, payload: Payload): ToolCall;
  result(payload: Payload, event: ToolEvent): ToolResult;
  /** Undefined says nothing. */
  reply(decision: Decision, eventName: string): object | undefined;
  /** Whether a notice in this reply reaches the user. If not, it waits for a reply that does. By default it does. */
  showsNotice?(decision: Decision, eventName: string): boolean;
  /** It drops advice that is given before a call, so the advice waits for the result. */
  advisesAfter?: boolean;
  /** A session that it resumes still holds its briefing. */
  resumesBriefed?: boolean;
  shells?: Shells;
}

export interface ParsedPayload {
  /** Set when no call is reported, but the start of a session, or of a subagent, or the end of a compaction. */
  occasion?: string;
  /** The harness's own name for the event, which a reply must repeat. */
  eventName: string;
  caller: Omit<Partial<Caller>, "source">;
  /** The folder that the agent is in. */
  cwd?: string;
  /** None for an event that is about no call, or where the payload's calls cannot be read. */
  events: ToolEvent[];
  /** It should report a call, but one is missing from it, or has arguments that cannot be read. */
  isUnreadable: boolean;
  /** A harness has really reported a call. A replay has not, nor has a payload typed by hand, which names no event. */
  showsLiveHook: boolean;
}

const BEFORE = /^(?:PreToolUse|BeforeTool)$/i;
const AFTER = /^(?:PostToolUse|PostToolUseFailure|AfterTool)$/i;

/** Undefined for an event that is none of the guard's business. */
export function readPayload(dialect: Dialect, payload: Payload): ParsedPayload | undefined {
  const own = Object.entries(dialect.fields?.(payload) ?? {}).filter(([, value]) => (value ?? "") !== "");
  const fields: PayloadFields = { ...commonFields(payload), ...Object.fromEntries(own) };
  const eventName = textOf(fields.event) ?? "PreToolUse";
  const occasion = occasionOf(dialect, eventName, payload);
  const isAboutCall = BEFORE.test(eventName) || AFTER.test(eventName);
  if (!occasion && !isAboutCall && !dialect.showsNotice?.({}, eventName)) return undefined;
  const stated = isRecord(payload.facts) ? statedFacts(payload.facts) : undefined;
  const caller = {
    session: textOf(fields.session),
    agent: textOf(fields.agent),
    advisesAfter: dialect.advisesAfter,
    shell: shellOf(dialect.shells, stated),
    stated,
  };
  const cwd = textOf(fields.cwd);
  const calls = isAboutCall ? callsOf(payload, fields) : [];
  let readable = 0;
  const events = calls.flatMap(({ tool, input, id }) => {
    if (typeof tool !== "string" || tool === "") return [];
    const call = inShell(dialect.call?.(tool, input, payload) ?? callIn(dialect.tools, tool, input), caller.shell);
    if (hasReadableArguments(call, input)) readable++;
    const event = { call, id: textOf(id) ?? idByStamp(fields.stamp, call), cwd };
    return [AFTER.test(eventName) ? { ...event, result: resultOf(dialect, payload, event) } : event];
  });
  const isUnreadable = isAboutCall && readable < Math.max(calls.length, 1);
  const showsLiveHook = fields.event !== undefined && events.length > 0 && !stated;
  return { occasion, eventName, caller, cwd, events, isUnreadable, showsLiveHook };
}

function occasionOf(dialect: Dialect, eventName: string, payload: Payload): string | undefined {
  if (/^SubagentStart$/i.test(eventName)) return "subagent";
  if (!/^SessionStart$/i.test(eventName)) return dialect.hasLostBriefing?.(payload) ? "compact" : undefined;
  if (payload.source === "resume" && dialect.resumesBriefed) return undefined;
  return payload.source === "compact" || payload.source === "resume" ? "compact" : "startup";
}

function commonFields(payload: Payload): PayloadFields {
  return {
    event: payload.hook_event_name ?? payload.hookEventName,
    session: textOf(payload.session_id) ?? payload.sessionId,
    agent: payload.agent_id,
    cwd: payload.cwd,
    // `name` and `input` are mcp-cocktail's other spellings.
    tool: textOf(payload.tool_name) ?? payload.name,
    input: payload.tool_input ?? payload.input,
    id: payload.tool_use_id,
    stamp: millisecondsOf(payload.timestamp) ?? payload.timestamp,
  };
}

/** VS Code may report all of a reply's calls in one payload. */
function callsOf({ toolCalls }: Payload, fields: PayloadFields): PayloadFields[] {
  if (textOf(fields.tool)) return [fields];
  return listOf(toolCalls).filter(isRecord).map(({ name, args, id }) => ({ tool: name, input: args, id }));
}

function idByStamp(stamp: unknown, call: ToolCall): string | undefined {
  return stamp === undefined ? undefined : `${stamp}-${fingerprint(JSON.stringify(call.input))}`;
}

function resultOf(dialect: Dialect, payload: Payload, event: ToolEvent): ToolResult {
  const result = dialect.result(payload, event);
  const { duration_ms: ms } = payload;
  // All that has succeeded of a command in the background is its start.
  const outcome = result.outcome === "ok" && event.call.input.run_in_background === true ? "unknown" : result.outcome;
  return { ...result, outcome, ...(typeof ms === "number" && { ms }) };
}

function statedFacts({ harness, os, shell, branch, now }: Payload): StatedFacts {
  return {
    harness: textOf(harness),
    os: textOf(os),
    shell: textOf(shell),
    branch: textOf(branch),
    now: millisecondsOf(now),
  };
}

function millisecondsOf(time: unknown): number | undefined {
  const ms = typeof time === "string" ? Date.parse(time) : time;
  return typeof ms === "number" && Number.isFinite(ms) ? ms : undefined;
}
