// The SDK's client cannot be used to probe: it speaks one protocol generation, and hides how a server failed.
import { isRecord } from "../../sys/values.ts";
import type { Facts } from "../evidence.ts";

export type Message = Record<string, unknown>;
export type Reached = Extract<Facts, { probe: "stdio" | "http" | "sse" }>["reached"];

export const MAX_REPLY_BYTES = 32 * 1024 * 1024;

/** A way to exchange JSON-RPC messages with one server. */
export interface Channel extends AsyncDisposable {
  /** Gives the reply with the request's id, and nothing for a notification. */
  send(message: Message, headers?: Record<string, string>): Promise<Message | undefined>;
  /** Something seen on the way that the user should know. */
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

/** Matches the replies that arrive on a shared stream to their requests. */
export class Inbox {
  readonly #waiting = new Map<Message, PromiseWithResolvers<Message>>();
  #ended: unknown;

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
    for (const [request, reply] of this.#waiting) {
      if (isReplyTo(request, value)) reply.resolve(value);
      else if (isRecord(value) && value.method === request.method) {
        this.end(new Breakdown("not_mcp", "It only echoes what it is sent"));
      }
    }
  }

  end(why: unknown): void {
    this.#ended ??= why;
    for (const reply of this.#waiting.values()) reply.reject(this.#ended);
  }
}
