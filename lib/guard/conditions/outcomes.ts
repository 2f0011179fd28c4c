// Conditions on how this call ended, and on what succeeded before it.
import { isRehearsal } from "../../shell/effects.ts";
import { fingerprint } from "../../sys/text.ts";
import { canonicalJson } from "../../sys/values.ts";
import { anyOf, unsureKey } from "../facts.ts";
import { isAround } from "../../result/endings.ts";
import { readResult } from "../../result/read.ts";
import { hasKeys, ofCall, ofFact } from "./entry.ts";
import { commandsBefore } from "./relations.ts";
import { worded } from "./values.ts";

export const OUTCOMES = {
  result: ofFact({
    description: "How the call ended. Such a rule can only advise.",
    schema: ({ z, regex }) =>
      z.strictObject({ failed: z.boolean().optional(), matches: regex.optional() })
        .refine(hasKeys, "Give failed or matches"),
    // Output has many lines, and `^` and `$` are meant for each.
    compile: ({ failed, matches }, { regex }) => (
      { failed, matches: matches === undefined ? undefined : regex(`(?m)${matches}`, "matches") }
    ),
    holds: ({ failed, matches }, _, testing) => {
      const { result } = testing.subject;
      if (!result) return undefined;
      if (matches && !testing.budget.search(matches, result.output)) return false;
      const { subject, wordings } = testing;
      const outcome = testing.note(
        "result",
        readResult({ ...subject, result }, { wordings }, subject.commands).outcome,
      );
      if (failed === undefined) return true;
      return outcome === "ok" || outcome === "failed" ? failed === (outcome === "failed") : undefined;
    },
    wording: (test) => worded(test.failed === undefined ? "result" : test.failed ? "failure" : "success", test),
    afterCall: true,
  }),

  earlier: ofCall({
    description: "A command that has succeeded earlier in the session, or comes before it in this call.",
    schema: ({ condition }) => condition,
    // The session remembers the key, which is the same for the same condition in any rule and any run.
    compile: (condition, { another }) => ({ key: fingerprint(canonicalJson(condition)), test: another(condition) }),
    holds: ({ key, test }, command, testing) => {
      const before = command ? commandsBefore(command, testing).filter((other) => !isAround(other, command)) : [];
      const inThisCall = anyOf(before, (other) => !isRehearsal(other) && testing.holds(test, other));
      if (inThisCall || !testing.readsFacts) return inThisCall || undefined;
      const met = testing.facts.earlier?.(key);
      const isUnsure = met === false && testing.facts.earlier?.(unsureKey(key));
      return anyOf([inThisCall, testing.note("earlier", isUnsure ? undefined : met)], (truth) => truth);
    },
    wording: ({ test }, wordingOf) => `earlier success of ${wordingOf(test)}`,
  }),
};
