import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { KeySet } from "../../lib/learn/mine/key-set.ts";
import { connect, fixtureServer } from "../support/mcp.ts";
import { COCKTAIL, sandbox } from "../support/sandbox.ts";
import { addSamples, addSession, claudeFolder, report, rowsOf, SAMPLES } from "./transcripts.ts";

const samples = [
  ["claude-code/transcript.jsonl", 7, 880],
  ["codex/transcript.jsonl", 7, 880],
  ["codex/transcript-code-mode.jsonl", 6, 550],
  ["gemini-cli/transcript.jsonl", 7, 880],
] as const;
for (const [file, calls, tokens] of samples) {
  Deno.test(`${file}: each call and token counts once, and a refusal is no failure`, async () => {
    using box = sandbox();
    const stats = await report(box, "mine", "stats", join(SAMPLES, file));
    assert.deepEqual([stats.calls, stats.failures, stats.refused, stats.tokens, stats.skipped_lines], [
      calls,
      2,
      1,
      tokens,
      0,
    ]);
    assert.deepEqual(stats.clusters.map(({ tool, error }) => [tool, error]).sort(), [
      ["ls", "ls: cannot access 'no-such-file': No such file or directory"],
      ["mcp__demo-db__broken", "relation does not exist"],
    ]);
  });
}

Deno.test("subagents count with their parents, by project, slug, id or file", async () => {
  using box = sandbox();
  addSamples(box);
  const sessions = async (...args: string[]) =>
    (await report(box, "mine", ...args)).sessions.map(({ harness, subagents, calls }) => [harness, subagents, calls])
      .sort();
  const all = [["claude", 1, 4], ["codex", 1, 3], ["gemini", 1, 5]];
  for (const scope of [["--all"], ["--project", "/home/dev/project"], ["--project", "-home-dev-project"]]) {
    assert.deepEqual(await sessions("sweep", ...scope), all);
  }
  assert.deepEqual(await sessions(), []);
  for (const [index, id] of ["a7f7162c-9c06-4d6f-8c56-47c908145950", "01a2ae2e-911d", "7c6ea4e4"].entries()) {
    assert.deepEqual(await sessions("stats", id), [all[index]]);
  }
  const parent = "codex/with-subagent/rollout-2026-12-25T17-10-17-01a2ae2e-911d-76c2-bdc1-2f70b34ec949.jsonl";
  assert.deepEqual(await sessions("stats", join(SAMPLES, parent)), [all[1]]);
  for (const args of [["nope"], []]) assert.equal((await box.run(["mine", "stats", ...args])).code, 1);
});

Deno.test("a Codex subagent that starts with its parent's rows adds nothing to the totals", async () => {
  using box = sandbox();
  const rows = Deno.readTextFileSync(join(SAMPLES, "codex/transcript.jsonl"));
  const meta = JSON.parse(rows.split("\n")[0]);
  const fork = { ...meta, payload: { ...meta.payload, id: "child", parent_thread_id: meta.payload.id } };
  box.write("parent.jsonl", rows);
  box.write("child.jsonl", `${JSON.stringify(fork)}\n${rows}`);
  const { transcripts, calls, tokens } = await report(box, "mine", "stats", "parent.jsonl");
  assert.deepEqual([transcripts, calls, tokens], [2, 7, 880]);
});

Deno.test("a sweep covers subfolders but not neighbours, honours --since, and counts a resumed session once", async () => {
  using box = sandbox();
  const first = addSession(box, [["old", ""]]);
  box.write(join(claudeFolder(box), "resumed.jsonl"), box.read(first));
  addSession(box, [["recent", ""]], { cwd: `${box.project}/src`, began: Date.now() - 60_000 });
  addSession(box, [["neighbour", ""]], { cwd: `${box.project}-old` });
  const seen = async (...args: string[]) => {
    const { tools, tokens } = await report(box, "mine", "sweep", ...args);
    return [tools.map(({ name, calls }) => `${name} ${calls}`).sort(), tokens];
  };
  assert.deepEqual(await seen(), [["old 1", "recent 1"], 220]);
  assert.deepEqual(await seen("--since", "1h"), [["recent 1"], 110]);
  assert.equal((await box.run(["mine", "--since", "01/02/2026"])).code, 2);
});

