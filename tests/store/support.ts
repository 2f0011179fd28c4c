import assert from "node:assert/strict";
import { hook, payload, rule } from "../support/hook.ts";
import { type RunIn, type Sandbox, sandbox } from "../support/sandbox.ts";

export const RULES = { rules: [rule("wipe", { action: "deny" }), rule("hang", { action: "pause" }), rule("slow")] };
export const project = () => sandbox({ "traps.json": RULES });
export const START = { hook_event_name: "SessionStart", session_id: "s1", source: "startup" };
export const DAY = 86_400_000;

/** The payload of a call that teaches the lesson `PROGRAM-fails`. */
export const notFound = (program: string, extra: object = {}) =>
  payload(program, {
    hook_event_name: "PostToolUseFailure",
    error: `Exit code 127\nbash: ${program}: command not found`,
    ...extra,
  });

export const teach = (box: Sandbox, program: string, how?: RunIn) => hook(box, notFound(program), how);

export async function json(box: Sandbox, args: string[], how?: RunIn) {
  const { code, stdout, stderr } = await box.run([...args, "--json"], how);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

export async function lessonIds(box: Sandbox, how?: RunIn): Promise<string[]> {
  return (await json(box, ["lessons"], how)).lessons.map(({ id }) => id).sort();
}

export async function sh(box: Sandbox, script: string): Promise<string> {
  const { code, stdout, stderr } = await box.exec(["sh", "-ec", script]);
  assert.equal(code, 0, stderr);
  return stdout;
}

export function makeOld(path: string, days: number): void {
  const then = new Date(Date.now() - days * DAY);
  Deno.utimeSync(path, then, then);
}
