import assert from "node:assert/strict";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { arm, edit, execArgs, planned, scorecard, trialIn } from "./support.ts";

const TASK = "Count the orders";
const CHECKS = { verify: "grep -qx 'I am a'", reset: "echo reset $COCKTAIL_TASK $COCKTAIL_ARM >> ../log" };
const AGENT = `cat >> ../log; echo I am $COCKTAIL_ARM; echo 'Usage: {"tokens": 40}'`;

/** Plans and runs the trial T. Stage ids, which the two forms spell differently, are replaced by their positions. */
async function wholeTrial(...planArgs: string[]) {
  using box = sandbox({
    "mcp-cocktail.json": { name: "shop", arms: [arm("a", { brief: "Mind the pager." }), arm("b")] },
    "suite.json": { repeat: 2, tasks: [{ id: "T", task: TASK, ...CHECKS }] },
  });
  assert.equal((await box.run(["plan", "T", ...planArgs])).code, 0);
  const { stages, tasks } = trialIn(box).plan;
  const run = JSON.parse((await box.run(execArgs(AGENT, "--json"))).stdout);
  const card = await scorecard(box);
  const varies = new Set(["ms", "median_ms", "started_at", "finished_at", "key"]);
  const comparable = (value: object) =>
    JSON.parse(JSON.stringify(value), (name, field) => {
      const position = stages.findIndex(({ id }) => id === field);
      return varies.has(name) ? undefined : position < 0 ? field : position;
    });
  for (const attempt of card.trials[0].attempts) attempt.id = attempt.plan = undefined;
  return { ...comparable({ tasks, stages, run, card }), log: box.read("../log") };
}

Deno.test("a one-task trial and a suite of that one task give the same plan, run and scorecard", async () => {
  const [byFlags, bySuite] = await Promise.all([
    wholeTrial(TASK, "--repeat", "2", "--verify", CHECKS.verify, "--reset", CHECKS.reset),
    wholeTrial("--suite", "suite.json"),
  ]);
  assert.deepEqual(byFlags, bySuite);
  assert.deepEqual(byFlags.run.results.map(({ verified }) => verified), [true, false, true, false]);
  assert.deepEqual([byFlags.card.trials[0].task, byFlags.card.trials[0].verify], [TASK, CHECKS.verify]);
  assert.match(byFlags.log, /^reset T a\n# Trial T: a\n[^]*Mind the pager/);
});

Deno.test("a stored brief says how to take the lease, and the agent that exec starts is not asked to", () => {
  using box = planned({}, [arm("a"), arm("b"), arm("c")]);
  const briefs = (box: Sandbox) => trialIn(box).plan.stages.map(({ brief }) => brief);
  const [brief] = briefs(box);
  const stored = box.read("docs/trials/T/brief-a.md");
  assert.doesNotMatch(brief, /lease/i);
  assert.ok(stored.startsWith(brief));
  assert.match(stored, /trial begin T --stage arm-a --arm a [^]*`docs\/trials\/T\/a\.md`/);

  edit(box, "docs/trials/T/trial-tasks.json", ([a, b, c]) => {
    a.task += "Be quick.";
    b.task = "Hold the lease.";
    c.task = "Release it.";
  });
  const [a, b, c] = briefs(box);
  assert.deepEqual([a, c], [`${brief}Be quick.`, "Release it."]);
  assert.match(b, /^Hold the lease\.[^]*skip the lease commands/);
});

Deno.test("the arms of a one-task trial run in the manifest's order, and those of a suite in its own", async () => {
  using box = planned({ arms: ["b", "a", "b"] });
  box.write("suite.json", { id: "S", arms: ["b", "a"], tasks: [{ id: "x", task: TASK }] });
  await box.run(["plan", "--suite", "suite.json"]);
  const stagesOf = (id: string) => trialIn(box, id).plan.stages.map(({ id }) => id);
  assert.deepEqual([stagesOf("T"), stagesOf("S")], [["arm-a", "arm-b"], ["x.b.1", "x.a.1"]]);
});
