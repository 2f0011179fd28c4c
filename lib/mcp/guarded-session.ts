// What the proxy does with each message. A line that it does not act on is passed on as it came.
import { mcpCall } from "../event/call.ts";
import type { Outcome, ToolEvent } from "../event/event.ts";
import type { Caller, Decision } from "../gate/caller.ts";
import { afterFault, passGate } from "../gate/gate.ts";
import { maskedEvent } from "../gate/masked-event.ts";
import { recordRun } from "../store/journal.ts";
import { storeForEvent } from "../store/store.ts";
import { parseKeepingNumbers } from "../sys/exact-json.ts";
import { isRecord, listOf, recordOf, textOf, tryParseJson } from "../sys/values.ts";
import type { Workspace } from "../workspace/locate.ts";

type Message = Record<string, unknown>;

interface Pending {
  id: unknown;
  event?: ToolEvent;
  /** What was said before the call, which goes to the client with its result. */
  advice?: string;
}

export interface Outlets {
  toClient(line: string): void;
  notify(notice: string): void;
}

const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
const CONNECTION_CLOSED = -32000;

const lineOf = (value: unknown) => `${JSON.stringify(value)}\n`;

export class GuardedSession {
  readonly #caller: Caller = { source: "proxy", session: `proxy-${crypto.randomUUID()}`, keeps: maskedEvent };
  readonly #pending = new Map<unknown, Pending>();
  /** Advice for a call whose server has asked for more input, by tool. The retry is the same call. */
  readonly #carried = new Map<string, string | undefined>();

  constructor(private workspace: Workspace, private server: string | undefined, private outlets: Outlets) {
    recordRun(storeForEvent(workspace, 0), "proxy");
  }

  get owesReplies(): boolean {
    return this.#pending.size > 0;
  }

  /** Undefined passes the line on. Otherwise this is what the server gets in its place, which may be nothing. */
  async fromClient(line: string): Promise<string | undefined> {
    const parsed = tryParseJson(line);
    const messages = listOf(parsed);
    const refused = new Set<number>();
    for (const [index, message] of messages.entries()) {
      if (!isRecord(message) || typeof message.method !== "string") continue;
      const params = recordOf(message.params);
      if (message.method === "notifications/cancelled") await this.#settle(params.requestId, "cancelled", "");
      if (!("id" in message)) continue;
      const inexact = typeof message.id === "number" && !Number.isSafeInteger(message.id);
      const pending: Pending = { id: inexact ? (listOf(parseKeepingNumbers(line))[index] as Message).id : message.id };
      this.#pending.set(message.id, pending);
      const refusal = message.method === "tools/call" ? await this.#guard(pending, params) : undefined;
      if (refusal === undefined) continue;
      const modern = isRecord(params._meta) && VERSION_KEY in params._meta;
      const result = {
        content: [{ type: "text", text: refusal }],
        isError: true,
        ...(modern && { resultType: "complete" }),
      };
      const reply = { jsonrpc: "2.0", id: pending.id, result };
      this.outlets.toClient(lineOf(Array.isArray(parsed) ? [reply] : reply));
      await this.#settle(message.id, "refused", refusal);
      refused.add(index);
    }
    if (refused.size === 0) return undefined;
    return refused.size === messages.length
      ? ""
      : lineOf(listOf(parseKeepingNumbers(line)).filter((_, index) => !refused.has(index)));
  }

  /** Undefined passes the line on. Otherwise this is what the client gets in its place. */
  async fromServer(line: string): Promise<string | undefined> {
    if (this.#pending.size === 0) return undefined;
    const advice: (string | undefined)[] = [];
    for (const message of listOf(tryParseJson(line))) {
      advice.push(isRecord(message) ? await this.#answered(message) : undefined);
    }
    if (!advice.some(Boolean)) return undefined;
    const exact = parseKeepingNumbers(line);
    listOf(exact).forEach((message, index) => {
      const text = advice[index];
      if (!text) return;
      const { result, error } = message as Message;
      if (isRecord(result)) result.content = [...listOf(result.content), { type: "text", text }];
      else if (isRecord(error)) error.message = `${error.message}\n\n${text}`;
    });
    return lineOf(exact);
  }

  /** Answers every request that is still waiting. */
  async failPending(message: string): Promise<void> {
    for (const [key, { id }] of this.#pending) {
      this.outlets.toClient(lineOf({ jsonrpc: "2.0", id, error: { code: CONNECTION_CLOSED, message } }));
      await this.#settle(key, "failed", message);
    }
  }

  async #guard(pending: Pending, params: Message): Promise<string | undefined> {
    const tool = textOf(params.name);
    if (!tool) return undefined;
    pending.event = { call: mcpCall(this.server, tool, params.arguments), at: Date.now() };
    const { refusal, advice } = await this.#pass(pending.event);
    const isRetry = "inputResponses" in params || "requestState" in params;
    pending.advice = advice ?? (isRetry ? this.#carried.get(pending.event.call.tool) : undefined);
    return refusal;
  }

  async #pass(event: ToolEvent): Promise<Decision> {
    const decision = await passGate(this.workspace, event, this.#caller)
      .catch((error) => afterFault(error, this.workspace, this.#caller.session));
    if (decision.notice) this.outlets.notify(decision.notice);
    return decision;
  }

  /** Notes a reply, and gives the advice that goes with it. */
  async #answered({ id, method, result, error }: Message): Promise<string | undefined> {
    // The server numbers its own requests, so their ids say nothing about the client's.
    if (method !== undefined) return undefined;
    const { event, advice } = this.#pending.get(id) ?? {};
    const body = recordOf(result);
    if (event && body.resultType === "input_required") {
      this.#carried.set(event.call.tool, advice);
      this.#pending.delete(id);
      return undefined;
    }
    const [first] = listOf(body.content);
    const output = textOf(isRecord(error) ? error.message : isRecord(first) ? first.text : "") ?? "";
    const afterwards = await this.#settle(id, error || body.isError === true ? "failed" : "ok", output);
    return [advice, afterwards].filter(Boolean).join("\n\n");
  }

  /** Ends a request. If it was a call, passes its result through the gate and returns any advice. */
  async #settle(id: unknown, outcome: Outcome, output: string): Promise<string | undefined> {
    const event = this.#pending.get(id)?.event;
    this.#pending.delete(id);
    if (!event) return undefined;
    const ms = Math.max(0, Date.now() - (event.at ?? Infinity));
    return (await this.#pass({ ...event, result: { outcome, output, ms } })).advice;
  }
}
