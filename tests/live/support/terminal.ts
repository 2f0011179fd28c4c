// A real pseudo-terminal.
import assert from "node:assert/strict";
import { start } from "../../../lib/sys/process.ts";
import { within } from "../../../lib/sys/promises.ts";
import { eventually } from "../../support/processes.ts";
import type { Sandbox } from "../../support/sandbox.ts";

/** Types each answer once its question has appeared, and gives all that the terminal showed. */
export async function converse(box: Sandbox, command: string, answers: Record<string, string>): Promise<string> {
  const args = Deno.build.os === "darwin" ? ["-q", "/dev/null", "sh", "-c", command] : ["-qec", command, "/dev/null"];
  await using child = start(["script", ...args], {
    cwd: box.project,
    env: box.env,
    clearEnv: true,
    stdin: "piped",
    stderr: "null",
  });
  let screen = "";
  const shown = child.process.stdout.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => void (screen += text) }));
  const keys = child.process.stdin.getWriter();
  for (const [question, answer] of Object.entries(answers)) {
    await eventually(`it asks "${question}"`, () => screen.includes(question));
    await keys.write(new TextEncoder().encode(`${answer}\r`));
  }
  assert.ok(await within(child.process.status, 30_000), screen);
  await Promise.all([shown, keys.close()]);
  return screen;
}
