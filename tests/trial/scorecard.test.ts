import assert from "node:assert/strict";
import { claimIn } from "../../lib/trial/brief.ts";
import { plan } from "../../lib/trial/plan.ts";
import { buildScorecard } from "../../lib/trial/score/scorecard.ts";
import { exactTest, interval } from "../../lib/trial/score/statistics.ts";
import { findWorkspace } from "../../lib/workspace/locate.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { arm, edit, execArgs, planned, STATE } from "./support.ts";

const cardOf = (box: Sandbox) => buildScorecard(findWorkspace(box.project));

/** Records a trial in which each arm passed so many of so many runs. */
function record(box: Sandbox, id: string, task: string, counts: Record<string, [number, number]>): void {
  plan(findWorkspace(box.project), id, task, { arms: Object.keys(counts), verify: "./check" });
  edit(box, `docs/trials/${id}/trial-state.json`, ({ stages }) => {
    for (const stage of stages) {
      const [successes, length] = counts[stage.assigned_arm];
      stage.attempts = Array.from({ length }, (_, run) => run < successes)
        .map((verified) => ({ arm: stage.assigned_arm, outcome: verified ? "succeeded" : "failed", verified }));
    }
  });
}

Deno.test("a report's verdict is read as a person would read it", () => {
  const cases = {
    "**Verdict:** Success": "succeeded",
    "## 5. Verdict\n\n✅ PASSED": "succeeded",
    "No error, no trap. Verdict: success.": "succeeded",
    "Verdict: Success\nOn a second look:\n- Final verdict - Failure": "failed",
    "Verdict: Partial success": "partial",
    "Verdict: Successfully failed to connect": undefined,
    "- Verdict (Success / Partial / Failure)": undefined,
    "I would like the verdict success": undefined,
  };
  for (const [report, claim] of Object.entries(cases)) assert.equal(claimIn(report), claim, report);
});

Deno.test("the interval and the test give the textbook figures", () => {
  assert.deepEqual(interval({ runs: 10, successes: 8 }), [0.4902, 0.9433]);
  assert.deepEqual(interval({ runs: 5, successes: 0 }), [0, 0.4345]);
  // Fisher's tea taster: 3 of 4 cups gives 34/70, and all 4 give 2/70.
  const tea = (right: number) => exactTest([[{ runs: 4, successes: right }, { runs: 4, successes: 4 - right }]]).p;
  assert.deepEqual([3, 4, 0].map((right) => Math.round(tea(right) * 7000)), [3400, 200, 200]);
});

Deno.test("arms are compared only on shared tasks, each task by itself", () => {
  using box = planned({}, [arm("a"), arm("b"), arm("c")]);
  record(box, "A", "easy", { a: [30, 30] });
  record(box, "B", "hard", { b: [0, 30] });
  assert.match(cardOf(box).verdict, /share no task/);
  record(box, "C", "easy", { b: [2, 2] });
  record(box, "D", "hard", { a: [0, 2] });
  assert.deepEqual(cardOf(box).arms.map(({ verdict }) => verdict), ["no clear winner", "no clear winner", "untested"]);
  record(box, "E", "telling", { a: [0, 5], b: [5, 5] });
  const { winner, arms: [a, b] } = cardOf(box);
  assert.deepEqual([winner, a.verdict, a.successes > b.successes], ["b", "loses to b", true]);
});

Deno.test("reports count as self-reported, other files as nothing, and a broken trial spoils no other", () => {
  using box = planned();
  for (const name of ["old/arm-a.md", "old/README.md", "T/a.md"]) {
    box.write(`docs/trials/${name}`, "**Verdict:** Success");
  }
  box.write("docs/trials/T/b.md", "Verdict: Successfully failed to connect");
  box.write("docs/trials/bad/trial-state.json", "{");
  const { arms, problems } = cardOf(box);
  assert.deepEqual(arms.map(({ id, runs, self_reported }) => [id, runs, self_reported.successes]), [["a", 0, 2], [
    "b",
    0,
    0,
  ]]);
  assert.deepEqual(problems.map(({ at }) => at), ["docs/trials/bad"]);
});

Deno.test("a report counts after a skipped attempt, and one that cannot be read spoils no other", () => {
  using box = planned();
  edit(box, STATE, ({ stages }) => stages[0].attempts = [{ arm: "a", outcome: "skipped" }]);
  box.write("docs/trials/T/a.md", "Verdict: Success");
  box.write("docs/trials/T/b.md", new Uint8Array([0xff, 0xfe]));
  assert.deepEqual(cardOf(box).arms.map((arm) => [arm.self_reported.successes, arm.uncounted]), [[1, 1], [0, 1]]);
});

Deno.test("the user's text and files are kept, and an arm's name stays text", async () => {
  using box = planned({}, [arm("a"), arm("x|<b>$&")]);
  const file = "docs/tooling-scorecard.md";
  box.write(file, "# Ours\n\n| Arm | Why |\n|---|---|\n| a | habit |");
  await box.run(["scorecard"]);
  box.write(file, `${box.read(file)}\nA last word.\n`);
  record(box, "U", "x", { a: [5, 5], "x|<b>$&": [0, 5] });
  box.write("index.html", "mine");
  const { stdout } = await box.run(["scorecard"], { env: { COLUMNS: "80" } });
  assert.ok(stdout.includes("57-100%") && stdout.split("\n").every((line) => line.length <= 80));
  assert.match(
    box.read(file),
    /^# Ours[^]*habit \|\n\n<!--[^]*\n\| x\\\|&lt;b>\$&amp; \| 0\/5 [^]*-->\n\nA last word\.\n$/,
  );
  assert.doesNotMatch(box.read(file), /are untested/);
  assert.deepEqual([(await box.run(["scorecard", "--html", "index.html"])).code, box.read("index.html")], [1, "mine"]);
});

Deno.test("measures that do not fit in 80 columns go on below", async () => {
  const id = "postgres-mcp-read-only-server";
  using box = planned({ verify: "true" }, [arm(id)]);
  await box.run(execArgs("true"));
  const measured = { tokens: 1_234_567, cost_usd: 0.0123, calls: 12, traps: ["x"] };
  edit(box, STATE, ({ stages }) => Object.assign(stages[0].attempts[0].run, measured));
  const { stdout } = await box.run(["scorecard"], { env: { COLUMNS: "80" } });
  assert.match(stdout, /1,234,567[^]*Refuted\n.* 0\/1\n/);
  assert.deepEqual(stdout.split("\n").filter(({ length }) => length > 80), []);
});
