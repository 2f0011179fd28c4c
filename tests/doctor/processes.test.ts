import assert from "node:assert/strict";
import { eventually, eventuallyGone } from "../support/processes.ts";
import { sandbox } from "../support/sandbox.ts";
import { doctor, QUERY, split, stdioArm } from "./support.ts";

const work = (health_check: string, fields = {}) => ({
  health_check,
  health_check_layer: "target_operation",
  ...fields,
});

Deno.test("shell arms are green only for real work on this project", async () => {
  using box = sandbox();
  box.program("tool", "echo 1.0");
  box.program("down", "echo 'connection refused' >&2; exit 255");
  box.program("unity", `echo '{"project": "."}'; exit 255`);
  const serving = (...folders: string[]) =>
    work(`echo '${JSON.stringify({ data: { all: folders.map((project) => ({ project, port: 7 })) } })}'`, {
      binding_path: "data.all[].project",
    });
  const { arms, expected } = split({
    works: [work('test "$MODE" = on', { env: { MODE: "on" } }), "OPERATIONAL"],
    alone: [{ command: "tool", capability_check: "tool run" }, "OPERATIONAL"],
    quirk: [work("down", { ok_exit_codes: [0, 255] }), "OPERATIONAL"],
    unity: [work("unity status --json", { binding_path: "project" }), "OPERATIONAL"],
    here: [serving("/elsewhere", box.project), "OPERATIONAL"],
    ping: [{ health_check: "tool ping" }, "TRANSPORT_ONLY"],
    around: [work("tool run", { type: "mcp" }), "TARGET_ONLY"],
    version: [work("tool --version"), "INSTALLED_ONLY"],
    slow: [work("sleep 60", { timeout_seconds: 0.5 }), "DEGRADED"],
    other: [serving("/elsewhere"), "BOUND_ELSEWHERE"],
    wrong: [{ capability_check: "echo db=test", expect_match: "db=shop" }, "WRONG_PROJECT"],
    exit255: [work("down"), "NOT_RUNNING"],
    nobody: [serving(), "NOT_RUNNING"],
    absent: [work("no-such-tool status", { install_hint: "HINT" }), "OFFLINE"],
    script: [{ command: "absent", setup_script: "tools/x.sh" }, "UNCONFIGURED"],
    unset: [{ command: "tool", env: { A: "${NOT_SET}" } }, "UNCONFIGURED"],
    unverified: [work("touch ran", { probe: "unverified" }), "UNCONFIGURED"],
    gui: [{ type: "gui", probe: "none" }, "EXTERNAL_CHECK_REQUIRED"],
  });
  const { statuses, rows, code } = await doctor(box, arms);
  assert.deepEqual([statuses, code, box.exists("ran")], [expected, 0, false]);
  assert.match(rows.exit255.reason, /connection refused/);
  assert.match(rows.absent.next, /HINT/);
  assert.match(rows.here.reason, /port 7/);
  for (const row of Object.values(rows)) assert.equal(Boolean(row.next), row.status !== "OPERATIONAL", row.id);
});

Deno.test("a filter does not hide the failure of the command that feeds it", async () => {
  using box = sandbox();
  box.program("down", "echo refused >&2; exit 2");
  box.program("cut-short", "echo one; echo 'write error: Broken pipe' >&2; exit 1");
  const passing = [
    "yes | head -1",
    "cut-short | head -1",
    "down 2>&1 | grep -q refused",
    "down | head || true",
    "down | head; true",
    "cat <<EOF | tr a b # é\na\nEOF",
    "(echo 'a | head') | wc -l",
  ];
  const failing = ["down | head", "down 2>&1 | tail -1", "echo é | down | sort | uniq", "down | cat && true"];
  const arms = [...passing, ...failing].map((line) => [line, { command: "sh", capability_check: line }]);
  const { statuses, rows } = await doctor(box, Object.fromEntries(arms));
  for (const line of passing) assert.equal(statuses[line], "OPERATIONAL", line);
  for (const line of failing) assert.deepEqual([statuses[line], rows[line].reason], ["NOT_RUNNING", "Exit 2: refused"]);
});

