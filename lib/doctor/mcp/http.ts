import { EventSourceParserStream } from "eventsource-parser/stream";
import { setTimeout as pause } from "node:timers/promises";
import { bodyText, request } from "../../sys/net.ts";
import { within } from "../../sys/promises.ts";
import { isRecord, listOf, tryParseJson } from "../../sys/values.ts";
import { httpComplaint, readComplaint } from "../answers.ts";
import type { ProbeContext } from "../evidence.ts";
import { Breakdown, type Channel, Inbox, isReplyTo, MAX_REPLY_BYTES, type Message } from "./channel.ts";

type Fields = Record<string, string>;

const POST = { "content-type": "application/json", accept: "application/json, text/event-stream" };
const LISTEN = { accept: "text/event-stream" };
/** The statuses with which an MCP server that has no event stream may answer a GET. */
const MCP_STATUSES_FOR_GET = [200, 204, 405, 406];
/** The wait before a stream is resumed, unless the server names one. */
const RETRY_MS = 200;
/** A server may hold back a stream's headers until it has something to say. */
const LISTEN_MS = 500;

function eventsOf(response: Response, onRetry?: (ms: number) => void) {
  if (!response.body || !response.headers.get("content-type")?.includes("text/event-stream")) return undefined;
  let room = MAX_REPLY_BYTES;
  const bounded = new TransformStream<string, string>({
    transform(text, controller) {
      if ((room -= text.length) < 0) throw new Breakdown("broken", "It floods its event stream");
      controller.enqueue(text);
    },
  });
  return response.body.pipeThrough(new TextDecoderStream()).pipeThrough(bounded)
    .pipeThrough(new EventSourceParserStream({ onRetry }));
}

async function refuseIfLogin(response: Response, sent: Fields): Promise<void> {
  if (response.status !== 401 && response.status !== 403) return;
  const complaint = await readComplaint(response);
  // A harness starts an OAuth login only for a server that it was given no token for.
  const offersOAuth = /\bresource_metadata\s*=/i.test(response.headers.get("www-authenticate") ?? "");
  throw offersOAuth && !new Headers(sent).has("authorization")
    ? new Breakdown("oauth", "It needs an OAuth login, which only the harness holds")
    : new Breakdown("login", `Needs a login: ${complaint}`);
}

/** Streamable HTTP, in both protocol generations. */
export function httpChannel(url: string, given: Fields, context: ProbeContext): Channel {
  const closed = new AbortController();
  const signal = AbortSignal.any([context.signal, closed.signal]);
  const session: Fields = {};
  const post = (message: Message, extra?: Fields) =>
    request(url, {
      method: "POST",
      headers: { ...given, ...POST, ...session, ...extra },
      body: JSON.stringify(message),
      signal,
    });
  const listen = (extra?: Fields) => request(url, { headers: { ...given, ...LISTEN, ...session, ...extra }, signal });
  const inbox = new Inbox(context, (reply) => void post(reply).then(({ body }) => body?.cancel()).catch(() => {}));

  /** A server may close a stream whose events have ids before it has replied. The client then asks for the rest. */
  const readReply = async (message: Message, response: Response): Promise<Message> => {
    let [lastId, retryMs] = ["", RETRY_MS];
    for (let events; (events = eventsOf(response, (ms) => retryMs = ms));) {
      try {
        for await (const { id, data } of events) {
          lastId = id ?? lastId;
          const value = tryParseJson(data);
          if (isReplyTo(message, value)) return value;
          inbox.deliver(value);
        }
      } catch (error) {
        if (!lastId || error instanceof Breakdown || signal.aborted) throw error;
      }
      if (!lastId) throw new Breakdown("not_mcp", "Its event stream ended without a reply");
      await pause(retryMs, undefined, { signal }).catch(() => signal.throwIfAborted());
      response = await listen({ "last-event-id": lastId });
    }
    const body = await bodyText(response, MAX_REPLY_BYTES);
    const reply = listOf(tryParseJson(body)).find((item) => isReplyTo(message, item));
    if (isRecord(reply) && (response.ok || reply.error)) return reply;
    throw new Breakdown("not_mcp", `No MCP reply, only ${httpComplaint(response.status, body)}`);
  };

  /** Within a session, a server may put its questions on a stream of their own. It need not offer one. */
  const hearQuestions = async () => {
    const opening = listen();
    opening.then(async (response) => {
      const events = eventsOf(response);
      if (!events) return await response.body?.cancel();
      for await (const { data } of events) inbox.deliver(tryParseJson(data));
    }).catch(() => {});
    await within(opening.catch(() => {}), LISTEN_MS);
  };

  return {
    async send(message, extra) {
      if (message.method === "notifications/initialized") {
        Object.assign(session, extra);
        if (session["mcp-session-id"]) await hearQuestions();
      }
      const response = await post(message, extra);
      await refuseIfLogin(response, given);
      const id = response.headers.get("mcp-session-id");
      if (id && message.method === "initialize") session["mcp-session-id"] = id;
      return "id" in message ? await readReply(message, response) : await response.body?.cancel().then(() => undefined);
    },
    async [Symbol.asyncDispose]() {
      closed.abort();
      if (!session["mcp-session-id"] || context.signal.aborted) return;
      const ending = { method: "DELETE", headers: { ...given, ...session }, signal: AbortSignal.timeout(500) };
      await request(url, ending).then(({ body }) => body?.cancel(), () => {});
    },
  };
}

/** The deprecated transport: a stream of events, which names a second address to post to. */
export async function sseChannel(url: string, given: Fields, context: ProbeContext): Promise<Channel> {
  const { signal } = context;
  const response = await request(url, { headers: { ...given, ...LISTEN }, signal });
  await refuseIfLogin(response, given);
  const events = eventsOf(response)?.getReader();
  const first = (await events?.read())?.value;
  const endpoint = first?.event === "endpoint" ? URL.parse(first.data, url) : null;
  // The arm's headers must not go to another host.
  if (!events || endpoint?.origin !== new URL(url).origin) {
    await (events ?? response.body)?.cancel();
    const reached = MCP_STATUSES_FOR_GET.includes(response.status) ? "not_mcp" : "stranger";
    throw new Breakdown(reached, "It opens no event stream");
  }
  const post = async (message: Message) => {
    const headers = { ...given, ...POST };
    const posted = await request(endpoint, { method: "POST", headers, body: JSON.stringify(message), signal });
    await refuseIfLogin(posted, given);
    if (!posted.ok) throw new Breakdown("not_mcp", `It refused a message with ${await readComplaint(posted)}`);
    await posted.body?.cancel();
  };
  const inbox = new Inbox(context, (reply) => void post(reply).catch(() => {}));
  (async () => {
    for (let next = await events.read(); !next.done; next = await events.read()) {
      inbox.deliver(tryParseJson(next.value.data));
    }
    throw new Breakdown("broken", "It closed its event stream");
  })().catch((why) => inbox.end(why));
  return {
    async send(message) {
      const reply = inbox.expect(message);
      await post(message);
      return await reply;
    },
    [Symbol.asyncDispose]: () => events.cancel().catch(() => {}),
  };
}
