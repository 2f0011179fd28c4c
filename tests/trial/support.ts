import assert from "node:assert/strict";
import { writeAttempt } from "../../lib/trial/attempts.ts";
import { planSuite, planTask } from "../../lib/trial/plan/create.ts";
import type { Stage } from "../../lib/trial/plan/plan.ts";
import type { PlanOptions } from "../../lib/trial/plan/resolve.ts";
import { readSuite } from "../../lib/trial/plan/suite.ts";
import { attemptId } from "../../lib/trial/schema.ts";
import { status } from "../../lib/trial/status.ts";
import { openTrial } from "../../lib/trial/store.ts";
import { findWorkspace } from "../../lib/workspace/locate.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";

export const LEASE = ".agents/leases/unity-editor-workspace.json";
export const STATE = "docs/trials/T/trial-state.json";
export const EVIDENCE = ["--evidence", '{"kind":"read-back","summary":"seen"}'];
export const arm = (id: string, fields: object = {}) => ({
  id,
  command: "sh",
  capabilities: ["cli", "sql"],
  ...fields,
});

/** A sandbox with the trial T planned for these arms. */
export function planned(options: PlanOptions = {}, arms: object[] = [arm("a"), arm("b")]): Sandbox {
  const box = sandbox({ "mcp-cocktail.json": { name: "shop", arms } });
  planTask(findWorkspace(box.project), "T", "Count the orders", options);
  return box;
}

export const tasksNamed = (...ids: string[]) => ids.map((id) => ({ id, task: `Do ${id}`, verify: "true" }));

/** A sandbox in which the suite T is planned. */
export function plannedSuite(suite: object, arms: object[] = [arm("a"), arm("b")]): Sandbox {
  const box = sandbox({ "mcp-cocktail.json": { name: "shop", arms }, "suite.json": { id: "T", ...suite } });
  planSuite(findWorkspace(box.project), readSuite(box.path("suite.json")));
  return box;
}

export const trialIn = (box: Sandbox, id = "T") => openTrial(findWorkspace(box.project), id);
export const stateIn = (box: Sandbox, id = "T") => status(trialIn(box, id)).state;

let clock = Date.now() - 3_600_000;

/** Stores a verified attempt at each stage for which `runOf` gives a result, without starting anything. */
export function recordRuns(box: Sandbox, runOf: (stage: Stage) => { passed: boolean } | false, id = "T"): void {
  const trial = trialIn(box, id);
  const unseen = { tokens: null, cost_usd: null, calls: null, traps: null, used_arm: null, other_arms: [] };
  for (const stage of trial.plan.stages) {
    const given = runOf(stage);
    if (!given) continue;
    const { passed, shard, ...measured } = given;
    writeAttempt(trial, {
      id: attemptId(clock++),
      plan: trial.plan.digest,
      stage: stage.id,
      arm: stage.arm,
      shard,
      finished_at: new Date(clock).toISOString(),
      outcome: passed ? "succeeded" : "failed",
      verified: passed,
      run: { adapter: "command", ms: 1000, fault: null, claimed: "succeeded", ...unseen, ...measured },
    });
  }
}

/** The lifecycle of one trial, through the CLI. */
export function lifecycle(box: Sandbox, id = "T") {
  const call = async (action: string, ...flags: string[]) => {
    const { code, stdout, stderr } = await box.run(["trial", action, id, ...flags]);
    const reply = JSON.parse(stdout || assert.fail(stderr));
    assert.equal(code, reply.ok ? 0 : 2);
    return reply;
  };
  const ok = async (action: string, ...flags: string[]) => {
    const { result, error } = await call(action, ...flags);
    return result ?? assert.fail(error);
  };
  const refused = async (why: RegExp, action: string, ...flags: string[]) => {
    const { error = "it was accepted" } = await call(action, ...flags);
    assert.match(error, why);
    return error;
  };
  return { call, ok, refused };
}

export const turn = (
  token: string,
  arm: string,
  stage = `arm-${arm}`,
) => ["--token", token, "--stage", stage, "--arm", arm];

export function edit(box: Sandbox, file: string, change: (value) => void): void {
  const value = box.readJson(file);
  change(value);
  box.write(file, value);
}

export const expire = (box: Sandbox) => edit(box, LEASE, (lease) => lease.expires_at_epoch = 1);
export const execArgs = (
  command: string,
  ...flags: string[]
) => ["trial", "exec", "T", "--adapter", "command", "--command", command, ...flags];
export const attemptsOf = (box: Sandbox) => stateIn(box).stages.flatMap(({ attempts }) => attempts);
export const scorecard = async (box: Sandbox) => JSON.parse((await box.run(["scorecard", "--json"])).stdout);
