import { Client } from "@modelcontextprotocol/sdk/client";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { join } from "node:path";
import type { Argv } from "../../lib/sys/process.ts";
import { FIXTURES, type Sandbox } from "./sandbox.ts";

/** The argv of one of the servers in `fixtures/servers`. */
export function fixtureServer(name: string, ...args: string[]): Argv {
  return [Deno.execPath(), "run", "--quiet", "--no-config", "--allow-all", join(FIXTURES, "servers", name), ...args];
}

/** The official client, connected to a stdio server that runs in the sandbox. Use with `await using`. */
export async function connect(box: Sandbox, [command, ...args]: Argv, capabilities = {}) {
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  const transport = new StdioClientTransport({ command, args, cwd: box.project, env: box.env, stderr: "ignore" });
  await client.connect(transport);
  return Object.assign(client, { pid: transport.pid, [Symbol.asyncDispose]: () => client.close() });
}
