// Two corpora. One is a real Claude Code session, repeated with new ids and operands. The other is made up to resemble
// daily work: 40,000 calls with outputs of a few KB, of which a tenth fail.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Argv } from "../../lib/sys/process.ts";
import { claudeFolder, SAMPLES } from "../learn/transcripts.ts";
import { COCKTAIL, type Sandbox, sandbox } from "../support/sandbox.ts";
import { addDailyWork, DAILY_CALLS } from "./daily-work.ts";
import { type Figure, interleaved, median, ratio } from "./measure.ts";

const FILE_MB = 5;
const BARE = `let rows = 0;
for (const { name } of Deno.readDirSync(Deno.args[0])) {
  for (const line of Deno.readTextFileSync(Deno.args[0] + "/" + name).split("\\n")) if (line && JSON.parse(line)) rows++;
}
console.log(rows);`;
/** Runs a program, and prints its peak memory in KB and its CPU time in ms to stderr. Deno itself may not read /proc. */
const USAGE = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss // (1024 if sys.platform == "darwin" else 1), (used.ru_utime + used.ru_stime) * 1000, file=sys.stderr)`;
const MINE: Argv = [...COCKTAIL, "mine", "sweep", "--json"];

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

async function measured(box: Sandbox, argv: Argv) {
  const { code, stdout, stderr } = await box.exec(["python3", "-c", USAGE, ...argv], { timeoutMs: 300_000 });
  assert.equal(code, 0, stderr);
  const [kilobytes, cpuMs] = stderr.split(" ").map(Number);
  return { ...JSON.parse(stdout), kilobytes, cpuMs };
}

async function toParsing(box: Sandbox, name: string): Promise<Figure[]> {
  const bare: Argv = [Deno.execPath(), "run", "--no-config", "--allow-read", "bare.js", claudeFolder(box)];
  const cpu = { mine: [] as number[], bare: [] as number[] };
  const times = await interleaved({
    mine: async () => cpu.mine.push((await measured(box, MINE)).cpuMs),
    bare: async () => cpu.bare.push((await measured(box, bare)).cpuMs),
  }, { rounds: 5, warmUp: 1 });
  return [
    { name: `mining ${name}, to only parsing it`, ...ratio(times.mine, times.bare), atMost: 2 },
    { name: "the same in CPU time", ...ratio(median(cpu.mine), median(cpu.bare)) },
  ];
}

const FILES = { "bare.js": BARE, "mcp-cocktail.json": { arms: [{ id: "git" }, { id: "demo-db", type: "mcp" }] } };

export async function speed(): Promise<Figure[]> {
  using box = sandbox(FILES);
  corpus(box)(200);
  using daily = sandbox(FILES);
  addDailyWork(daily);
  const { calls, failures } = await measured(daily, MINE);
  assert.deepEqual([calls, failures], [DAILY_CALLS, DAILY_CALLS / 10]);
  return [...await toParsing(box, "200 MB of one session"), ...await toParsing(daily, "200 MB of daily work")];
}

export async function memory(): Promise<Figure[]> {
  using box = sandbox(FILES);
  const growTo = corpus(box);
  const peak = async (megabytes: number, atMost: number): Promise<Figure> => {
    const copies = growTo(megabytes);
    const { calls, failures, kilobytes } = await measured(box, MINE);
    assert.deepEqual([calls, failures], [copies * 7, copies * 2]);
    const name = `peak memory on ${megabytes} MB`;
    return { name, value: kilobytes * 1024 / 1e6, unit: "MB", atMost, detail: `${calls} calls` };
  };
  return [await peak(200, 200), await peak(2000, 300)];
}

export default async (): Promise<Figure[]> => [...await speed(), ...await memory()];
