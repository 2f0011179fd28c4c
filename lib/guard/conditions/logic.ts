// Conditions that combine others.
import { allOf, anyOf, negated } from "../facts.ts";
import { ofCall } from "./entry.ts";

export const LOGIC = {
  all: ofCall({
    description: "Each of these holds.",
    schema: ({ z, condition }) => z.array(condition).min(1),
    compile: (conditions, { inner }) => ({ of: inner(conditions) }),
    holds: ({ of }, command, testing) => allOf(of, (part) => testing.holds(part, command)),
    needles: ({ of }, needlesOf) => of.flatMap(needlesOf),
    wording: ({ of }, wordingOf) => of.map(wordingOf).join(" and "),
  }),

  any: ofCall({
    description: "At least one of these holds.",
    schema: ({ z, condition }) => z.array(condition).min(1),
    compile: (conditions, { inner }) => ({ of: inner(conditions) }),
    holds: ({ of }, command, testing) => anyOf(of, (part) => testing.holds(part, command)),
    needles: ({ of }, needlesOf) => {
      // One list from each alternative makes a list for the whole. Two such are kept: of their first lists and their last.
      const each = of.map(needlesOf);
      if (each.some((lists) => lists.length === 0)) return [];
      return [0, -1].map((end) => [...new Set(each.flatMap((lists) => lists.at(end) ?? []))]);
    },
    wording: ({ of }, wordingOf) => `(${of.map(wordingOf).join(", or ")})`,
  }),

  not: ofCall({
    description: "None of these holds.",
    schema: ({ oneOrMore, condition }) => oneOrMore(condition),
    compile: (conditions, { inner }) => inner(conditions).map((test) => ({ test })),
    holds: ({ test }, command, testing) => negated(testing.holds(test, command)),
    wording: ({ test }, wordingOf) => `no ${wordingOf(test)}`,
  }),
};
