import assert from "node:assert/strict";
import { plan, type PlanOptions } from "../../lib/trial/plan.ts";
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
  plan(findWorkspace(box.project), "T", "Count the orders", options);
  return box;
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
export const attemptsOf = (box: Sandbox) => box.readJson(STATE).stages.flatMap(({ attempts }) => attempts);
export const scorecard = async (box: Sandbox) => JSON.parse((await box.run(["scorecard", "--json"])).stdout);
