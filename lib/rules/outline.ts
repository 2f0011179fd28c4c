// A call concerns few rules, so the hook parses only an outline of each until it does. On the hook's path.
import { mergePrograms } from "../shell/program.ts";
import { fingerprint } from "../sys/text.ts";
import type { Rule } from "./compiled.ts";
import type { ActiveRules } from "./load.ts";
import { type Strictness, strictnessOf } from "./loosening.ts";

/** As much of a rule as it takes to pass over it. */
export type Outline = Pick<Rule, "needles" | "afterCall" | "output" | "earlier" | "base">;

/** All that a cache holds besides the rules' own text. */
export interface Summary extends Omit<ActiveRules, "rules"> {
  outlines: (Outline & { at: number })[];
  /** A fingerprint of each part of `strictnessByScope`. */
  digests: Record<string, string>;
}

export interface OutlinedRules extends Summary, ActiveRules {
  whole(outline: { at: number }): Rule;
}

/** How strict the rules are: under "" those that hold everywhere, and under its folder those of each nested file. */
export function strictnessByScope({ rules, programSources = [] }: ActiveRules): Record<string, Strictness> {
  const scopeOf = ({ nested, base }: Rule) => nested && base || "";
  const described = programSources.filter(({ builtIn }) => !builtIn);
  const scopes = new Set(["", ...rules.map(scopeOf), ...described.map(({ scope = "" }) => scope)]);
  return Object.fromEntries([...scopes].map((scope) => {
    const programs = described.filter((source) => (source.scope ?? "") === scope).map(({ programs }) => programs);
    return [scope, strictnessOf(rules.filter((rule) => scopeOf(rule) === scope), mergePrograms(...programs))];
  }));
}

export function summarize(active: ActiveRules): Summary {
  const { rules, ...rest } = active;
  const digests = Object.entries(strictnessByScope(active)).map((
    [scope, it],
  ) => [scope, fingerprint(JSON.stringify(it))]);
  const outlines = rules.map(({ needles, afterCall, output, earlier, base }, at) => (
    { at, needles, afterCall, output, earlier, base: earlier && base }
  ));
  return { ...rest, outlines, digests: Object.fromEntries(digests) };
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
