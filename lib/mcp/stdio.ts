import type { Server } from "@modelcontextprotocol/sdk/server";
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import process from "node:process";
import { PassThrough } from "node:stream";
import { LineSplitter, MAX_MESSAGE_BYTES } from "../sys/lines.ts";
import { within } from "../sys/process.ts";

const PARSE_ERROR = -32700;

/** Runs a server on stdio until the client closes it. The calls still `working` then get `drainMs` to be answered. */
export async function runOnStdio(
  server: Server,
  working: ReadonlySet<Promise<unknown>>,
  drainMs: number,
): Promise<void> {
  const unread = (message: string) =>
    process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: PARSE_ERROR, message } })}\n`);
  server.onerror = (error) => error instanceof SyntaxError && unread("Not JSON");
  // The SDK gets whole lines: it would stop listening for good after one that is too long.
  const [lines, input] = [new LineSplitter(MAX_MESSAGE_BYTES), new PassThrough()];
  await server.connect(new StdioServerTransport(input, process.stdout, { maxBufferSize: Infinity }));
  process.stdin.on("data", (chunk: Uint8Array) => {
    for (const { bytes, whole } of lines.push(chunk)) {
      if (whole) input.write(bytes);
      else if (bytes.includes("\n")) unread("The message is over the limit of 64 MB");
    }
  });
  await new Promise((ended) => process.stdin.once("end", ended));
  // A client may close its side as soon as it has asked.
  const nextTurn = () => new Promise((resume) => setTimeout(resume));
  await nextTurn();
  await within(Promise.all(working), drainMs);
  await nextTurn();
  await within(new Promise((flushed) => process.stdout.write("", flushed)), drainMs);
  await server.close();
}
