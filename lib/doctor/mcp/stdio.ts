import { LineSplitter } from "../../sys/lines.ts";
import { within } from "../../sys/promises.ts";
import { type Argv, capture, start } from "../../sys/process.ts";
import { isRecord, tryParseJson } from "../../sys/values.ts";
import { complaintOf } from "../answers.ts";
import type { ProbeContext } from "../evidence.ts";
import { Breakdown, type Channel, Inbox, MAX_REPLY_BYTES, type Message } from "./channel.ts";

const MAX_LINES = 100_000;
/**
 * How long the server gets to exit by itself once its stdin is closed. A signal might not let it close its browser or
 * its connections.
 */
const EXIT_WAIT_MS = 1500;

export function stdioChannel(argv: Argv, env: Record<string, string>, context: ProbeContext): Channel {
  const { cwd, signal, habits: { inherits } } = context;
  const inherited = inherits && Object.entries(Deno.env.toObject()).filter(([name]) => inherits(name));
  const environment = inherited ? { env: { ...Object.fromEntries(inherited), ...env }, clearEnv: true } : { env };
  const { process, stop } = start(argv, { cwd, ...environment, stdin: "piped" });
  const stderr = capture(process.stderr, 64 * 1024);
  const writer = process.stdin.getWriter();
  let noise: string | undefined;
  const write = (message: Message) =>
    void writer.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`)).catch(() => {});
  const inbox = new Inbox(context, write);
  const stopAndReadError = async (graceMs: number, stdout: string) => {
    await stop(graceMs);
    return complaintOf({ stdout, stderr: (await stderr()).text });
  };

  const listening = (async () => {
    const lines = new LineSplitter(MAX_REPLY_BYTES);
    let [size, count] = [0, 0];
    for await (const chunk of process.stdout) {
      for (const { bytes } of lines.push(chunk)) {
        count++;
        const line = bytes.toString().trim();
        const message = line.startsWith("{") ? tryParseJson(line) : undefined;
        if (!isRecord(message) || message.jsonrpc !== "2.0") noise ||= line.slice(0, 2000);
        else inbox.deliver(message);
      }
      if ((size += chunk.length) > MAX_REPLY_BYTES || count > MAX_LINES) {
        return inbox.end(new Breakdown("broken", `It floods its output${noise ? `: ${noise}` : ""}`));
      }
    }
  })();
  process.status.then(async ({ code }) => {
    await within(listening, 200);
    const why = await stopAndReadError(500, noise ?? "");
    inbox.end(new Breakdown("exited", `It exited with status ${code}${why ? `: ${why}` : ""}`));
  });
  signal.addEventListener("abort", () => inbox.end(signal.reason));

  return {
    send(message) {
      const reply = inbox.expect(message);
      write(message);
      return Promise.resolve(reply);
    },
    async remark() {
      // A server that hangs may have said what it waits for, such as a login.
      const said = signal.aborted && await stopAndReadError(100, "");
      return said ? `on stderr: ${said}` : noise && `noise on stdout: ${noise}`;
    },
    async [Symbol.asyncDispose]() {
      writer.close().catch(() => {});
      if (!signal.aborted) await within(process.status, EXIT_WAIT_MS);
      await stop(signal.aborted ? 100 : 500);
    },
  };
}
