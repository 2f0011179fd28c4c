// The corpus is a real Claude Code session, repeated with new ids. Its shell commands differ in their operands.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Argv } from "../../lib/sys/process.ts";
import { claudeFolder, SAMPLES } from "../learn/transcripts.ts";
import { COCKTAIL, type Sandbox, sandbox } from "../support/sandbox.ts";
import { type Figure, interleaved, ratio } from "./measure.ts";

const FILE_MB = 5;
const BARE = `let rows = 0;
for (const { name } of Deno.readDirSync(Deno.args[0])) {
  for (const line of Deno.readTextFileSync(Deno.args[0] + "/" + name).split("\\n")) if (line && JSON.parse(line)) rows++;
}
console.log(rows);`;
/** Runs a program, and prints its peak resident memory in KB to stderr. Deno itself may not read /proc. */
const PEAK = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // (1024 if sys.platform == "darwin" else 1), file=sys.stderr)`;

/** Gives a function that grows the corpus to a size, and returns how many sessions' worth it then has. */
function corpus(box: Sandbox): (megabytes: number) => number {
  const session = Deno.readTextFileSync(join(SAMPLES, "claude-code/transcript.jsonl"))
    .replaceAll("/home/dev/project", box.project);
  let [copies, files] = [0, 0];
  const copy = (n: number) =>
    session.replace(/(toolu|msg)_/g, `$1_${n}_`).replaceAll("no-such-file", `src/part${n}.ts`)
      .replaceAll("echo hello", `cd app && git log -n ${n} --oneline | head`).replaceAll("echo CASE", `echo ${n} CASE`);
  return (megabytes) => {
    for (; files * FILE_MB < megabytes; files++) {
      const text = Array.from({ length: Math.ceil(FILE_MB * 1e6 / session.length) }, () => copy(copies++)).join("");
      box.write(join(claudeFolder(box), `${files}.jsonl`), text);
    }
    return copies;
  };
}

export default async function (): Promise<Figure[]> {
  using box = sandbox({
    "bare.js": BARE,
    "mcp-cocktail.json": { arms: [{ id: "git" }, { id: "demo-db", type: "mcp" }] },
  });
  const growTo = corpus(box);
  const mine: Argv = [...COCKTAIL, "mine", "sweep", "--json"];
  const run = async (argv: Argv) => {
    const result = await box.exec(argv, { timeoutMs: 300_000 });
    assert.equal(result.code, 0, result.stderr);
    return result;
  };
  const peak = async (megabytes: number, atMost: number): Promise<Figure> => {
    const copies = growTo(megabytes);
    const { stdout, stderr } = await run(["python3", "-c", PEAK, ...mine]);
    const { calls, failures } = JSON.parse(stdout);
    assert.deepEqual([calls, failures], [copies * 7, copies * 2]);
    return {
      name: `peak memory on ${megabytes} MB`,
      value: Number(stderr) * 1024 / 1e6,
      unit: "MB",
      atMost,
      detail: `${calls} calls`,
    };
  };

  const small = await peak(200, 200);
  const times = await interleaved({
    mine: () => run(mine),
    bare: () => run([Deno.execPath(), "run", "--no-config", "--allow-read", "bare.js", claudeFolder(box)]),
  }, { rounds: 5, warmUp: 1 });
  return [
    { name: "mining 200 MB, to only parsing it", ...ratio(times.mine, times.bare), atMost: 2 },
    small,
    await peak(2000, 300),
  ];
}
