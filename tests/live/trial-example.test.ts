import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { shellQuote } from "../../lib/sys/text.ts";
import { FIXTURES, REPO, sandbox } from "../support/sandbox.ts";
import { arm, execArgs, planned, scorecard } from "../trial/support.ts";
import { provide } from "./support/clients.ts";
import { installed, required } from "./support/packages.ts";
import { postgres } from "./support/postgres.ts";

Deno.test("the Postgres example shows the MCP arm to be confidently wrong", async () => {
  await using database = await postgres();
  using box = sandbox();
  cpSync(join(REPO, "examples/postgres"), box.project, { recursive: true, filter: (path) => !path.endsWith("docs") });
  await provide(box, "@modelcontextprotocol/server-postgres", "mcp-server-postgres");
  box.program("deno", `exec ${shellQuote(Deno.execPath())} "$@"`);
  box.env.DATABASE_URL = database.url();
  assert.equal((await box.run(["rules", "test"])).code, 0);
  const { code, stdout, stderr } = await box.exec(["./trial.sh"], { timeoutMs: 240_000, env: { COLUMNS: "80" } });
  assert.equal(code, 0, stdout + stderr);
  const { arms, winner } = await scorecard(box);
  const scores = arms.map((arm) => [arm.id, arm.runs, arm.successes, arm.refuted_claims, arm.traps_hit]);
  assert.deepEqual([winner, ...scores], ["psql", ["psql", 5, 5, 0, null], ["postgres-mcp", 5, 0, 5, 5]], stdout);
  assert.match(box.read("docs/tooling-scorecard.html"), /expected &#34;ann&#34;, got &#34;book&#34;/);
  assert.equal((await box.exec(["grep", "-r", "s3cret-pw", "."])).code, 1);
});

Deno.test("in Chromium the page draws its intervals, shows evidence as text, and loads nothing", async () => {
  const hostile = `<img src="x.png"><script>document.title="ran"</script></dd>`;
  using box = planned({ repeat: 2, verify: "test $COCKTAIL_STAGE != arm-b" }, [
    arm("a", { name: '"><img>' }),
    arm("b"),
  ]);
  await box.run(execArgs(`echo '${hostile}'`));
  await box.run(["scorecard", "--html"]);
  const { stdout, stderr } = await box.exec([
    required("node"),
    join(FIXTURES, "trial/view-page.cjs"),
    required("chromium"),
    pathToFileURL(box.path("docs/tooling-scorecard.html")).href,
  ], { env: { NODE_PATH: join(await installed("@playwright/mcp"), "node_modules") }, timeoutMs: 180_000 });
  const { intervals, closed, opened, ...rest } = JSON.parse(stdout || assert.fail(stderr));
  // Wilson's intervals for 2 of 2 and 1 of 2, in percent of the chart's width.
  const misses = [34.2, 100, 9.5, 90.5].map((edge, index) => Math.abs(edge - intervals.flat()[index]));
  assert.ok(misses.every((miss) => miss < 1), JSON.stringify(intervals));
  assert.deepEqual([closed.includes(hostile), opened.includes(hostile)], [false, true]);
  assert.deepEqual(rest, { requests: 1, imagesAndScripts: 0, fitsAPhone: true });
});
