// A call concerns few rules, so the hook parses only an outline of each until it does. On the hook's path.
import { fingerprint } from "../sys/text.ts";
import type { Rule } from "../guard/rule.ts";
import type { ActiveRules } from "./load.ts";
import { strictnessOf } from "./loosening.ts";

/** As much of a rule as it takes to pass over it. */
export type Outline = Pick<
  Rule,
  "needles" | "afterCall" | "output" | "earlier" | "base" | "foreignSources" | "needsServer"
>;

/** All that a cache holds besides the rules' own text. */
export interface Summary extends Omit<ActiveRules, "rules"> {
  outlines: (Outline & { at: number })[];
  /** Equal for rules that are equally strict. */
  digest: string;
}

export interface OutlinedRules extends Summary, ActiveRules {
  whole(outline: { at: number }): Rule;
}

export function summarize(active: ActiveRules): Summary {
  const { rules, ...rest } = active;
  const outlines = rules.map(({ needles, afterCall, output, needsServer, earlier, base, foreignSources }, at) => (
    { at, needles, afterCall, output, needsServer, ...earlier && { earlier, base, foreignSources } }
  ));
  return { ...rest, outlines, digest: fingerprint(JSON.stringify(strictnessOf(active))) };
}

/** @param texts Each rule as JSON. */
export function outlined(summary: Summary, texts: readonly string[]): OutlinedRules {
  const parsed = new Map<number, Rule>();
  const whole = ({ at }: { at: number }) => {
    const rule: Rule = parsed.get(at) ?? JSON.parse(texts[at] ?? "");
    parsed.set(at, rule);
    return rule;
  };
  return {
    ...summary,
    whole,
    get rules() {
      return summary.outlines.map(whole);
    },
  };
}
