// A server on the official second-generation SDK that refuses the older protocol.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

export function modernServer(): McpServer {
  const server = new McpServer({ name: "modern", version: "1" });
  server.registerTool("query", {}, () => ({ content: [{ type: "text", text: "fine" }] }));
  return server;
}

if (import.meta.main) serveStdio(modernServer, { legacy: "reject" });
