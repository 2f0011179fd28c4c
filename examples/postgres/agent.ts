// Stands in for a model. Through either arm it sends the same query and takes the first column called "name".
import { spawn, spawnSync } from "node:child_process";
import process from "node:process";
import { createInterface } from "node:readline";

const SQL =
  "select * from cocktail_example.users u join cocktail_example.orders o on o.user_id = u.id where o.id = 101";
const url = process.env.DATABASE_URL ?? "";

type Row = [column: string, value: unknown][];

function throughPsql(): Row {
  const { stdout } = spawnSync("psql", ["-X", "-w", "--csv", url, "-c", SQL], { encoding: "utf8" });
  const [columns = [], values = []] = stdout.split("\n").map((line) => line.split(","));
  return columns.map((column, index) => [column, values[index]]);
}

// The proxy records the trap and adds its warning, which this script does not read.
async function throughMcp(): Promise<Row> {
  const server = spawn("cocktail", ["proxy", "--name", "postgres", "--", "mcp-server-postgres", url]);
  const send = (message: object) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "example", version: "1" };
  send({ id: 1, method: "initialize", params: { protocolVersion: "2024-11-05", capabilities: {}, clientInfo } });
  try {
    for await (const line of createInterface({ input: server.stdout })) {
      const { id, result } = JSON.parse(line);
      if (id === 2) return Object.entries(JSON.parse(result.content[0].text)[0]);
      if (id !== 1) continue;
      send({ method: "notifications/initialized" });
      send({ id: 2, method: "tools/call", params: { name: "query", arguments: { sql: SQL } } });
    }
    return [];
  } finally {
    server.kill();
  }
}

const row = process.env.COCKTAIL_ARM === "psql" ? throughPsql() : await throughMcp();
const name = row.find(([column]) => column === "name")?.[1];
process.stdout.write(`Row: ${row.map((cell) => cell.join("=")).join(", ")}\n`);
process.stdout.write(`Answer: ${name}\nVerdict: ${name ? "Success" : "Failure"}\n`);