Deno.test("a tool that hangs is still quoted", async () => {
  using box = sandbox();
  const script = "echo waiting for a login >&2; exec sleep 60";
  const { rows } = await doctor(box, {
    shell: { health_check: script },
    server: { type: "mcp", command: "sh", args: ["-c", script] },
  }, ["--timeout", "8"]);
  for (const { reason } of Object.values(rows)) assert.match(reason, /in 8 s.*waiting for a login/);
});

Deno.test("stdio servers are judged by a real call, whatever their habits, and none is left running", async () => {
  using box = sandbox();
  const unruly = (habit: string, fields = {}) => stdioArm("unruly.js", [habit], { target_check: QUERY, ...fields });
  const { arms, expected } = split({
    works: [stdioArm("db.js", [], { target_check: { ...QUERY, expect_match: "on shop" } }), "OPERATIONAL"],
    wrong: [
      stdioArm("db.js", [], { env: { DB: "${OTHER:-test}" }, target_check: { ...QUERY, expect_match: "on shop" } }),
      "WRONG_PROJECT",
    ],
    rejected: [stdioArm("db.js", [], { target_check: { ...QUERY, reject_match: "RAN" } }), "DEGRADED"],
    fails: [stdioArm("db.js", [], { target_check: { name: "query", arguments: { sql: "nope" } } }), "DEGRADED"],
    oneLine: [{
      type: "mcp",
      command: [stdioArm("db.js").command, ...stdioArm("db.js").args].map((word) => `"${word}"`).join(" "),
    }, "TRANSPORT_ONLY"],
    ...Object.fromEntries(
      ["noisy", "touchy", "ignores", "big"].map((habit) => [habit, [unruly(habit), "OPERATIONAL"]]),
    ),
    ...Object.fromEntries(["floods", "pages", "dies"].map((habit) => [habit, [unruly(habit), "DEGRADED"]])),
    hangs: [unruly("hangs", { timeout_seconds: 3 }), "DEGRADED"],
    stalls: [unruly("stalls", { target_check: { ...QUERY, timeout_seconds: 0.5 } }), "DEGRADED"],
    unlisted: [unruly("lenient", { target_check: { name: "hidden" } }), "OPERATIONAL"],
    unknown: [unruly("lenient", { target_check: { name: "typo" } }), "DEGRADED"],
    cat: [{ type: "mcp", command: "cat" }, "INSTALLED_ONLY"],
    exits: [{ type: "mcp", command: "sh", args: ["-c", "echo ECONNREFUSED >&2; exit 1"] }, "INSTALLED_ONLY"],
    absent: [{ type: "mcp", command: "no-such-server" }, "OFFLINE"],
  });
  const { statuses, rows } = await doctor(box, arms);
  assert.deepEqual(statuses, expected);
  assert.match(rows.noisy.reason, /Building\.\.\./);
  assert.match(rows.fails.reason, /no such column/);
  assert.match(rows.exits.reason, /ECONNREFUSED/);
  assert.ok(rows.big.tools.bytes > 200_000);
  for (const pid of box.read("pids").trim().split("\n")) await eventuallyGone(Number(pid));
});

Deno.test("a check that was written and not applied is never green", async () => {
  using box = sandbox();
  const db = (fields: object, check = {}) => stdioArm("db.js", [], { target_check: { ...QUERY, ...check }, ...fields });
  const { arms, expected } = split({
    camel: [{ capability_check: "echo test", expectMatch: "shop" }, "UNCONFIGURED"],
    short: [db({}, { expect: "other" }), "UNCONFIGURED"],
    outside: [db({ expect_match: "other" }), "UNCONFIGURED"],
    rejecting: [db({ reject_match: "ran" }), "UNCONFIGURED"],
    unbound: [{ capability_check: "true", binding_path: "project" }, "UNCONFIGURED"],
    untyped: [db({ type: "stdio", capability_check: "true" }), "UNCONFIGURED"],
    url: [{ type: "mcp", url: "http://127.0.0.1:1/mcp" }, "UNCONFIGURED"],
    upper: [{ type: "MCP", capability_check: "true" }, "TARGET_ONLY"],
    blank: [{ command: "sh", capability_check: " " }, "INSTALLED_ONLY"],
    envelope: [db({}, { expect_match: "content" }), "WRONG_PROJECT"],
    both: [
      db({ capabilities: ["sql", "dump"], capability_check: "false", proves_capabilities: "dump" }, {
        proves_capabilities: "sql",
      }),
      "OPERATIONAL",
    ],
    notes: [db({ owner: "ops", comment: "x" }, { note: "x" }), "OPERATIONAL"],
  });
  const { statuses, rows } = await doctor(box, arms);
  assert.deepEqual(statuses, expected);
  assert.deepEqual(rows.both.capabilities, { sql: "OPERATIONAL", dump: "CAPABILITY_UNKNOWN" });
  assert.match(rows.camel.reason, /did you mean "expect_match"/);
});

