// Passes over the rules that a call cannot spring, without parsing it. On the hook's path, before the parser is loaded.
import { commandLine, type ToolCall } from "../event/call.ts";
import type { ToolEvent } from "../event/event.ts";
import { folded } from "../event/names.ts";
import type { OtherNames } from "../event/other-names.ts";
import type { Test } from "./conditions/table.ts";
import type { Rule } from "./rule.ts";
import { Budget, withinLimits } from "./budget.ts";
import { type Facts, unsureKey } from "./facts.ts";
import { rulesWithNeedlesIn, wordsOfFacts } from "./needles.ts";

type Outline = Pick<Rule, "needles" | "afterCall" | "output" | "earlier" | "base" | "foreignSources">;

/** Looking up each word of a longer line costs more than parsing it. */
const MAX_ROUGH_LINE = 2000;
/** A `$` or an escape may put words together, and PowerShell's reader supplies words of its own. */
const HIDES_WORDS = ["$", "\\", "`", "pwsh", "powershell", "cmd", "iex", "invoke_expression"];
const EARLIER = { action: "warn", lesson: "", cooldownSeconds: 0, ignoresReading: true } as const;

/** The rules whose words the call holds, and whose output its result does. */
export function suspectsOf<T extends Outline>(
  rules: readonly T[],
  { call, result }: ToolEvent,
  facts: Facts,
  otherNames: OtherNames,
): T[] {
  if (rules.length === 0) return [];
  const rough = roughHaystack(call, otherNames);
  const budget = new Budget();
  const fitsResult = ({ output }: T) =>
    result && (!output || withinLimits(() => budget.share().search(output, result.output)) !== false);
  return (rough === undefined ? rules : rulesWithNeedlesIn(`${rough} ${wordsOfFacts(facts)}`, rules))
    .filter((rule) => !rule.afterCall || fitsResult(rule));
}

/**
 * The `earlier` conditions that a finished call could meet, each as two rules. One has the condition's key for its id,
 * and the other fires where the call does not tell whether the command succeeded.
 */
export function earlierAsRules(rules: readonly Outline[], { result }: ToolEvent): Rule[] {
  if (!result || !["ok", "failed", "unknown"].includes(result.outcome)) return [];
  return rules.filter(({ earlier }) => earlier).flatMap(({ earlier = [], base, foreignSources: unheededSources }) =>
    earlier.flatMap(({ key, test, needles }) =>
      [true, false].map((surely): Rule => {
        const when: Test = { is: "all", of: [test, { is: "succeeded", surely }] };
        return { ...EARLIER, id: surely ? key : unsureKey(key), when, needles, base, unheededSources };
      })
    )
  );
}

/** A haystack that holds every word of the real one. Undefined where only parsing can tell what those are. */
function roughHaystack(call: ToolCall, otherNames: OtherNames): string | undefined {
  const line = commandLine(call);
  if (line === undefined || line.length > MAX_ROUGH_LINE || call.tool === "PowerShell") return undefined;
  const text = folded(line.replaceAll('"', "").replaceAll("'", ""));
  if (HIDES_WORDS.some((mark) => text.includes(mark))) return undefined;
  const others = text.split(/\W/).filter((word) => Object.hasOwn(otherNames, word)).map((word) => otherNames[word]);
  return `${folded([call.tool, ...call.aliases ?? []].join(" "))} ${others.join(" ")} ${text}`;
}
