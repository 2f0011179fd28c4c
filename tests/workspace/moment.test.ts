import assert from "node:assert/strict";
import * as fc from "fast-check";
import { atOneMoment, fromLooks, oncePerMoment } from "../../lib/workspace/moment.ts";
import { SEEDED } from "../support/property.ts";

const NAMES = ["a", "b", "c", "d"];
const UNREADABLE = "!";

/** Files that each name another, and what is worked out from them in two steps. */
function world(keep: typeof fromLooks) {
  const files = new Map(NAMES.map((name) => [name, name]));
  let derived = 0;
  const read = oncePerMoment((name) => {
    if (files.get(name) === UNREADABLE) throw new Error("unreadable");
    return files.get(name);
  });
  const twoOn = keep((name) => {
    try {
      return read(read(name));
    } catch {
      return "a";
    }
  });
  const trail = keep((name) => (derived++, [twoOn(name), twoOn(twoOn(name))]));
  return { files, trail, derived: () => derived };
}

Deno.test("what is kept from looks is what would be worked out afresh, in a moment and outside one", () => {
  const name = fc.constantFrom(...NAMES);
  const step = fc.tuple(name, fc.constantFrom(...NAMES, UNREADABLE), name, fc.boolean());
  fc.assert(
    fc.property(fc.array(step, { maxLength: 30 }), (steps) => {
      const [kept, fresh] = [world(fromLooks), world((derive) => derive)];
      for (const [file, text, asked, inMoment] of steps) {
        for (const { files } of [kept, fresh]) files.set(file, text);
        const ask = () => [kept.trail(asked), kept.trail(file)];
        assert.deepEqual(inMoment ? atOneMoment(ask) : ask(), [fresh.trail(asked), fresh.trail(file)]);
      }
    }),
    SEEDED,
  );
});

Deno.test("it is worked out again only when one of its own looks has another answer", () => {
  const { files, trail, derived } = world(fromLooks);
  const first = trail("a");
  files.set("b", "c");
  assert.deepEqual([trail("a") === first, derived()], [true, 1]);
  files.set("a", "b");
  assert.deepEqual([trail("a"), derived()], [["c", "c"], 2]);
});
