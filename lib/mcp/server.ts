import { Server } from "@modelcontextprotocol/sdk/server";
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { CallToolRequestSchema, type CallToolResult, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import process from "node:process";
import { PassThrough } from "node:stream";
import { z } from "zod";
import { CocktailError, messageOf } from "../sys/errors.ts";
import { LineSplitter, MAX_MESSAGE_BYTES } from "../sys/lines.ts";
import { within } from "../sys/process.ts";
import { VERSION } from "../sys/version.ts";
import type { Tool } from "./tool.ts";

const [PARSE_ERROR, NOT_FOUND] = [-32700, -32601];
const LAST_ANSWERS_MS = 30_000;

/** Serves the tools on stdio until the client closes it. */
export async function serve(tools: Readonly<Record<string, Tool>>, cwd: string): Promise<void> {
  const server = new Server({ name: "cocktail", version: VERSION }, { capabilities: { tools: {} } });
  const working = new Set<Promise<unknown>>();
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: Object.entries(tools).map(([name, { description, input, annotations }]) => {
      const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input" });
      return { name, description, inputSchema: { ...schema, type: "object" }, annotations };
    }),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    const tool = Object.hasOwn(tools, params.name) ? tools[params.name] : undefined;
    if (!tool) throw Object.assign(new Error(`There is no tool "${params.name}"`), { code: NOT_FOUND });
    const work = call(tool, params.arguments ?? {}, cwd).finally(() => working.delete(work));
    working.add(work);
    return work;
  });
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
  await within(Promise.all(working), LAST_ANSWERS_MS);
  await nextTurn();
  await new Promise((flushed) => process.stdout.write("", flushed));
}

async function call(tool: Tool, given: unknown, cwd: string): Promise<CallToolResult> {
  try {
    const input = tool.input.safeParse(given);
    if (!input.success) throw new CocktailError("invalid_arguments", z.prettifyError(input.error));
    const { text, data } = await tool.answer(input.data, cwd);
    return { content: [{ type: "text", text }], ...(data && { structuredContent: { ...data } }) };
  } catch (error) {
    const { code, at, hint } = error instanceof CocktailError ? error : new CocktailError("internal_error", "");
    const message = messageOf(error);
    const text = [message, at && `At ${at}`, hint].filter(Boolean).join("\n");
    return { isError: true, content: [{ type: "text", text }], structuredContent: { error: code, message } };
  }
}
