// Conditions on how this call ended, and on what succeeded before it.
import { commandLine } from "../../event/call.ts";
import type { Command } from "../../shell/command.ts";
import { isRehearsal } from "../../shell/effects.ts";
import { fingerprint } from "../../sys/text.ts";
import { canonicalJson } from "../../sys/values.ts";
import { anyOf, failedKey, unsureKey } from "../facts.ts";
import { isAround } from "../../result/endings.ts";
import { readResult } from "../../result/read.ts";
import { hasKeys, ofCall, ofFact, type Testing } from "./entry.ts";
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
      const before = command
        ? commandsBefore(command, testing).filter((other) => mayRunFirst(other, command, testing))
        : [];
      const meets = (others: Command[]) => anyOf(others, (other) => testing.holds(test, other));
      const isRequired = meets(before.filter((other) => command && mustPassFirst(other, command, testing)));
      if (isRequired || !testing.readsFacts) return isRequired || undefined;
      const has = (mark: string) => testing.facts.earlier?.(mark);
      // After a failure, it is no longer enough that the command merely comes first.
      if (has(failedKey(key))) return testing.note("earlier", false) || isRequired;
      const comesFirst = meets(before);
      if (comesFirst) return true;
      const met = has(key);
      return anyOf(
        [comesFirst, testing.note("earlier", met === false && has(unsureKey(key)) ? undefined : met)],
        (truth) => truth,
      );
    },
    wording: ({ test }, wordingOf) => `earlier success of ${wordingOf(test)}`,
  }),
};

/** False for a command that has not ended by then, whose status a pipe throws away, or whose failure leads to this one. */
function mayRunFirst(other: Command, command: Command, testing: Testing): boolean {
  const isPiped = other.pipedTo.length > 0 && !commandLine(testing.subject.call)?.includes("pipefail");
  const joiners = joinersBetween(other, command, testing);
  const isAlternative = joiners.length > 0 && joiners.every((joiner) => joiner === "||");
  return !isAround(other, command) && !isRehearsal(other) && !other.background && !isPiped && !isAlternative;
}

/** Whether the command runs only if the other has passed. */
function mustPassFirst(other: Command, command: Command, testing: Testing): boolean {
  return other.passesWithCall || joinersBetween(other, command, testing).every((joiner) => joiner === "&&");
}

function joinersBetween(other: Command, command: Command, { subject: { commands }, budget }: Testing): string[] {
  budget.spend(commands.length / 8);
  return commands.slice(commands.indexOf(other) + 1, commands.indexOf(command) + 1)
    .map(({ joiner }) => joiner).filter((joiner) => joiner !== "" && joiner !== "|");
}
