// Drafts a rule from a person's examples, and backtests it on the project's past calls. Nothing here saves it.
import { commandLine, type ToolCall } from "../event/call.ts";
import { judgeExample, runExamples } from "../rules/examples.ts";
import { exampleCall } from "../rules/example.ts";
import type { Rule } from "../guard/rule.ts";
import { deadConditionsOf } from "../rules/dead-conditions.ts";
import { loadRules } from "../rules/load.ts";
import type { NamedConditions } from "../rules/named-conditions.ts";
import { type RuleSet, rulesFrom } from "../rules/parse.ts";
import type { Condition, Example, RuleDefinition } from "../rules/schema.ts";
import { CocktailError, usageError } from "../sys/errors.ts";
import { redactValue, scrub } from "../sys/secrets/mod.ts";
import { canonicalJson, listOf } from "../sys/values.ts";
import type { Workspace } from "../workspace/locate.ts";
import { backtest, type Replayed } from "./backtest.ts";
import { conventionFor, oneOf } from "./derive/convention.ts";
import { conjunction, oneOrMany } from "./derive/terms.ts";
import { FACT_NAMES, type GivenFacts } from "./given.ts";
import type { OnProgress, ReadSummary } from "./mine/replay.ts";
import { findSources } from "./mine/sources.ts";

/** A rule as it is to be saved. What it leaves out has its default. */
export type NewRule = Partial<RuleDefinition> & Pick<RuleDefinition, "id" | "message">;

export interface Draft extends Pick<NewRule, "id" | "message" | "instead" | "action" | "when"> {
  fire: readonly Example[];
  silent: readonly Example[];
  /** Each fact becomes a condition of the rule, and is added to every example. */
  facts?: GivenFacts;
}

export interface Tried {
  rule: NewRule;
  backtest: ReadSummary & Omit<Replayed, "id"> & { calls: number };
}

export type RuleContext = Pick<RuleSet, "arms" | "programs" | "programSources"> & Pick<Rule, "foreignSources"> & {
  named?: NamedConditions;
};

/** Throws unless the rule passes all its examples. */
export function draftRule(
  workspace: Workspace,
  { id, message, instead, action, facts = {}, ...draft }: Draft,
): NewRule {
  if (draft.fire.length === 0 && !draft.when) {
    throw usageError("The rule needs a call to fire on", "Give one with --fire, or the conditions with --when");
  }
  const context = loadRules(workspace);
  const [fire = [], silent = []] = [draft.fire, draft.silent].map((examples) =>
    examples.map((example) => withFacts(fitToCommit(example, workspace), facts))
  );
  const { when, ignoresReading } = draft.when
    ? { when: draft.when, ignoresReading: true }
    : derived(message, fire, silent, context);
  const rule = {
    id,
    message: scrub(message).trim(),
    instead: instead && scrub(instead),
    action,
    when: conjunction([when, facts as Condition]),
    ...(!ignoresReading && { read_only_ignore: false }),
    examples: { fire, silent },
  };
  const [dead] = checked(rule, context).entries.flatMap(deadConditionsOf);
  if (dead) throw new CocktailError("invalid_rule", `The rule was not saved. ${dead}`, { exit: 2 });
  refuseFailing(rule, context);
  return rule;
}

/** The example without secrets, and with its files named from the project's root. */
export function fitToCommit(example: Example, { root }: { root?: string }): Example {
  const fromRoot = (text: string) => scrub(root ? text.replaceAll(`${root}/`, "").replaceAll(`${root}\\`, "") : text);
  return redactValue(example, fromRoot) as Example;
}

export function withFacts(example: Example, facts: GivenFacts): Example {
  if (Object.keys(facts).length === 0) return example;
  const long = typeof example === "string" ? { command: example } : example;
  return { ...long, facts: { ...facts, ...long.facts } } as Example;
}

/** The facts that an example states, each as a condition. */
function factsIn(example: Example): Condition[] {
  const { facts = {} } = typeof example === "string" ? {} : example;
  return FACT_NAMES.flatMap((name) => listOf(facts[name]).length ? [{ [name]: oneOrMany(listOf(facts[name])) }] : []);
}

