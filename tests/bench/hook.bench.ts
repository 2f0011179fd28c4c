import assert from "node:assert/strict";
import { packageBin, required } from "../live/support/packages.ts";
import { payload } from "../support/hook.ts";
import { COCKTAIL, type Sandbox, sandbox } from "../support/sandbox.ts";
import { type Figure, interleaved, ratio } from "./measure.ts";
import { COMMANDS, ruleFile } from "./rule-sets.ts";

async function whole(box: Sandbox, [command, ...args]: readonly string[], line: string): Promise<string> {
  const child = new Deno.Command(command, {
    args,
    cwd: box.project,
    env: box.env,
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  await new Blob([JSON.stringify(payload(line, { cwd: box.project }))]).stream().pipeTo(child.stdin).catch(() => {});
  const { code, stdout } = await child.output();
  assert.equal(code, 0);
  return new TextDecoder().decode(stdout);
}

export default async function (): Promise<Figure[]> {
  using few = sandbox({ ...ruleFile(15), "empty.js": "" });
  using many = sandbox(ruleFile(1000));
  const check = [...COCKTAIL, "check"];
  const rival = [required("node"), await packageBin("cc-safety-net", "cc-safety-net"), "hook", "--claude-code"];
  assert.match(await whole(many, check, "tool984 sync"), /Tool 984/);
  assert.match(await whole(few, rival, "git reset --hard"), /deny/);
  const figures: Figure[] = [];
  for (const [kind, line] of Object.entries(COMMANDS)) {
    const ms = await interleaved({
      empty: () => whole(few, [Deno.execPath(), "run", "--quiet", "--no-config", "empty.js"], line),
      few: () => whole(few, check, line),
      many: () => whole(many, check, line),
      rival: () => whole(few, rival, line),
    }, { rounds: 50, warmUp: 5 });
    figures.push(
      { name: `${kind}, 15 rules / empty script`, ...ratio(ms.few, ms.empty), atMost: 1.5 },
      { name: `${kind}, 1,000 rules / empty script`, ...ratio(ms.many, ms.empty), atMost: 2 },
      { name: `${kind}, cc-safety-net / 15 rules`, ...ratio(ms.rival, ms.few), atLeast: 3 },
    );
  }
  return figures;
}
