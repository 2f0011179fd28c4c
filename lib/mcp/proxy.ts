// The proxy's plumbing: one server process, and a stream of lines each way.
import { Buffer } from "node:buffer";
import { LineSplitter, MAX_MESSAGE_BYTES } from "../sys/lines.ts";
import { within } from "../sys/promises.ts";
import { type Argv, start } from "../sys/process.ts";
import type { Workspace } from "../workspace/locate.ts";
import { GuardedSession } from "./guarded-session.ts";

/** How long a server may stay quiet after its client has left. */
const LEAVE_MS = 2000;
/** The same while it still owes a reply. */
const OWING_MS = 30_000;
/** A write that takes this long is waiting for the client to read. */
const STALLED_MS = 20;

export interface ProxyOptions {
  workspace: Workspace;
  /** The server's name in the harness, for rules that name it. */
  name?: string;
  signal: AbortSignal;
  notify(notice: string): void;
}

/** Stands between this process's stdio and the server until one of them leaves. Returns the server's status. */
export async function proxy(command: Argv, { workspace, name, signal, notify }: ProxyOptions): Promise<number> {
  // A client's log takes the server's diagnostics as they are. A terminal would obey the escape sequences in them.
  const onTerminal = Deno.stderr.isTerminal();
  await using child = start(command, { stdin: "piped", stderr: onTerminal ? "piped" : "inherit" });
  const diagnostics = onTerminal ? relayLines(child.process.stderr, notify) : Promise.resolve();
  const clientGone = Promise.withResolvers<void>();
  // Writes never block the process: a client that is not reading may still be writing, or may send a signal.
  const output = Deno.stdout.writable.getWriter();
  let written = Promise.resolve();
  const toClient = (data: string | Uint8Array) =>
    written = output.write(typeof data === "string" ? Buffer.from(data) : data).catch(() => clientGone.resolve());
  const delivered = () => Promise.race([written, clientGone.promise]);
  /** Waits like `within`, but the time starts again if a slow client is what holds the server up. */
  const allow = async (done: Promise<unknown>, ms: number) => {
    while (!await within(done.then(() => true), ms) && !await within(delivered().then(() => true), STALLED_MS)) {
      await delivered();
    }
  };
  const session = new GuardedSession(workspace, name, { toClient, notify });
  const toServer = child.process.stdin.getWriter();

  const upstream = async () => {
    const lines = new LineSplitter(MAX_MESSAGE_BYTES);
    let wasWhole = true;
    const send = async (bytes: Buffer, whole: boolean) => {
      if (wasWhole && !whole) notify("cocktail: A message was let through unchecked. It is over the limit of 64 MB.");
      wasWhole = whole || bytes.at(-1) === 0x0a;
      const replacement = whole ? await session.fromClient(bytes.toString()) : undefined;
      // A server that no longer reads is noticed when it exits.
      if (replacement !== "") await toServer.write(replacement ? Buffer.from(replacement) : bytes).catch(() => {});
    };
    for await (const chunk of Deno.stdin.readable) {
      for (const { bytes, whole } of lines.push(chunk)) await send(bytes, whole);
    }
    const rest = lines.rest();
    if (rest.length) await send(rest, true);
    await toServer.close().catch(() => {});
    for (let waited = 0; session.owesReplies && waited < OWING_MS; waited += 50) await within(child.process.status, 50);
    await allow(child.process.status, LEAVE_MS);
  };

  const lines = new LineSplitter(MAX_MESSAGE_BYTES);
  const downstream = (async () => {
    for await (const chunk of child.process.stdout) {
      const pieces: Buffer[] = [];
      for (const { bytes, whole } of lines.push(chunk)) {
        const replacement = whole && await session.fromServer(bytes.toString());
        pieces.push(replacement ? Buffer.from(replacement) : bytes);
      }
      if (pieces.length) await toClient(Buffer.concat(pieces));
    }
  })();

  signal.addEventListener("abort", () => clientGone.resolve());
  // A server that closes its output can answer nothing more, even if it lives on.
  const mute = downstream.then(() => within(child.process.status, 500));
  const ownStatus = await Promise.race([child.process.status, mute, clientGone.promise, upstream()]);
  await child.stop();
  await allow(Promise.all([downstream, diagnostics]), 1000);
  const rest = lines.rest();
  if (rest.length) toClient(await session.fromServer(rest.toString()) ?? rest);
  if (rest.length && session.owesReplies) toClient("\n");
  const status = await child.process.status;
  await session.failPending(`The server exited with status ${status.code} before it answered`);
  // Once the client has gone, only a write that is taken at once is waited for.
  await delivered();
  await within(written, 200);
  signal.throwIfAborted();
  // A server that had to be stopped because its client left has not failed.
  return !ownStatus && status.signal ? 0 : status.code;
}

async function relayLines(stream: ReadableStream<Uint8Array>, show: (line: string) => void): Promise<void> {
  const lines = new LineSplitter(MAX_MESSAGE_BYTES);
  for await (const chunk of stream) for (const { bytes } of lines.push(chunk)) show(bytes.toString().trimEnd());
  const rest = lines.rest();
  if (rest.length) show(rest.toString());
}
