import assert from "node:assert/strict";
import { doctor } from "../doctor/support.ts";
import { sandbox } from "../support/sandbox.ts";
import { type Figure, interleaved, ratio } from "./measure.ts";

export default async function (): Promise<Figure[]> {
  using box = sandbox();
  const hanging = (count: number) => async () => {
    const arms = Array.from({ length: count }, (_, n) => [`a${n}`, { type: "mcp", command: "sleep", args: ["600"] }]);
    const { statuses } = await doctor(box, Object.fromEntries(arms), ["--timeout", "1"]);
    assert.deepEqual(Object.values(statuses), Array(count).fill("DEGRADED"));
  };
  const ms = await interleaved({ one: hanging(1), twelve: hanging(12) }, { rounds: 5, warmUp: 1 });
  return [{ name: "12 hanging arms / one", ...ratio(ms.twelve, ms.one), atMost: 1.5 }];
}
