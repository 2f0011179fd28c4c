// What the stdio and HTTP transports of doctor's MCP client share. The SDK's client is not used, because it speaks only
// one generation of the protocol, and does not say how a server failed.
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { isRecord } from "../../sys/values.ts";
import type { ProbeContext, ProbeFacts } from "../evidence.ts";

export type Message = Record<string, unknown>;
export type Reached = Extract<ProbeFacts, { probe: "stdio" | "http" | "sse" }>["reached"];

export const MAX_REPLY_BYTES = 32 * 1024 * 1024;
export const NO_SUCH_METHOD = -32601;

/** A way to exchange JSON-RPC messages with one server. */
export interface Channel extends AsyncDisposable {
  /** Gives the reply with the request's id, and nothing for a notification. */
  send(message: Message, headers?: Record<string, string>): Promise<Message | undefined>;
  /** Anything else that the user should know, such as stray text on the server's stdout. */
  remark?(): Promise<string | undefined>;
}

/** The exchange cannot go on. */
export class Breakdown extends Error {
  constructor(readonly reached: Reached, message: string) {
    super(message);
  }
}

export function isReplyTo(request: Message, value: unknown): value is Message {
  return isRecord(value) && value.jsonrpc === "2.0" && value.id === request.id &&
    ("result" in value || "error" in value);
}

/** What a client answers to a server's question, if it is one that needs no user. */
export function answerTo(question: Message, { root }: ProbeContext): Message | undefined {
  if (question.method === "ping") return {};
  if (question.method === "roots/list") return { roots: [{ uri: pathToFileURL(root).href, name: basename(root) }] };
}

/** Matches the replies that arrive on a stream to their requests, and answers the server's own requests. */
export class Inbox {
  readonly #waiting = new Map<Message, PromiseWithResolvers<Message>>();
  #ended: unknown;

  constructor(private context: ProbeContext, private post: (reply: Message) => void) {}

  expect(request: Message): Promise<Message> | undefined {
    if (!("id" in request)) return undefined;
    const reply = Promise.withResolvers<Message>();
    if (this.#ended) reply.reject(this.#ended);
    this.#waiting.set(request, reply);
    // The sender may fail first, and never wait for this.
    reply.promise.catch(() => {});
    return reply.promise;
  }

  deliver(value: unknown): void {
    if (!isRecord(value)) return;
    for (const [request, reply] of this.#waiting) {
      if (value.method === request.method) return this.end(new Breakdown("not_mcp", "It only echoes what it is sent"));
      if (isReplyTo(request, value)) reply.resolve(value);
    }
    if (!("id" in value && "method" in value)) return;
    // A question that is left open would stall the server, so the others are refused.
    const result = answerTo(value, this.context);
    const error = { code: NO_SUCH_METHOD, message: "Method not found" };
    this.post({ jsonrpc: "2.0", id: value.id, ...result ? { result } : { error } });
  }

  end(why: unknown): void {
    this.#ended ??= why;
    for (const reply of this.#waiting.values()) reply.reject(this.#ended);
  }
}
