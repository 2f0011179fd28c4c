// Finds the weakest conjunction of terms that keeps a command of every trapped call and none of a safe one.
import type { ToolCall } from "../../event/call.ts";
import type { Subject } from "../../event/subject.ts";
import { Budget } from "../../guard/budget.ts";
import { Tester } from "../../guard/conditions/tester.ts";
import { judge } from "../../guard/judge.ts";
import { compileRule } from "../../rules/compile.ts";
import { type Condition, ruleSchema } from "../../rules/schema.ts";
import type { Command } from "../../shell/command.ts";
import type { Term } from "./terms.ts";
import { BITS_PER_DOUBT } from "./weights.ts";

/** What a rule's conditions are tried on: one command of a shell call, or any other call whole. */
export interface Case {
  subject: Subject;
  command?: Command;
}

const MAX_TERMS = 8;
const MAX_STEPS = 300_000;
const NEW_SESSION = { earlier: () => false };
const BLANK = ruleSchema.parse({ id: "candidate", message: "candidate" });

export const costOf = ({ bits, doubt }: Pick<Term, "bits" | "doubt">) => bits + BITS_PER_DOUBT * doubt;

function compiled(when: Condition, read_only_ignore: boolean) {
  return compileRule({ ...BLANK, when, read_only_ignore }, []);
}

/** Whether a rule with this condition fires on every trapped call, and on no safe one. */
export function fits(
  when: Condition,
  ignoresReading: boolean,
  trapped: readonly ToolCall[],
  safe: readonly ToolCall[],
): boolean {
  const rules = [compiled(when, ignoresReading)];
  const fires = (call: ToolCall) => judge(rules, { call }, NEW_SESSION).fired.length > 0;
  return trapped.every(fires) && !safe.some(fires);
}

/**
 * Which of the cases meet a condition. It uses the guard's own tester, so that a derived rule behaves the same in the
 * hook.
 */
export function meets(when: Condition, cases: readonly Case[], ignoresReading: boolean): boolean[] {
  const test = compiled(when, ignoresReading).when;
  return cases.map(({ subject, command }) =>
    !test || new Tester(subject, { ignoresReading }, new Budget(), NEW_SESSION).holds(test, command) === true
  );
}

export interface Search {
  terms: readonly Term[];
  trapped: readonly (readonly Case[])[];
  safe: readonly Case[];
  ignoresReading: boolean;
  /** Judges a whole conjunction. A term can mean something else beside a subcommand than it does alone. */
  accepts(terms: readonly Term[]): boolean;
}

/**
 * The cheapest conjunction from which no term can be dropped. If there is none, `obstacle` may be a safe case that no
 * term tells from the trapped calls.
 */
export function weakest(
  { terms, trapped, safe, ignoresReading, accepts }: Search,
): { terms?: Term[]; obstacle?: Case } {
  const cases = [...safe, ...trapped.flat()];
  const maskOf = (bits: boolean[]) => BigInt(`0b0${bits.map(Number).reverse().join("")}`);
  const safeMask = (1n << BigInt(safe.length)) - 1n;
  const callMasks = trapped.map((own) => maskOf(cases.map((other) => own.includes(other))));
  const covers = (mask: bigint) => callMasks.every((call) => call & mask);
  const isCovering = (term: Term) => trapped.every((own) => meets(term.when, own, ignoresReading).includes(true));

  const byMask = new Map<bigint, Term>();
  for (const term of terms.toSorted((a, b) => costOf(a) - costOf(b)).filter(isCovering)) {
    const mask = maskOf(meets(term.when, cases, ignoresReading));
    if (!byMask.has(mask)) byMask.set(mask, term);
  }
  const options = [...byMask].map(([mask, term]) => ({ mask, term, cost: costOf(term) }));
  const excluders = safe.map((_, index) => options.filter(({ mask }) => !(mask >> BigInt(index) & 1n)));
  // Starting with the safe case that is hardest to exclude keeps the tree narrow.
  const order = excluders.map((options, index) => ({ options, index, bit: 1n << BigInt(index) }))
    .sort((a, b) => a.options.length - b.options.length);
  if (order[0]?.options.length === 0) return { obstacle: safe[order[0].index] };

  let best: { terms?: Term[]; cost: number } = { cost: Infinity };
  let steps = 0;
  const extend = (chosen: Term[], admitted: bigint, spent: number) => {
    const next = admitted & safeMask ? order.find(({ bit }) => admitted & bit) : undefined;
    if (!next) {
      if (accepts(chosen)) best = { terms: chosen, cost: spent };
    } else if (chosen.length < MAX_TERMS) {
      for (const { mask, term, cost } of next.options) {
        if (spent + cost >= best.cost || ++steps > MAX_STEPS) return;
        if (covers(admitted & mask)) extend([...chosen, term], admitted & mask, spent + cost);
      }
    }
  };
  extend([], (1n << BigInt(cases.length)) - 1n, 0);
  // A search that ran out of steps may have left a needless term in.
  const pruned = best.terms?.reduce((kept, term) => {
    const fewer = kept.filter((other) => other !== term);
    return accepts(fewer) ? fewer : kept;
  }, best.terms);
  return { terms: pruned };
}
