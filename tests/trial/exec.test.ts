import assert from "node:assert/strict";
import { FIXTURES } from "../support/sandbox.ts";
import { payload, rule } from "../support/hook.ts";
import { arm, attemptsOf, edit, execArgs, LEASE, planned, scorecard, stateIn, trialIn } from "./support.ts";

const log = (step: string) => `echo ${step} $COCKTAIL_TRIAL $COCKTAIL_ARM $COCKTAIL_STAGE >> log`;

Deno.test("arms alternate, verify has the last word, and a wrong answer is final but opens no circuit", async () => {
  using box = planned({ repeat: 3, reset: log("reset"), verify: `${log("verify")}; grep -qx "I am a"` });
  const meta = "docs/trials/T/trial-meta.json";
  const agent = `${
    log("agent")
  }; cat > brief; echo '{"task_description":"x","verify":"true"}' > ${meta}; echo I am $COCKTAIL_ARM`;
  const dry = await box.run(execArgs(agent, "--dry-run"));
  assert.match(dry.stdout, /6 stages to run[^]*grep -qx/);
  assert.ok(!box.exists("log") && !box.exists(".agents"));

  for (const _ of [1, 2]) assert.equal((await box.run(execArgs(agent))).code, 0);
  const turns = ["", "-r2", "-r3"].flatMap((round) => ["a", "b"].map((arm) => `T ${arm} arm-${arm}${round}\n`));
  assert.equal(box.read("log"), turns.map((turn) => `reset ${turn}agent ${turn}verify ${turn}`).join(""));
  assert.equal(box.read("brief"), box.read("docs/trials/T/brief-b-r3.md").split("\n## Lease")[0]);
  assert.deepEqual(attemptsOf(box).map(({ verified }) => verified), [true, false, true, false, true, false]);
  assert.equal(stateIn(box).circuits["b:sql"].consecutive_failures, 0);
  const { arms: [a, b], verdict } = await scorecard(box);
  assert.deepEqual([a.runs, a.successes, b.runs, b.successes, b.refuted_claims, b.median_calls], [3, 3, 3, 0, 3, null]);
  assert.match(verdict, /no clear winner/);
});

Deno.test("launch failures open a circuit, an arm that is down is skipped, and both can be resumed", async () => {
  using box = planned({ repeat: 3, verify: "true" }, [arm("a"), arm("down", { health_check: "test -f up" })]);
  const { code, stdout } = await box.run(execArgs("no-such-agent", "--json"));
  const outcomes = JSON.parse(stdout).results.map(({ outcome }) => outcome).join(" ");
  assert.deepEqual([code, outcomes], [1, "failed skipped failed skipped blocked skipped"]);
  assert.deepEqual((await scorecard(box)).arms.map(({ verdict }) => verdict), ["untested", "untested"]);
  box.write("up", "");
  assert.equal((await box.run(execArgs("true", "--retry"))).code, 0);
  assert.deepEqual((await scorecard(box)).arms.map(({ successes }) => successes), [3, 3]);
});

Deno.test("a failed reset starts no agent and frees the lease", async () => {
  using box = planned({ reset: "echo no database; false" });
  assert.match((await box.run(execArgs("touch ran"))).stderr, /reset_failed[^]*no database/);
  assert.deepEqual([box.exists("ran"), box.exists(LEASE), attemptsOf(box)], [false, false, []]);
});

Deno.test("with no verify a result is self-reported, and no secret is recorded", async () => {
  using box = planned({}, [arm("a", { env: { LOGIN: "${SHOP_LOGIN}" } }), arm("b")]);
  const agent = 'echo "saw $LOGIN"; [ $COCKTAIL_ARM = a ] || echo "**Verdict:** Failure" > docs/trials/T/b.md';
  await box.run(execArgs(agent), { env: { SHOP_LOGIN: "plain-looking" } });
  assert.equal(attemptsOf(box)[0].evidence[0].summary, "saw [redacted]");
  const scores = (await scorecard(box)).arms.map(({ runs, self_reported }) => [runs, self_reported.successes]);
  assert.deepEqual(scores, [[0, 1], [0, 0]]);
});

for (
  const [adapter, folder, cost] of [["claude", "claude-code", 0.0048], ["codex", "codex", null], [
    "gemini",
    "gemini-cli",
    null,
  ]] as const
) {
  Deno.test(`${adapter}'s recorded stream gives its tokens, calls and traps, and which arms it used`, async () => {
    const arms = [arm("ls", { command: "ls" }), { id: "tickets", api: "linear", probe: "none" }];
    using box = planned({ verify: "true" }, arms);
    box.write("traps.json", { rules: [rule("ls")] });
    box.program(adapter, `echo "$@" >> argv; cat '${FIXTURES}/harness/${folder}/headless-stdout.jsonl'`);
    await box.run(["trial", "exec", "T", "--adapter", adapter, "--", "--model", "m"]);
    const [own, other] = attemptsOf(box).map(({ run }) => run);
    assert.deepEqual([own.tokens, own.cost_usd, own.traps, own.used_arm], [880, cost, ["ls"], true]);
    assert.equal(own.calls, adapter === "codex" ? 6 : 7);
    assert.deepEqual([other.used_arm, other.other_arms], [false, ["ls"]]);
    assert.deepEqual((await scorecard(box)).arms.map(({ runs, uncounted }) => [runs, uncounted]), [[1, 0], [0, 1]]);
    assert.match(
      box.read("argv"),
      adapter === "claude" ? /Bash\(cocktail api call linear \*\).* --model m\n$/ : / --model m\n$/,
    );
    assert.doesNotMatch(box.read("argv"), /danger|bypass|--sandbox|yolo/i);
  });
}

