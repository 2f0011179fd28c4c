// A lesson as a rule. The hook judges a call by this very condition, and `learn --accept` writes it into the project.
import { ANY_OPERAND } from "../guard/conditions/as-typed.ts";
import { compileCondition, LITERALS_ONLY } from "../guard/conditions/compile.ts";
import type { Condition } from "../guard/conditions/table.ts";
import { testsIn } from "../guard/conditions/table.ts";
import type { Rule } from "../guard/rule.ts";
import { type Blame, isAboutShell } from "../result/blame.ts";
import { choosesPackage, dependsOnSelectors } from "../result/package.ts";
import { canonicalJson } from "../sys/values.ts";
import { type Lesson, statementOf } from "./lesson.ts";

/** A lesson speaks of a call that makes its mistake again, unless the call is ready for the failure. */
export function conditionOf(blame: Blame): Condition {
  const mistake = mistakeIn(blame);
  if (!isAboutShell(blame)) return mistake;
  return {
    ...mistake,
    not: { prepared_for: blame.kind === "operand" ? blame.subcommand.at(-1) ?? blame.word : blame.word },
  };
}

/** The blamed word, used in the same way again. */
function mistakeIn(blame: Blame): Condition {
  const { kind, word, via, program, subcommand, carrier = "", side, count = 0 } = blame;
  if (kind === "tool") return { typed_as: program };
  if (kind === "argument") return { typed_as: program, argument: word };
  if (kind === "skill" || kind === "agent") return { typed_as: program, argument: { name: carrier, equals: word } };

  const last = kind === "script" || kind === "subcommand" ? [word] : Array<string>(count).fill(ANY_OPERAND);
  const stands = side && ({ leading: "before_subcommand", passed: "after_dashes" } as const)[side];
  return {
    typed_as: [...via, program, ...subcommand, ...last].join(" "),
    ...kind === "flag" && { typed_flag: stands ? { name: word, stands } : word },
    ...kind === "field" && { typed_flag: { name: carrier, has: word } },
    ...blame.package &&
      {
        package: { folder: blame.package.folder, ...dependsOnSelectors(blame) && { chosen_by: selectingFlags(blame) } },
      },
  };
}

/** A blame lists each flag and each value by itself, and leaves out the flag that it blames. */
function selectingFlags({ kind, word, carrier, package: place }: Blame): string[] {
  const flags = (place?.selectors ?? []).join(" ").split(/ (?=-)/).filter(Boolean);
  const blamed = kind === "flag" ? word : carrier;
  return blamed && choosesPackage(blamed) ? [...flags, blamed] : flags;
}

export function ruleOf({ id, blame }: Lesson, root: string): Rule {
  return { ...compiled(conditionOf(blame), root), id, lesson: statementOf(blame) };
}

/** A server keeps its lessons, and need not compile them for each call. */
const mistakes = new WeakMap<Blame, Rule>();

/** A rule that fires on every repeat of the mistake, whether or not the call is ready for it. */
export function mistakeOf(blame: Blame, root: string): Rule {
  let rule = mistakes.get(blame);
  if (rule?.base !== root) mistakes.set(blame, rule = compiled(mistakeIn(blame), root));
  return rule;
}

function compiled(condition: Condition, base: string): Rule {
  const { test: when, needles } = compileCondition(condition, LITERALS_ONLY);
  return { id: "", lesson: "", action: "pause", cooldownSeconds: 0, ignoresReading: false, when, needles, base };
}

/** Whether a rule was made from this lesson, or from a colleague's lesson about the same mistake. */
export function isAcceptedAs(rule: Rule, lesson: Lesson, root: string): boolean {
  const own = new Set(testsIn(rule.when).map(canonicalJson));
  const tests = testsIn(mistakeOf(lesson.blame, root).when).filter(({ is }) => is !== "all");
  return rule.id === lesson.id || tests.every((test) => own.has(canonicalJson(test)));
}