Deno.test("an arm gets the calls that start its program or name its whole server", async () => {
  const arms = [{ id: "psql" }, { id: "unity", type: "mcp", mcp_server: "unity" }, {
    id: "other",
    type: "mcp",
    tool_prefix: "mcp__mcp-unity__",
  }];
  using box = sandbox({ "mcp-cocktail.json": { arms } });
  addSession(box, [["grep psql notes", ""], ["cd db && psql -l | head", ""], ["sudo psql", "!Exit code 2\nno"], [
    "mcp__mcp-unity__play {}",
    "",
  ]]);
  assert.deepEqual((await report(box, "mine")).arms, [
    { name: "psql", calls: 2, failures: 1, failure_rate: 0.5 },
    { name: "other", calls: 1, failures: 0, failure_rate: 0 },
  ]);
});

Deno.test("lines of one shape are still told apart by their programs", async () => {
  using box = sandbox();
  addSession(
    box,
    ["cd a && ./x", "cd a && ./y", "sudo ./x", "sudo ./y", "cat 1.txt", "cat 2.txt"].map((line) => [line, ""]),
  );
  assert.deepEqual((await report(box, "mine")).tools.map(({ name, calls }) => [name, calls]), [["x", 2], ["y", 2], [
    "cat",
    2,
  ]]);
});

Deno.test("a cluster has the call, the error, the fix, the recurrence, the cost and the place", async () => {
  using box = sandbox();
  const error = (name: string) => `!Exit code 1\nthe driver has no details (${name}.sock)`;
  const file = addSession(box, [["docker logs --details db", error("a")], ["docker ps", "db"], [
    "docker logs db",
    "ok",
  ]]);
  addSession(box, [["docker logs --details web", error("b")]]);
  const [cluster, ...others] = (await report(box, "mine")).clusters;
  const { call, fix, count, sessions, cost, where, pattern } = cluster;
  assert.deepEqual([others, call, fix, count, sessions, pattern], [
    [],
    "docker logs --details db",
    "docker logs db",
    2,
    2,
    null,
  ]);
  assert.deepEqual([cost, where[0]], [{ calls: 4, tokens: 440, seconds: 8 }, `${file}:2`]);
  const { stdout } = await box.run(["mine"], { env: { COLUMNS: "80" } });
  assert.match(stdout, /2 times in 2 sessions[^]*fixed by +docker logs db/);
  assert.deepEqual(stdout.split("\n").filter((line) => line.length > 80 && !line.includes(basename(file))), []);
});

Deno.test("bad lines and unreadable files are counted and passed over", async () => {
  using box = sandbox();
  const [before, after] = rowsOf([["a", "!Exit code 1"], ["b", ""]], box.project).split(/(?<="is_error":true.*\n)/);
  const junk = `{"type":"novel"}\n[1]\n\n{"type":"user","message":"${
    "x".repeat(50e6)
  }"}\n{"type":"assistant","message":{"content":[null,7]}}\r\n`;
  box.write(join(claudeFolder(box), "one.jsonl"), `${before}${junk}${after}{"type":"assis`);
  Deno.symlinkSync("gone", join(claudeFolder(box), "two.jsonl"));
  const { calls, failures, skipped, skipped_lines, unreadable } = await report(box, "mine");
  assert.deepEqual([calls, failures, skipped, skipped_lines, unreadable.length], [
    2,
    1,
    { malformed: 2, too_long: 1, unknown: 1 },
    4,
    1,
  ]);
  assert.match((await box.run(["mine", "stats", "one"])).stdout, /4 lines skipped/);
});

Deno.test("a call that is nested too deeply to look into costs none of the calls around it", async () => {
  using box = sandbox();
  const failure = ["fetch a", "!Exit code 1\nerror: gone"] as const;
  const rows = rowsOf([
    failure,
    ["mcp__db__get {}", "!no"],
    ['mcp__db__get {"deep":0}', "ok"],
    ...Array(100).fill(failure),
  ], box.project);
  const deep = rows.replace('"deep":0', `"deep":${"[".repeat(1e5)}${"]".repeat(1e5)}`);
  box.write(join(claudeFolder(box), "one.jsonl"), deep);
  const { failures, clusters, skipped } = await report(box, "mine");
  assert.deepEqual([failures, clusters.map(({ count }) => count), skipped.unknown], [102, [101, 1], 1]);
});