/** The example's call, with what it states of the background and of earlier commands written into its command line. */
export function spelledOut(example: Example, { arms }: RuleContext): ToolCall {
  const call = exampleCall(example, arms);
  const line = commandLine(call);
  if (line === undefined) return call;
  const { earlier, background = call.input.run_in_background } = typeof example === "string" ? {} : example.facts ?? {};
  return { ...call, input: { command: [...listOf(earlier), background ? `${line} &` : line].join(" && ") } };
}

/**
 * Derives the rule's conditions. A fact of a firing example becomes one only if a silent example gives that fact
 * another value. The other silent examples must be told apart by their calls.
 */
function derived(note: string, fire: readonly Example[], silent: readonly Example[], context: RuleContext) {
  const contradicts = (other: Example, fact: Condition) =>
    typeof other !== "string" && Object.keys(fact).some((name) => name in (other.facts ?? {})) &&
    !factsIn(other).some((own) => canonicalJson(own) === canonicalJson(fact));
  const tellingFacts = (example: Example) =>
    factsIn(example).filter((fact) => silent.some((other) => contradicts(other, fact)));
  const parts = [...Map.groupBy(fire, (example) => canonicalJson(tellingFacts(example))).values()].map((alike) => {
    const facts = alike[0] ? tellingFacts(alike[0]) : [];
    const rivals = silent.filter((other) => !facts.some((fact) => contradicts(other, fact)));
    const [trapped = [], safe = []] = [alike, rivals].map((list) => list.map((one) => spelledOut(one, context)));
    const { when, ignoresReading } = conventionFor({ note, trapped, safe });
    return { when: conjunction([when, ...facts]), ignoresReading };
  });
  return { when: oneOf(parts.map(({ when }) => when)), ignoresReading: parts.every((part) => part.ignoresReading) };
}

/** The rule with the named conditions that it uses written out. */
export function writtenOut(rule: NewRule, { named }: RuleContext): NewRule {
  const { value = rule, fault } = named?.expand({ value: rule, locate: (field) => field.join(".") }) ?? {};
  if (fault) throw new CocktailError("invalid_rule", fault.message, { at: fault.at, exit: 2 });
  return value as NewRule;
}

function checked(rule: NewRule, context: RuleContext): RuleSet {
  const { arms, programs, programSources, foreignSources } = context;
  const set = { ...rulesFrom([{ ...writtenOut(rule, context), enabled: true }], arms), programs, programSources };
  for (const compiled of set.rules) compiled.foreignSources = foreignSources;
  const [problem] = set.problems;
  if (problem) throw new CocktailError("invalid_rule", problem.message, { at: problem.at, exit: 2 });
  return set;
}

export function firesOn(rule: NewRule, example: Example, context: RuleContext): boolean {
  return judgeExample(checked(rule, context).rules, example, context).fired.length > 0;
}

export function refuseFailing(rule: NewRule, context: RuleContext): void {
  const [failure] = runExamples(checked(rule, context)).failures;
  if (!failure) return;
  const fault = failure.expected === "fire" ? "does not fire" : "fires";
  throw new CocktailError("failing_example", `The rule was not saved: it ${fault} on ${failure.call}`, {
    hint: `Its conditions were ${JSON.stringify(rule.when)}`,
  });
}

export async function tryRule(workspace: Workspace, rule: NewRule, onProgress?: OnProgress): Promise<Tried> {
  const live = loadRules(workspace);
  const saved = live.entries.find(({ definition }) => definition.id === rule.id)?.rule;
  const place = { base: saved?.base ?? workspace.root, nested: saved?.nested };
  const rules = checked(rule, live).rules.map((compiled) => ({ ...compiled, ...place }));
  const { rules: [replayed], ...reading } = await backtest(rules, await findSources(workspace), {
    workspace,
    live,
    onProgress,
  });
  const { id: _, ...hits } = replayed as Replayed;
  return { rule, backtest: { ...reading, ...hits } };
}
