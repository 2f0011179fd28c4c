import { Client } from "@modelcontextprotocol/sdk/client";
// @ts-types="@modelcontextprotocol/sdk/client/stdio"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { LoggingMessageNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { COCKTAIL, type Sandbox } from "../../support/sandbox.ts";

/** Use with `await using`. The SDK's own client, on `cocktail api serve`. */
export async function connect(box: Sandbox) {
  const [command, ...args] = [...COCKTAIL, "api", "serve"];
  const client = new Client({ name: "test", version: "0" });
  const logs: unknown[] = [];
  client.setNotificationHandler(LoggingMessageNotificationSchema, ({ params }) => void logs.push(params.data));
  await client.connect(new StdioClientTransport({ command, args, env: box.env, cwd: box.project }));
  return {
    client,
    logs,
    async ask(input: Record<string, unknown>, signal?: AbortSignal) {
      const { content, isError } = await client.callTool({ name: "cocoon", arguments: input }, undefined, { signal });
      const [{ text }] = content as [{ text: string }];
      return { text, isError, value: JSON.parse(text) };
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
