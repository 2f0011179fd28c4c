import { ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { VERSION } from "../sys/version.ts";
import { writeWaiting } from "./reply-first.ts";
import { StdioTransport } from "./stdio.ts";
import { dispatch, listingOf, type Tool } from "./tool.ts";

export interface ServerDefinition {
  name: string;
  tools: Readonly<Record<string, Tool>>;
  /** The JSON-RPC code for a call to a tool that is not there. By default, the specification's. */
  unknownToolCode?: number;
}

/** Serves on stdio until the client leaves. The client's first message chooses the protocol's revision. */
export async function serve(definition: ServerDefinition, cwd: string): Promise<void> {
  const transport = new StdioTransport();
  const connection = serveStdio(() => serverOf(definition, cwd), { transport });
  await transport.finished();
  await connection.close();
}

function serverOf(definition: ServerDefinition, cwd: string): Server {
  const { name, tools, unknownToolCode = ProtocolErrorCode.InvalidParams } = definition;
  const server = new Server({ name, version: VERSION }, { capabilities: { tools: {}, logging: {} } });
  // With a ping, a client can make sure that the journal has all that it has told.
  server.setRequestHandler("ping", () => (writeWaiting(), {}));
  server.setRequestHandler("tools/list", () => ({
    tools: Object.entries(tools).map(([name, tool]) => listingOf(name, tool)),
  }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
    const tool = Object.hasOwn(tools, params.name) ? tools[params.name] : undefined;
    if (!tool) throw new ProtocolError(unknownToolCode, `There is no tool "${params.name}"`);
    // A client that has gone needs no message.
    const log = (message: string) => void mcpReq.log("info", message, name).catch(() => {});
    return dispatch(tool, params.arguments ?? {}, cwd, { signal: mcpReq.signal, log });
  });
  return server;
}