Deno.test("no transcripts at all is said in those words, with where it looked", async () => {
  using box = sandbox();
  const { code, stdout } = await box.run(["mine", "sweep"]);
  assert.equal(code, 0);
  assert.match(
    stdout,
    /No transcripts at all[^]*\.claude\/projects[^]*\.codex\/sessions[^]*\.gemini\/tmp[^]*store\.db/,
  );
});

Deno.test("the proxy's record is mined, and a call that a transcript has too counts once", async () => {
  using box = sandbox({ "traps.json": { rules: [] } });
  const began = Date.now();
  {
    await using client = await connect(box, [...COCKTAIL, "proxy", "--name", "db", "--", ...fixtureServer("db.js")]);
    for (const sql of ["select nope", "select 1"]) await client.callTool({ name: "query", arguments: { sql } });
  }
  const ended = Date.now();
  const totals = async () => {
    const { calls, failures } = await report(box, "mine");
    return [calls, failures];
  };
  assert.deepEqual(await totals(), [2, 1]);
  const file = addSession(box, [['mcp__db__query {"sql":"select nope"}', "!no such column"]], { began });
  box.write(file, box.read(file).replace(new Date(began + 2000).toISOString(), new Date(ended).toISOString()));
  assert.deepEqual(await totals(), [2, 1]);
  addSession(box, [['mcp__db__query {"sql":"select 1"}', "1"]]);
  assert.deepEqual(await totals(), [3, 1]);
});

Deno.test("a key set knows every key again after it has grown", () => {
  const keys = Array.from({ length: 50_000 }, (_, index) => `toolu_${index}`);
  const set = new KeySet();
  assert.deepEqual([keys.filter((key) => set.add(key)).length, keys.filter((key) => set.add(key)).length], [
    keys.length,
    0,
  ]);
});

for (
  const [file, failures, unfinished, timeouts] of [
    ["claude-code/timeouts.jsonl", 4, 0, 4],
    ["claude-code/timeouts-no-background.jsonl", 4, 0, 4],
    ["codex/timeouts.jsonl", 2, 2, 2],
    ["gemini-cli/timeouts.jsonl", 4, 0, 4],
  ] as const
) {
  Deno.test(`${file}: a call that runs out of time is a failure, of pattern P3`, async () => {
    using box = sandbox();
    const stats = await report(box, "mine", "stats", join(SAMPLES, file));
    const patterns = stats.clusters.flatMap(({ pattern, count }) => Array(count).fill(pattern));
    assert.deepEqual([stats.calls, stats.failures, stats.unfinished, patterns], [
      4,
      failures,
      unfinished,
      Array(timeouts).fill("P3"),
    ]);
  });
}

Deno.test("a secret is masked before its text is cut short", async () => {
  using box = sandbox();
  const key = `-----BEGIN PRIVATE KEY-----\n${"hunter2\n".repeat(150)}-----END PRIVATE KEY-----`;
  addSession(box, [
    [`timeout 5 fetch ${"a".repeat(50)} https://me:hunter2${"x".repeat(20)}@example.com`, "!Exit code 124"],
    [
      "sign a",
      `!Exit code 1\nerror: ${"a ".repeat(135)}https://me:hunter2${"x".repeat(40)}@example.com\n${
        "b ".repeat(400)
      }${key}`,
    ],
  ]);
  assert.doesNotMatch(JSON.stringify(await report(box, "mine", "sweep")), /hunter2/);
});

Deno.test("control characters neither split a cluster nor reach the report", async () => {
  using box = sandbox();
  addSession(
    box,
    ["error: gone", "10%\r\x1b[2Jerror: \x07gone\r\n"].map((output) => ["fetch a", `!Exit code 1\n${output}`]),
  );
  const { clusters } = await report(box, "mine", "sweep");
  assert.deepEqual(clusters.map(({ error, count }) => [error, count]), [["error: gone", 2]]);
});

Deno.test("a shell's complaint is put down to the command whose word it names", async () => {
  using box = sandbox();
  addSession(box, [
    ["cd apps/cli && ./dist/kit sync", "!Exit code 1\n(eval):cd:1: no such file or directory: apps/cli"],
    ["ls NEWS*; find . -name news", "(eval):1: no matches found: NEWS*"],
  ]);
  const { clusters } = await report(box, "mine");
  assert.deepEqual(clusters.map(({ tool }) => tool).sort(), ["cd", "ls"]);
});
