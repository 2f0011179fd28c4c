import assert from "node:assert/strict";
import { hook, payload, rule } from "../support/hook.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { addSession, report, type Turn } from "./transcripts.ts";

const HANG = "!Exit code 143\nCommand timed out after 2m 0s";
const STORY: Turn[] = [["kubectl apply -f a.yaml", "ok"], ["kubectl logs -f api", HANG], [
  "kubectl logs api",
  "started",
]];

const proposals = async (box: Sandbox) => (await report(box, "scorecard", "--rsi")).proposals;
const isStopped = async (box: Sandbox, command: string) => (await hook(box, payload(command))).refusal !== undefined;

Deno.test("a cluster becomes a rule only once accepted, and a misfire narrows it", async () => {
  using box = sandbox({ "traps.json": '// Ours\n{"rules": []}' });
  addSession(box, STORY);
  const [{ id, rule, caught, interrupted }] = await proposals(box);
  assert.deepEqual([rule.action, rule.pattern, caught.examples[0].call, interrupted.count], [
    "pause",
    "P3",
    "kubectl logs -f api",
    0,
  ]);
  assert.match(
    (await box.run(["scorecard", "--rsi"])).stdout,
    /when +\{"program": "kubectl"[^]*weakest\s+rule\s+consistent\s+with\s+3\s+calls/,
  );
  assert.equal(await isStopped(box, "kubectl -n x logs web --follow"), false);

  await report(box, "rules", "accept", id);
  assert.deepEqual([
    await isStopped(box, "kubectl -n x logs web --follow"),
    await isStopped(box, "kubectl delete -f b"),
  ], [true, false]);
  assert.match(box.read("traps.json"), /^\/\/ Ours/);
  assert.equal((await proposals(box))[0].status, "accepted");

  box.write(
    "traps.json",
    box.read("traps.json").replace('"silent": [', '"silent": ["timeout 5 kubectl logs -f api",').replace(
      '"pause"',
      '"deny"',
    ),
  );
  assert.equal((await report(box, "rules", "accept", id)).rule.change, "narrowed");
  assert.deepEqual([await isStopped(box, "timeout 9 kubectl logs -f db"), await isStopped(box, "kubectl logs -f db")], [
    false,
    true,
  ]);
  assert.match(box.read("traps.json"), /"deny"/);
  assert.equal(box.read("DOMAIN-NOTES.md").split("<!-- cocktail").length, 2);
  assert.equal((await box.run(["rules", "accept", "nope"])).code, 1);
});

Deno.test("successes that look like the trapped call are interruptions, and many make a once-only warning", async () => {
  using box = sandbox();
  const runs = ["psql -f a.sql", "psql -d x -f b.sql", "psql -f c.sql -q", "psql -c 'select 1'", "psql -l"];
  addSession(box, runs.map((command) => [command, ""]));
  await box.run([
    "note",
    "psql -f silently ignored an error, without ON_ERROR_STOP",
    "--call",
    "psql -d shop -f m.sql",
    "--safe",
    "psql -d shop -v ON_ERROR_STOP=1 -f m.sql",
  ]);
  const [{ id, rule, interrupted }] = await proposals(box);
  assert.deepEqual([rule.when.flag, rule.action, interrupted.examples.map(({ call }) => call)], [
    "-f",
    "warn",
    runs.slice(0, 3),
  ]);
  await report(box, "rules", "accept", id);
  const told = async () => (await hook(box, payload("psql -f z.sql"))).advice !== undefined;
  assert.deepEqual([await told(), await told()], [true, false]);
});

Deno.test("a note names a call in backticks, or yields guidance; so does a typo", async () => {
  using box = sandbox();
  addSession(box, [["cat reamde.md", "!Exit code 1\ncat: reamde.md: No such file"], ["cat readme.md", "hi"]]);
  await box.run(["note", "`git stash pop` took another's work. Use `git stash apply` instead."]);
  await box.run(["note", "It said `the device is busy` again"]);
  assert.deepEqual((await proposals(box)).map(({ rule }) => rule?.when), [
    { program: "git", subcommand: "stash pop" },
    undefined,
    undefined,
  ]);
});

Deno.test("backtest tells useful rules from noisy, overridden and idle ones", async () => {
  const rules = [rule("useful"), rule("noisy"), rule("ignored", { action: "pause" }), rule("idle")];
  using box = sandbox({ "traps.json": { rules }, "draft.json": { rules: [rule("noisy")] } });
  addSession(box, [["useful", "!Exit code 1"], ["noisy 1", ""], ["noisy 2", ""], ["noisy 3", ""], ["echo idle", ""]]);
  for (const _ of [1, 2]) await hook(box, payload("ignored"));
  const standings = async (...args: string[]) =>
    (await report(box, "rules", "backtest", ...args)).rules.map(({ standing }) => standing);
  assert.deepEqual(await standings(), ["catches failures", "noisy", "overridden", "never fires"]);
  assert.deepEqual(await standings("--traps", "draft.json"), ["noisy"]);
  assert.deepEqual(await standings("idle", "--since", "1h"), ["little evidence"]);
});

Deno.test("one finding feeds four exhausts, which keep the user's text and no secret", async () => {
  const notes = "# Ours\r\n\r\n## P3 hangs\r\n\r\nMine.\r\n```\r\n# not a heading\r\n```\r\n";
  const rest = "## Later\r\nAlso mine.";
  const arms = [{
    id: "sync",
    command: "dbsync",
    health_check: "dbsync --version",
    repository: "https://example.com/dbsync.git",
  }];
  using box = sandbox({ "mcp-cocktail.json": { arms }, "DOMAIN-NOTES.md": notes + rest });
  box.program("dbsync", "echo dbsync 4.5.6");
  const secrets = `postgres://ann:hunter2@db.corp/shop --token ghp_abcdefghijklmnopqrstuv ${box.home}/dump`;
  addSession(box, [[`PGPASSWORD=hunter2 dbsync --watch ${secrets}`, `${HANG}\n\`\`\`\nsyncing ${secrets}`], [
    `dbsync ${secrets}`,
    "done",
  ]]);
  const [{ id }] = await proposals(box);
  const { task } = await report(box, "rules", "accept", id);
  const { file } = await report(box, "upstream", "--from", id, "--step", "Seed a database");

  const [rules, guidance, job, draft] = ["traps.json", "DOMAIN-NOTES.md", task, file].map(box.read);
  for (const text of [rules, guidance, job, draft]) {
    assert.match(text, /dbsync --watch/);
    for (const secret of ["hunter2", "db.corp", "ghp_", box.home]) {
      assert.ok(!text.includes(secret), `${secret} in ${text}`);
    }
  }
  assert.ok(guidance.startsWith(notes) && guidance.endsWith(rest) && !/[^\r]\n/.test(guidance), guidance);
  assert.deepEqual(Object.keys(JSON.parse(job)), ["name", "agent", "task"]);
  assert.match(
    draft,
    /^````\n[^]*syncing[^]*^````\n[^]*1\. Seed a database\n2\. Make this call[^]*dbsync: 4\.5\.6[^]*shell probe/m,
  );
  assert.ok(await isStopped(box, "dbsync postgres://other --watch"));
});

Deno.test("drafts with one title never overwrite each other, and say what they lack", async () => {
  using box = sandbox();
  await box.run(["note", "The export command drops rows", "--call", "tool export", "--output", "0 rows"]);
  const title = "A very long title that is the same for more than 35 characters";
  const drafts = await Promise.all(
    [1, 2, 3].map((index) => report(box, "upstream", `${title} ${index}`, "--arm", "unlisted")),
  );
  assert.deepEqual(drafts.map(({ file }) => /characters (\d)[^]*No call was recorded/.exec(box.read(file))?.[1]), [
    "1",
    "2",
    "3",
  ]);
  assert.match(box.read((await report(box, "upstream", "export drops rows")).file), /0 rows[^]*tool export/);
});
