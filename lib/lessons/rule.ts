// A lesson as a rule. The hook judges a call by this very condition, and `learn --accept` writes it into the project.
import type { ToolEvent } from "../event/event.ts";
import type { Needles } from "../event/needles.ts";
import { subjectsOf } from "../event/subject.ts";
import { withinLimits } from "../guard/budget.ts";
import { ANY_OPERAND, ANY_START, needlesOfTyped } from "../guard/conditions/as-typed.ts";
import { compileCondition, LITERALS_ONLY } from "../guard/conditions/compile.ts";
import { type Condition, type Test, testsIn } from "../guard/conditions/table.ts";
import { haystackOf, judge, type Known } from "../guard/judge.ts";
import type { Rule } from "../guard/rule.ts";
import { type Blame, holdsForAnyStart, isAboutShell } from "../result/blame.ts";
import { choosesPackage, dependsOnSelectors } from "../result/package.ts";
import { programName } from "../shell/command.ts";
import type { Concern } from "../store/lessons.ts";
import { canonicalJson, oncePer } from "../sys/values.ts";
import { type Lesson, statementOf } from "./lesson.ts";
import { isBeforeAnySubcommand } from "./reach.ts";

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
  const { kind, word, carrier = "" } = blame;
  const typed_as = typedWordsOf(blame).join(" ");
  if (kind === "tool") return { typed_as };
  if (kind === "argument") return { typed_as, argument: word };
  if (kind === "skill" || kind === "agent") return { typed_as, argument: { name: carrier, equals: word } };

  return {
    typed_as,
    ...kind === "flag" && { typed_flag: placedFlag(blame) },
    ...kind === "field" && { typed_flag: { name: carrier, has: word } },
    ...blame.package &&
      {
        package: { folder: blame.package.folder, ...dependsOnSelectors(blame) && { chosen_by: selectingFlags(blame) } },
      },
  };
}

/** On the other side of the subcommand, or of `--`, the same flag may be right. */
function placedFlag(blame: Blame): NonNullable<Condition["typed_flag"]> {
  const { word: name, side, subcommand } = blame;
  if (side === "passed") return { name, stands: "after_dashes" };
  if (side === "leading" || isBeforeAnySubcommand(blame)) return { name, stands: "before_subcommand" };
  if (subcommand.length === 0) return name;
  return { name, after: subcommand.at(-1), ...blame.beforeNextWord && { stands: "before_subcommand" } };
}

function typedWordsOf(blame: Blame): string[] {
  const { kind, word, via, program, subcommand, count = 0 } = blame;
  const start = holdsForAnyStart(blame) ? [ANY_START, programName(program)] : [...via, program];
  const last = kind === "script" || kind === "subcommand" ? [word] : Array<string>(count).fill(ANY_OPERAND);
  return start.concat(subcommand, last);
}

/** A blame lists each flag and each value by itself, and leaves out the flag that it blames. */
function selectingFlags({ kind, word, carrier, package: place }: Blame): string[] {
  const flags = (place?.selectors ?? []).join(" ").split(/ (?=-)/).filter(Boolean);
  const blamed = kind === "flag" ? word : carrier;
  return blamed && choosesPackage(blamed) ? [...flags, blamed] : flags;
}

/** The lessons that speak of this call, whether or not they are in force. */
export const lessonsAbout = matcherOf(ruleOf);
/** The lessons whose mistake the call makes again, whether or not they are in force, or the call is ready for it. */
export const lessonsRepeatedBy = matcherOf(({ blame }, root) => mistakeOf(blame, root));

/** What picks the lessons that can speak of the call, or be repeated by it. Undefined if any can. */
export function concernIn(event: ToolEvent, { programs }: Known, session?: string): Concern | undefined {
  const haystack = haystackOf(withinLimits(() => subjectsOf(event, programs)) ?? [], {});
  return haystack === undefined ? undefined : { haystack, session };
}

/** The judge is quicker on a list of rules that it has seen before, so the same lessons give the same list. */
function matcherOf(asRule: (lesson: Lesson, root: string) => Rule) {
  const byRoot = oncePer((_: readonly Lesson[]) => new Map<string, Rule[]>());
  return (lessons: readonly Lesson[], event: ToolEvent, project: Known & { root: string }): Lesson[] => {
    const rules = byRoot(lessons).getOrInsertComputed(project.root, (root) => lessons.map((one) => asRule(one, root)));
    return judge(rules, event, {}, project).fired.flatMap((rule) => lessons[rules.indexOf(rule)] ?? []);
  };
}

export function ruleOf({ id, blame }: Lesson, root: string): Rule {
  return kept(rules, id, blame, root, conditionOf);
}

/** A rule that fires on every repeat of the mistake, whether or not the call is ready for it. */
export function mistakeOf(blame: Blame, root: string): Rule {
  return kept(mistakes, "", blame, root, mistakeIn);
}

/** A server tries the same lessons on every call. */
const [rules, mistakes] = [new WeakMap<Blame, Rule>(), new WeakMap<Blame, Rule>()];

function kept(made: typeof rules, id: string, blame: Blame, root: string, condition: typeof conditionOf): Rule {
  let rule = made.get(blame);
  if (rule?.id !== id || rule.base !== root) made.set(blame, rule = new LessonRule(id, blame, root, condition));
  return rule;
}

/** There may be hundreds, and a call has the words of few. So the condition is compiled only when the judge asks for it. */
class LessonRule implements Rule {
  readonly action = "pause";
  readonly cooldownSeconds = 0;
  readonly ignoresReading = false;
  readonly needles: Needles;
  #when: Test | undefined;

  constructor(readonly id: string, private blame: Blame, readonly base: string, private condition: typeof conditionOf) {
    this.needles = needlesOfTyped(typedWordsOf(blame));
  }

  get lesson(): string {
    return statementOf(this.blame);
  }

  get when(): Test {
    return this.#when ??= compileCondition(this.condition(this.blame), LITERALS_ONLY).test;
  }
}

/** Whether a rule was made from this lesson, or from a colleague's lesson about the same mistake. */
export function isAcceptedAs(rule: Rule, lesson: Lesson, root: string): boolean {
  const own = new Set(testsIn(rule.when).map(canonicalJson));
  const tests = testsIn(mistakeOf(lesson.blame, root).when).filter(({ is }) => is !== "all");
  return rule.id === lesson.id || tests.every((test) => own.has(canonicalJson(test)));
}
