import assert from "node:assert/strict";
import { userStateDir } from "../../lib/sys/home.ts";
import { SETTLE_MS } from "../../lib/trial/hash-cache.ts";
import { takeInventory } from "../../lib/trial/inventory.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { type Figure, interleaved, ratio } from "./measure.ts";

const FILE_BYTES = 8 * 1024;

function fill(box: Sandbox, count: number): void {
  const bytes = new Uint8Array(FILE_BYTES);
  for (let index = 0; index < count; index++) {
    box.write(`src/part${Math.floor(index / 100)}/file${index}.dat`, crypto.getRandomValues(bytes));
  }
}

export default async function (): Promise<Figure[]> {
  using small = sandbox();
  using large = sandbox();
  const [few, many] = [12_500, 50_000];
  fill(small, few);
  fill(large, many);
  await new Promise((resume) => setTimeout(resume, SETTLE_MS));
  const original = Deno.env.get("XDG_STATE_HOME") ?? "";
  Deno.env.set("XDG_STATE_HOME", large.home);
  const second = async (box: Sandbox, count: number) =>
    assert.equal((await takeInventory(box.project, [])).files.length, count);
  const first = (box: Sandbox, count: number) => {
    Deno.mkdirSync(userStateDir(), { recursive: true });
    Deno.removeSync(userStateDir(), { recursive: true });
    return second(box, count);
  };
  try {
    const ms = await interleaved({
      first: () => first(large, many),
      second: () => second(large, many),
      smallFirst: () => first(small, few),
      smallSecond: () => second(small, few),
    }, { rounds: 5, warmUp: 1 });
    const perFile = (all: number, some: number) => ratio(all / many * 1000, some / few * 1000, "µs");
    return [
      { name: "50,000 files of 8 KB: second / first", ...ratio(ms.second, ms.first), atMost: 1 / 3 },
      { name: "first, per file: 50,000 / 12,500", ...perFile(ms.first, ms.smallFirst), atMost: 1.5 },
      { name: "second, per file: 50,000 / 12,500", ...perFile(ms.second, ms.smallSecond), atMost: 1.5 },
    ];
  } finally {
    Deno.env.set("XDG_STATE_HOME", original);
  }
}
