import assert from "node:assert/strict";
import * as fc from "fast-check";
import { folded } from "../../lib/event/names.ts";
import { hasNeedles } from "../../lib/event/needles.ts";
import { NeedleIndex, withNeedlesIn } from "../../lib/result/needle-index.ts";

const textOf = (characters: string, minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...characters), minLength, maxLength });

Deno.test("the index passes over no line that has an item's needles", () => {
  const needles = fc.array(fc.array(textOf("ab_ ", 1, 5), { minLength: 1, maxLength: 2 }), { maxLength: 2 });
  fc.assert(
    fc.property(fc.array(fc.record({ needles }), { maxLength: 5 }), textOf("aAbb-_ !é\r\n", 0, 60), (items, text) => {
      const index = new NeedleIndex(items);
      for (const { 0: line, index: start } of text.matchAll(/^.*/gm)) {
        const fits = ({ needles }) => hasNeedles(folded(line), needles);
        assert.deepEqual(index.itemsIn(text, start, start + line.length).filter(fits), items.filter(fits));
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

Deno.test("a list gives the same items once it has an index as it did before", () => {
  const needles = fc.array(fc.array(textOf("ab_ é😀\n", 1, 5), { maxLength: 2 }), { maxLength: 2 });
  const lists = fc.array(fc.record({ needles }), { minLength: 60, maxLength: 60 });
  const texts = fc.array(textOf("aAbb-_ É😀\n", 0, 40).map(folded), { minLength: 30, maxLength: 30 });
  fc.assert(
    fc.property(lists, texts, (items, texts) => {
      for (const text of texts) {
        assert.deepEqual(withNeedlesIn(text, items), items.filter(({ needles }) => hasNeedles(text, needles)));
      }
    }),
    { seed: 1, numRuns: 5 },
  );
});
