import { Server } from "@modelcontextprotocol/sdk/server";
// @ts-types="@modelcontextprotocol/sdk/types"
import { CallToolRequestSchema, type CallToolResult, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { CocktailError, messageOf } from "../sys/errors.ts";
import { VERSION } from "../sys/version.ts";
import { runOnStdio } from "./stdio.ts";
import type { Tool } from "./tool.ts";

const NOT_FOUND = -32601;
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
  await runOnStdio(server, working, LAST_ANSWERS_MS);
}

async function call(tool: Tool, given: unknown, cwd: string): Promise<CallToolResult> {
  const input = tool.input.safeParse(given);
  try {
    if (!input.success) throw new CocktailError("invalid_arguments", z.prettifyError(input.error));
    const { text, data } = await tool.answer(input.data, cwd);
    return { content: [{ type: "text", text }], ...(data && { structuredContent: { ...data } }) };
  } catch (error) {
    const { code, at, hint } = error instanceof CocktailError ? error : new CocktailError("internal_error", "");
    const message = messageOf(error);
    const text = [message, at && `At ${at}`, hint].filter(Boolean).join("\n");
    if (tool.refusalCode && input.success && error instanceof CocktailError) {
      throw Object.assign(new Error(text), { code: tool.refusalCode, data: { error: code } });
    }
    return { isError: true, content: [{ type: "text", text }], structuredContent: { error: code, message } };
  }
}
