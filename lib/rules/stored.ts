// Rules as the cache holds them. There may be a thousand, and a call has the needles of few. So the rest of a rule stays
// text until it is first asked for, which spares the hook most of its parsing.
import type { Needles } from "../event/needles.ts";
import type { Action, Rule } from "../guard/rule.ts";

/** What is needed only to try a rule. */
export type Body = Pick<
  Rule,
  "lesson" | "cooldownSeconds" | "ignoresReading" | "tool" | "target" | "when" | "letsThrough"
>;
type Outline = [id: string, action: Action, needles: Needles];
type Place = Pick<Rule, "origin" | "base">;

export interface StoredRules {
  /** Rules in a row that come from the same place, which is then named only once. */
  runs: (Place & { rules: (Outline | Rule)[] })[];
  /** As JSON, one for each outline. */
  bodies: string[];
}

export function storedFormOf(rules: readonly Rule[]): StoredRules {
  const { runs, bodies }: StoredRules = { runs: [], bodies: [] };
  for (const { origin, base, ...rule } of rules) {
    const { id, action, needles, lesson, cooldownSeconds, ignoresReading, tool, target, when, letsThrough, ...rest } =
      rule;
    const body: Body = { lesson, cooldownSeconds, ignoresReading, tool, target, when, letsThrough };
    // A rule with any other field, such as an obligation, may be needed without its needles, and stays whole.
    const isPlain = Object.values(rest).every((value) => value === undefined);
    if (isPlain) bodies.push(JSON.stringify(body));
    const stored: Outline | Rule = isPlain ? [id, action, needles] : rule;
    const last = runs.at(-1);
    if (last && last.base === base && JSON.stringify(last.origin) === JSON.stringify(origin)) last.rules.push(stored);
    else runs.push({ origin, base, rules: [stored] });
  }
  return { runs, bodies };
}

/** @param bodyAt Parses one of the bodies. With `atOnce` it is asked for all of them, and is not kept. */
export function rulesIn(runs: StoredRules["runs"], bodyAt: (index: number) => Body, { atOnce = false } = {}): Rule[] {
  let next = 0;
  return runs.flatMap(({ rules, ...place }) =>
    rules.map((rule): Rule => {
      if (!Array.isArray(rule)) return Object.assign(rule, place);
      if (!atOnce) return new OutlinedRule(rule, place, bodyAt, next++);
      const [id, action, needles] = rule;
      return Object.assign(bodyAt(next++), { id, action, needles }, place);
    })
  );
}

/** Once any field of its body has been read, as it is by the judge, all are its own, and `{ ...rule }` copies them. */
class OutlinedRule implements Rule {
  declare readonly id: string;
  declare readonly action: Action;
  declare readonly needles: Needles;
  declare readonly origin: Place["origin"];
  declare readonly base: Place["base"];
  readonly #bodyAt: (index: number) => Body;
  readonly #index: number;

  constructor(outline: Outline, place: Place, bodyAt: (index: number) => Body, index: number) {
    this.id = outline[0];
    this.action = outline[1];
    this.needles = outline[2];
    this.origin = place.origin;
    this.base = place.base;
    this.#bodyAt = bodyAt;
    this.#index = index;
  }

  #body(): Body {
    const body: Body = { ...NO_OPTIONS, ...this.#bodyAt(this.#index) };
    Object.defineProperties(this, Object.getOwnPropertyDescriptors(body));
    return body;
  }

  get lesson() {
    return this.#body().lesson;
  }
  get cooldownSeconds() {
    return this.#body().cooldownSeconds;
  }
  get ignoresReading() {
    return this.#body().ignoresReading;
  }
  get tool() {
    return this.#body().tool;
  }
  get target() {
    return this.#body().target;
  }
  get when() {
    return this.#body().when;
  }
  get letsThrough() {
    return this.#body().letsThrough;
  }
}

/** JSON leaves these out where they are undefined. */
const NO_OPTIONS = { tool: undefined, target: undefined, when: undefined, letsThrough: undefined };
