import type { ToolCall } from "../../event/call.ts";
import { exampleOf } from "../../rules/examples.ts";
import type { Condition } from "../../rules/schema.ts";
import { CocktailError } from "../../sys/errors.ts";
import { canonicalJson } from "../../sys/values.ts";
import { conventionFor } from "../derive/convention.ts";
import { fits } from "../derive/search.ts";
import { conjunction } from "../derive/terms.ts";
import { idOfCondition } from "../ids.ts";
import { isOnlyAName, type Proposal } from "./proposal.ts";

/**
 * The proposal with a rule that tells these calls apart, or with the reason why it has none. `blamed` is what their
 * error says was wrong, which is taken if it fits them. The rule fires on no call outside `scope`.
 */
export function ruleFromCalls(
  proposal: Proposal,
  trapped: readonly ToolCall[],
  safe: readonly ToolCall[],
  instead: string | undefined,
  { blamed, scope }: { blamed?: Condition; scope?: Condition },
): Proposal {
  const { summary: message, seen: evidence, pattern } = proposal;
  try {
    const { when, ignoresReading } = blamed && fits(blamed, false, trapped, safe)
      ? { when: blamed, ignoresReading: false }
      : conventionFor({ note: message, trapped, safe });
    if (isOnlyAName(when)) {
      return {
        ...proposal,
        reason: 'A rule would stop every use of it. If that is meant, see "cocktail rules add --help".',
      };
    }
    const id = idOfCondition(when);
    const rule = {
      id,
      message,
      ...(instead && { instead }),
      action: "pause" as const,
      ...(pattern && { pattern }),
      when: scope ? within(scope, when) : when,
      ...(!ignoresReading && { read_only_ignore: false }),
      examples: { fire: trapped.map(exampleOf), silent: safe.map(exampleOf) },
      evidence,
    };
    return { ...proposal, id, rule };
  } catch (error) {
    if (error instanceof CocktailError && error.code === "inseparable") return { ...proposal, reason: error.message };
    throw error;
  }
}

function within(scope: Condition, when: Condition): Condition {
  const said = new Set(Object.entries(scope).map(canonicalJson));
  return conjunction([
    scope,
    Object.fromEntries(Object.entries(when).filter((part) => !said.has(canonicalJson(part)))),
  ]);
}