Deno.test("a server that speaks only 2026-07-28 is recognised and can be green", async () => {
  using box = sandbox();
  const script = new URL("modern-server.ts", import.meta.url).pathname;
  const bundled = await new Deno.Command(Deno.execPath(), {
    args: ["bundle", "--quiet", "-o", box.path("m.js"), decodeURI(script)],
  }).output();
  assert.ok(bundled.success);
  const { rows } = await doctor(box, {
    m: { type: "mcp", command: Deno.execPath(), args: ["run", "-A", "m.js"], target_check: QUERY },
  });
  assert.deepEqual([rows.m.status, rows.m.protocol], ["OPERATIONAL", "2026-07-28"]);
});

Deno.test("only different products behind one bare name collide, and the winner is named", async () => {
  using box = sandbox();
  box.program("shared", "true");
  const product = (source: string, fields = {}) => work("shared status", { install: { command: source }, ...fields });
  const rivals = await doctor(box, { a: product("npm i a"), b: product("go install b") });
  assert.deepEqual(rivals.statuses, { a: "AMBIGUOUS_IDENTITY", b: "AMBIGUOUS_IDENTITY" });
  assert.ok(rivals.report.warnings[0].includes(`${box.bin}/shared`));
  const { statuses } = await doctor(box, {
    a: product("a"),
    same: product("a"),
    env: product("b", { env: { DB: "2" } }),
    check: product("c", { health_check: "shared other" }),
    path: product("d", { health_check: `${box.bin}/shared status` }),
  });
  assert.deepEqual(new Set(Object.values(statuses)), new Set(["OPERATIONAL"]));
});

Deno.test("--require exits 0, 1 or 2, and capabilities need their own proof", async () => {
  using box = sandbox();
  const arms = {
    one: { capability_check: "true", capabilities: ["cli", "sql"] },
    two: { capability_check: "true", capabilities: ["sql", "admin", "dump"], proves_capabilities: "sql" },
    ping: { health_check: "true", capabilities: "sql" },
    "with:colon": { capability_check: "true" },
  };
  const seen = (arm: string, capability: string, outcome: string, age = 0) => ({
    arm,
    capability,
    outcome,
    layer: "target_operation",
    project_identity: box.project,
    observed_at: new Date(Date.now() - age).toISOString(),
  });
  const observations = [
    seen("two", "dump", "succeeded"),
    seen("two", "admin", "succeeded", 400_000),
    seen("ping", "sql", "failed"),
  ];
  box.write(".agents/health-observations.json", { observations });
  const { rows, report } = await doctor(box, arms, ["--capability", "dump"]);
  assert.deepEqual(rows.two.capabilities, {
    sql: "OPERATIONAL",
    admin: "CAPABILITY_UNKNOWN",
    dump: "EXECUTION_REPORTED",
  });
  assert.deepEqual([rows.ping.status, report.capability.arms.length], ["DEGRADED", 1]);
  const exits = { "one one:sql two:sql with:colon": 0, "two:dump": 1, "one ping": 1, "ping nope": 2, "one:admin": 2 };
  for (const [required, exit] of Object.entries(exits)) {
    assert.equal(
      (await box.run(["doctor", ...required.split(" ").flatMap((name) => ["--require", name])])).code,
      exit,
      required,
    );
  }
  assert.match((await box.run(["doctor", "--capability", "typo"])).stderr, /No arm declares "typo"/);
});

