// A very small MCP server for the demo. Its one tool runs the real `git describe`.
import process from "node:process";
import { createInterface } from "node:readline";

function describe({ always, dirty }: { always?: boolean; dirty?: boolean }) {
  const args = ["describe", ...(always ? ["--always"] : []), ...(dirty ? ["--dirty"] : [])];
  const { success, stdout, stderr } = new Deno.Command("git", { args }).outputSync();
  return {
    content: [{ type: "text", text: new TextDecoder().decode(success ? stdout : stderr).trim() }],
    isError: !success,
  };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, params } = JSON.parse(line);
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, result: describe(params.arguments) })}\n`);
}
