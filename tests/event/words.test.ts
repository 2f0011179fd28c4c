import assert from "node:assert/strict";
import { posix } from "node:path";
import * as fc from "fast-check";
import { spellingsOf } from "../../lib/shell/arguments.ts";
import { enter } from "../../lib/shell/folder.ts";
import { listed } from "../../lib/shell/program.ts";
import { SEEDED } from "../support/property.ts";

const name = fc.string({ unit: fc.constantFrom(..."ab-"), minLength: 1, maxLength: 3 });

Deno.test("a list has its whole names, and no part of one", () => {
  fc.assert(
    fc.property(fc.array(name), fc.oneof(name, fc.constant("")), (names, asked) => {
      assert.equal(listed(names.join(" "), asked), names.includes(asked));
    }),
    SEEDED,
  );
});

Deno.test("a word's spellings are those of every group that has it", () => {
  fc.assert(
    fc.property(fc.array(fc.array(name, { minLength: 2, maxLength: 3 })), name, (groups, asked) => {
      const same = groups.map((group) => group.join("=")).join(" ");
      const expected = new Set([asked, ...groups.filter((group) => group.includes(asked)).flat()]);
      assert.deepEqual(spellingsOf({ description: { same } }, asked), [...expected]);
    }),
    SEEDED,
  );
});

Deno.test("a path leads where it would on a disk without links", () => {
  const path = fc.string({ unit: fc.constantFrom("/", "/", ".", "..", "a"), maxLength: 6 });
  fc.assert(
    fc.property(path, path, (folder, given) => {
      assert.equal(enter(`/${folder}`, given), posix.resolve(`/${folder}`, given));
    }),
    SEEDED,
  );
});
