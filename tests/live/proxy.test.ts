import { CreateMessageRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import assert from "node:assert/strict";
import { connect } from "../support/mcp.ts";
import { COCKTAIL, sandbox } from "../support/sandbox.ts";
import { provide } from "./support/clients.ts";

Deno.test("server-everything gives the same answers with and without the proxy", async () => {
  using box = sandbox({ "traps.json": { rules: [{ id: "a", message: "m", target_matcher: "never-said" }] } });
  await provide(box, "@modelcontextprotocol/server-everything", "mcp-server-everything");
  const session = async (prefix: string[]) => {
    await using client = await connect(box, [...prefix, "mcp-server-everything"], { sampling: {} });
    const content = { type: "text", text: "sampled" };
    client.setRequestHandler(CreateMessageRequestSchema, () => ({ role: "assistant", model: "m", content }));
    const progress = [];
    const call = (name: string, given: object) =>
      client.callTool({ name, arguments: given }, undefined, { onprogress: (step) => progress.push(step.progress) });
    return {
      long: await call("trigger-long-running-operation", { duration: 1, steps: 4 }),
      // The client drops a last notification that arrives together with the result.
      progress: progress.slice(0, 3),
      sampling: await call("trigger-sampling-request", { prompt: "hi" }),
      echo: await call("echo", { message: "é".repeat(100_000) }),
      image: await call("get-tiny-image", {}),
      unknown: await call("nope", {}),
      tools: await client.listTools(),
      prompts: await client.listPrompts(),
      resources: await client.listResources(),
    };
  };
  const [direct, proxied] = [await session([]), await session([...COCKTAIL, "proxy", "--"])];
  assert.deepEqual(direct.progress, [1, 2, 3]);
  assert.match(direct.sampling.content[0].text, /sampled/);
  assert.deepEqual(proxied, direct);
});
