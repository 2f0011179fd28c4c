import { identityOf, type ToolCall } from "../../event/call.ts";
import { exampleOf } from "../../rules/examples.ts";
import { CocktailError } from "../../sys/errors.ts";
import { scrub } from "../../sys/secrets/mod.ts";
import { plural } from "../../sys/text.ts";
import type { Condition, Example, RuleDefinition } from "../../rules/schema.ts";
import { distinct, scrubbed } from "../calls.ts";
import { idOfCondition } from "../ids.ts";
import { Hints } from "./hints.ts";
import { separate } from "./separate.ts";

export interface Labelled {
  note: string;
  trapped: readonly ToolCall[];
  safe: readonly ToolCall[];
}

type DerivedRule = Partial<RuleDefinition> & {
  id: string;
  message: string;
  when: Condition;
  examples: { fire: Example[]; silent: Example[] };
};

/** The weakest rule that fires on every trapped call and on no safe one. Throws `inseparable` when there is none. */
export function deriveRule({ note, ...given }: Labelled): DerivedRule {
  if (given.trapped.length === 0) {
    throw new CocktailError("inseparable", "There is no trapped call to derive a rule from", {
      hint: 'Give at least one under "trapped"',
    });
  }
  // The rule will be committed, so it is made only of what is left of the calls once they are scrubbed.
  const [trapped, safe] = [distinct(given.trapped.map(scrubbed)), distinct(given.safe.map(scrubbed))];
  const changed = (calls: readonly ToolCall[]) =>
    calls.filter((call) => identityOf(call) !== identityOf(scrubbed(call)));
  const message = scrub(note).trim();
  const { when, ignoresReading } = separate(trapped, safe, {
    trapped: changed(given.trapped),
    safe: changed(given.safe),
  }, new Hints(message));
  return {
    id: idOfCondition(when),
    message: message || "Calls like this one have gone wrong before.",
    action: "pause",
    when,
    ...(!ignoresReading && { read_only_ignore: false }),
    examples: { fire: trapped.map(exampleOf), silent: safe.map(exampleOf) },
    evidence: `The weakest rule consistent with ${
      plural(trapped.length + safe.length, "call")
    }: ${trapped.length} trapped, ${safe.length} safe.`,
  };
}
