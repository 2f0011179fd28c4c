import { EventSourceParserStream } from "eventsource-parser/stream";
import { bodyText, request } from "../../sys/net.ts";
import { isRecord, listOf, tryParseJson } from "../../sys/values.ts";
import { httpComplaint, readComplaint } from "../answers.ts";
import type { ProbeContext } from "../evidence.ts";
import { Breakdown, type Channel, Inbox, isReplyTo, MAX_REPLY_BYTES } from "./channel.ts";

const POST = { "content-type": "application/json", accept: "application/json, text/event-stream" };
const SOUND_REFUSALS = [200, 204, 405, 406];

function eventsOf(response: Response) {
  if (!response.body || !response.headers.get("content-type")?.includes("text/event-stream")) return undefined;
  let room = MAX_REPLY_BYTES;
  const bounded = new TransformStream<string, string>({
    transform(text, controller) {
      if ((room -= text.length) < 0) throw new Breakdown("broken", "It floods its event stream");
      controller.enqueue(text);
    },
  });
  return response.body.pipeThrough(new TextDecoderStream()).pipeThrough(bounded).pipeThrough(
    new EventSourceParserStream(),
  );
}

async function refuseIfLogin(response: Response): Promise<void> {
  if (response.status !== 401 && response.status !== 403) return;
  throw new Breakdown("login", `Needs a login: ${await readComplaint(response)}`);
}

/** Streamable HTTP, in both protocol generations. */
export function httpChannel(url: string, given: Record<string, string>, { signal }: ProbeContext): Channel {
  const session: Record<string, string> = {};
  return {
    async send(message, extra) {
      const headers = { ...given, ...POST, ...session, ...extra };
      const response = await request(url, { method: "POST", headers, body: JSON.stringify(message), signal });
      await refuseIfLogin(response);
      const id = response.headers.get("mcp-session-id");
      if (id && message.method === "initialize") session["mcp-session-id"] = id;
      if (!("id" in message)) return await response.body?.cancel().then(() => undefined);
      const events = eventsOf(response);
      for await (const { data } of events ?? []) {
        const reply = tryParseJson(data);
        if (isReplyTo(message, reply)) return reply;
      }
      const body = events ? "" : await bodyText(response, MAX_REPLY_BYTES);
      const reply = listOf(tryParseJson(body)).find((item) => isReplyTo(message, item));
      if (isRecord(reply) && (response.ok || reply.error)) return reply;
      throw new Breakdown("not_mcp", `No MCP reply, only ${httpComplaint(response.status, body)}`);
    },
    async [Symbol.asyncDispose]() {
      if (!session["mcp-session-id"] || signal.aborted) return;
      const ending = { method: "DELETE", headers: { ...given, ...session }, signal: AbortSignal.timeout(500) };
      await request(url, ending).then(({ body }) => body?.cancel(), () => {});
    },
  };
}

/** The deprecated transport: a stream of events, which names a second address to post to. */
export async function sseChannel(
  url: string,
  given: Record<string, string>,
  { signal }: ProbeContext,
): Promise<Channel> {
  const response = await request(url, { headers: { ...given, accept: "text/event-stream" }, signal });
  await refuseIfLogin(response);
  const events = eventsOf(response)?.getReader();
  const first = (await events?.read())?.value;
  const endpoint = first?.event === "endpoint" ? URL.parse(first.data, url) : null;
  // The arm's headers must not go to another host.
  if (!events || endpoint?.origin !== new URL(url).origin) {
    await (events ?? response.body)?.cancel();
    const reached = SOUND_REFUSALS.includes(response.status) ? "not_mcp" : "stranger";
    throw new Breakdown(reached, "It opens no event stream");
  }
  const inbox = new Inbox();
  (async () => {
    for (let next = await events.read(); !next.done; next = await events.read()) {
      inbox.deliver(tryParseJson(next.value.data));
    }
    throw new Breakdown("broken", "It closed its event stream");
  })().catch((why) => inbox.end(why));
  return {
    async send(message) {
      const reply = inbox.expect(message);
      const posted = await request(endpoint, {
        method: "POST",
        headers: { ...given, ...POST },
        body: JSON.stringify(message),
        signal,
      });
      await refuseIfLogin(posted);
      if (!posted.ok) throw new Breakdown("not_mcp", `It refused a message with ${await readComplaint(posted)}`);
      await posted.body?.cancel();
      return await reply;
    },
    [Symbol.asyncDispose]: () => events.cancel().catch(() => {}),
  };
}
