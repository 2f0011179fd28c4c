import assert from "node:assert/strict";
import { doctor } from "../doctor/support.ts";
import { sandbox } from "../support/sandbox.ts";
import { provide } from "./support/clients.ts";
import { postgres } from "./support/postgres.ts";

Deno.test("psql and two real servers are green on the right database, and on no other, and not when it is down", async () => {
  using box = sandbox();
  await provide(box, "@modelcontextprotocol/server-postgres", "mcp-server-postgres");
  await provide(box, "mcp-postgres-server", "mcp-postgres");
  await using database = await postgres();
  const [sql, expect_match] = ["select 'db=' || current_database() as db", "db=shop\\b"];
  const target_check = { name: "query", arguments: { sql }, expect_match };
  const arms = {
    psql: { health_check: "psql --version", capability_check: `psql -XwAt "$DATABASE_URL" -c "${sql}"`, expect_match },
    reference: { type: "mcp", command: "mcp-server-postgres", args: ["${DATABASE_URL}"], target_check },
    other: { type: "mcp", command: "mcp-postgres", env: { DATABASE_URL: "${DATABASE_URL}" }, target_check },
  };
  const on = async (name: string) => {
    const { statuses, stdout } = await doctor(box, arms, ["--timeout", "60"], {
      env: { DATABASE_URL: database.url(name) },
    });
    assert.doesNotMatch(stdout, /s3cret/);
    return Object.values(statuses);
  };
  assert.deepEqual(await on("shop"), Array(3).fill("OPERATIONAL"));
  assert.deepEqual(await on("postgres"), Array(3).fill("WRONG_PROJECT"));
  await database.stop();
  assert.deepEqual(await on("shop"), ["NOT_RUNNING", "DEGRADED", "DEGRADED"]);
});