Deno.test("a harness is sent to the server that doctor probes, and its entry's secrets are masked", async () => {
  const at = (path: string) => `http://127.0.0.1:1/${path}`;
  const server = (id: string, fields = {}) => ({ id, type: "mcp", health_check: at(id), ...fields });
  using box = planned({}, [
    server("own", { headers: { "X-Own": "mine" } }),
    server("lent"),
    server("moved"),
    server("page", { probe: "http" }),
    { id: "local", type: "mcp" },
  ]);
  box.write(".mcp.json", {
    mcpServers: {
      own: { type: "http", url: at("other") },
      lent: { type: "http", url: at("lent"), headers: { "X-Lent": "theirs" } },
      moved: { type: "http", url: "http://127.0.0.1:2/", headers: { "X-Lent": "theirs" } },
      local: { command: "db", args: ["--token", "plain-looking"] },
    },
  });
  const { stdout } = await box.run(["trial", "exec", "T", "--adapter", "claude", "--dry-run", "--json"]);
  const given = JSON.parse(stdout).stages.map(({ arm, argv }) => {
    const entry = argv && JSON.parse(argv[argv.indexOf("--mcp-config") + 1]).mcpServers[arm];
    return entry && (entry.args ?? [entry.url, ...Object.keys(entry.headers)]);
  });
  assert.deepEqual(given, [[at("own"), "X-Own"], [at("lent"), "X-Lent"], [at("moved")], null, [
    "--token",
    "[redacted]",
  ]]);
});

Deno.test("an agent cannot change the check for a later run, nor give a stage its verdict", async () => {
  using box = planned({ verify: "false" });
  box.write("forged/trial-meta.json", { ...box.readJson("docs/trials/T/trial-meta.json"), verify: "true" });
  const place = { id: "0000000000001-00000000", plan: trialIn(box).plan.digest, stage: "arm-b", arm: "b" };
  box.write("forged/attempts/mine.json", { ...place, outcome: "succeeded", verified: true });
  assert.equal((await box.run(execArgs("cp -R forged/* docs/trials/T; exit 127"))).code, 1);
  await box.run(execArgs("true"));
  assert.deepEqual((await scorecard(box)).arms.map(({ runs, successes }) => [runs, successes]), [[1, 0], [1, 0]]);
});

Deno.test("a reset that removes the lease is named as a likely cause", async () => {
  using box = planned({ reset: "rm -rf .agents" });
  assert.match((await box.run(execArgs("touch ran"))).stderr, /lease_lost[^]*must spare \.agents\/leases/);
  assert.ok(!box.exists("ran"));
});

const COMMIT = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm plan";

for (
  const [who, reset, agent] of [
    ["a reset", "git clean -qfd", "true"],
    ["an edit", "true", 'for file in docs/trials/T/attempts/*; do echo >"$file"; done; true'],
    ["a removal of the folder", "rm -r docs", "rm -r docs"],
  ]
) {
  Deno.test(`${who} cannot take back the trial's own records`, async () => {
    using box = planned({ verify: "true", reset, repeat: 2 });
    await box.exec(["sh", "-c", COMMIT]);
    const { code, stderr } = await box.run(execArgs(agent));
    assert.equal(code, 0, stderr);
    assert.deepEqual((await scorecard(box)).arms.map(({ successes }) => successes), [2, 2]);
    assert.ok(!box.exists(LEASE));
  });
}

Deno.test("a verify command that cannot start is pointed out, and its secret is not shown", async () => {
  using box = planned({ verify: "PGPASSWORD=hunter2 ./misspelt.sh" });
  const { stdout } = await box.run(execArgs("true"));
  assert.match(stdout, /exited\s+with\s+127[^]*misspelt/);
  const [{ name }] = Deno.readDirSync(box.path("docs/trials/T/attempts"));
  edit(box, `docs/trials/T/attempts/${name}`, ({ run }) => run.adapter = "claude");
  const card = await box.run(["scorecard", "--html", "--json"]);
  assert.match(
    JSON.parse(card.stdout).cautions.join(),
    /In 2 runs of T, verify.*under (claude and command|command and claude)/,
  );
  assert.doesNotMatch(stdout + card.stdout + box.read("docs/tooling-scorecard.html"), /hunter2/);
});

Deno.test("a call that the hook stopped counts as a call in Codex too, whose output leaves it out", async () => {
  using box = planned({ verify: "true" }, [arm("ls", { command: "ls" })]);
  box.write("traps.json", { rules: [rule("top", { action: "deny" })] });
  box.write("call.json", payload("top"));
  box.program(
    "codex",
    `cocktail check --harness codex <call.json >&2; cat '${FIXTURES}/harness/codex/headless-stdout.jsonl'`,
  );
  await box.run(["trial", "exec", "T", "--adapter", "codex"]);
  assert.deepEqual(attemptsOf(box).map(({ run }) => [run.calls, run.traps]), [[7, ["top"]]]);
});

Deno.test("no agent starts if its attempt would be stored outside the project", async () => {
  using box = planned();
  Deno.symlinkSync(box.home, box.path("docs/trials/T/attempts"));
  assert.match((await box.run(execArgs("touch ran"))).stderr, /outside_project/);
  assert.deepEqual([box.exists("ran"), box.exists(LEASE)], [false, false]);
});