Deno.test("secrets that a tool repeats never reach the output", async () => {
  using box = sandbox();
  const arms = {
    env: { env: { ANY: "${SOMETHING}" }, health_check: 'echo "bad: $ANY" >&2; false' },
    shell: { health_check: 'echo "bad: $SOMETHING" >&2; false' },
    inline: { health_check: `API_TOKEN=hunter2 sh -c 'echo "bad: $API_TOKEN" >&2; false'` },
    joined: { type: "mcp", command: "sh", args: ["-c", 'echo "bad ${0#*=}" >&2', "--token=hunter2"] },
    pattern: { capability_check: "echo other", expect_match: "${SOMETHING}" },
    lines: { env: { KEY: "${LINES_KEY}" }, health_check: 'echo "$KEY" >&2; false' },
    url: {
      type: "mcp",
      command: "sh",
      args: ["-c", 'echo "no login pw-in-url at $0" >&2', "postgres://u:pw-in-url@h/db"],
    },
  };
  const { stdout } = await doctor(box, arms, [], {
    env: { SOMETHING: "hunter2; touch ran", LINES_KEY: "a-hunter2\nb-hunter2" },
  });
  assert.match(stdout, /bad: \[redacted\]/);
  assert.doesNotMatch(stdout, /unter2|pw-in-url/);
  assert.ok(!box.exists("ran"));
});

Deno.test("a broken arm is named by line and field and hides no other; rules alone are a healthy workspace", async () => {
  using box = sandbox();
  assert.equal((await box.run(["doctor"])).code, 2);
  const { code, statuses, report } = await doctor(box, { bad: { args: 3 }, good: work("true") });
  assert.deepEqual([code, statuses], [2, { good: "OPERATIONAL" }]);
  assert.match(report.problems[0].at, /mcp-cocktail\.json:5: arms\[0\]\.args/);
  for (const args of [["install", "bad"], ["setup"]]) {
    const { stdout, stderr } = await box.run(args);
    assert.match(stdout + stderr, /arms\[0\]\.args/);
  }
  box.write("mcp-cocktail.json", '{\n"arms": [}');
  assert.match((await box.run(["doctor"])).stderr, /mcp-cocktail\.json:2/);
  box.write("mcp-cocktail.json", "{}");
  await box.run(["setup"]);
  const rulesOnly = await box.run(["doctor"]);
  assert.equal(rulesOnly.code, 0);
  assert.match(rulesOnly.stdout, /rules loaded[^]*never seen to run/);
});

Deno.test("200 KB of JSON reaches a slow reader whole", async () => {
  using box = sandbox({
    "mcp-cocktail.json": { arms: Array.from({ length: 900 }, (_, n) => ({ id: `a${n}`, probe: "none" })) },
  });
  const { stdout } = await box.exec(["sh", "-c", "cocktail doctor --json | (sleep 1; cat)"]);
  assert.ok(stdout.length > 200_000);
  assert.equal(JSON.parse(stdout).arms.length, 900);
});

Deno.test("a command is found through PATHEXT", async () => {
  using box = sandbox();
  box.program("launcher.cmd", "true");
  assert.equal(
    (await doctor(box, { a: { command: "launcher" } }, [], { env: { PATHEXT: ".EXE;.CMD" } })).statuses.a,
    "INSTALLED_ONLY",
  );
});

Deno.test("Ctrl-C ends doctor and what it started", async () => {
  using box = sandbox({
    "mcp-cocktail.json": { arms: [{ id: "a", health_check: "sleep 300 & echo $! > pid; wait" }] },
  });
  await using doctor = box.start(["doctor"]);
  const pid = await eventually("the check runs", () => box.exists("pid") && Number(box.read("pid")));
  doctor.process.kill("SIGINT");
  await doctor.process.stdin.close();
  assert.equal((await doctor.process.output()).code, 130);
  await eventuallyGone(pid);
});
