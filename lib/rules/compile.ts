import { messageOf } from "../sys/errors.ts";
import type { JsonPath } from "../sys/jsonc.ts";
import { didYouMeanClause } from "../sys/nearest.ts";
import { composed, fingerprint } from "../sys/text.ts";
import { canonicalJson, isRecord, listOf } from "../sys/values.ts";
import { type Arm, armsCalled } from "../arms/arm.ts";
import { folded } from "../event/names.ts";
import { exampleCall, situationOf } from "./example.ts";
import { compilePathGlobs, compileWholeGlobs } from "./glob.ts";
import type { FactTest, PathTest, Regex, Rule, Test, ValueCheck } from "./compiled.ts";
import { compileRegex, compileTargetRegex, compileToolRegex } from "./regex.ts";
import type { Condition, NamedTest, RuleDefinition, ValueTest } from "./schema.ts";

export type ArmNames = Pick<Arm, "id" | "aliases" | "usage">;

/** A fault in one field of a rule. */
export class RuleFault extends Error {
  constructor(readonly path: JsonPath, message: string) {
    super(message);
  }
}

export function compileRule(definition: RuleDefinition, arms: readonly ArmNames[]): Rule {
  const { id, action, message, instead, home_url, tool_matcher, target_matcher } = definition;
  const tool = tool_matcher ? checked(compileToolRegex, tool_matcher, ["tool_matcher"]) : undefined;
  const target = target_matcher ? checked(compileTargetRegex, target_matcher, ["target_matcher"]) : undefined;
  const when = definition.when && compileCondition(definition.when, { arms, path: ["when"], subcommands: [] });
  const tests = testsIn(when);
  const afterCall = tests.some((test) => test.is === "fact" && test.fact.is === "result");
  const letsThrough = definition.lets_through?.map((example, index) => {
    const [all, place] = [situationOf(example), { arms, path: ["lets_through", index], subcommands: [] }];
    const cwd = typeof example === "string" ? undefined : example.facts?.folder;
    return {
      call: exampleCall(example, arms),
      cwd,
      when: all.length > 0 ? compileCondition({ all }, place) : undefined,
    };
  });
  const earlier = [...tests, ...letsThrough?.flatMap(({ when }) => testsIn(when)) ?? []]
    .filter((test) => test.is === "earlier")
    .map(({ key, test }) => ({ key, test, needles: needlesOf(test) }));
  return {
    id,
    // A call that has run can no longer be refused.
    action: afterCall ? "warn" : action,
    lesson: [message, instead && `Instead: ${instead}`, home_url && `Reference: ${home_url}`].filter(Boolean).join(
      "\n",
    ),
    cooldownSeconds: definition.cooldown_seconds,
    ignoresReading: definition.read_only_ignore,
    needles: [...(when ? needlesOf(when) : []), ...(target?.needles ?? tool?.needles ?? [])],
    tool: tool?.regex,
    target: target?.regex,
    when,
    letsThrough,
    needsServer: action === "deny" && (tests.some(needsServer) || WHOLE_SERVER.test(tool_matcher ?? "")) || undefined,
    afterCall: afterCall || undefined,
    output: when && outputNeededBy(when),
    earlier: earlier.length ? earlier : undefined,
  };
}

/** A `tool_matcher` such as `mcp__db__.*`, which names a server and none of its tools. */
const WHOLE_SERVER = /mcp__[\w()|?:\\-]+?__(?:\.[*+]|\\w[*+])?(?:$|[$|)])/;

function needsServer(test: Test): boolean {
  return (test.is === "server" || test.is === "arm" && test.usage.servers.length > 0) && !test.orUnknown;
}

function checked<T>(compile: (pattern: string) => T, pattern: string, path: JsonPath): T {
  try {
    return compile(pattern);
  } catch (error) {
    const why = messageOf(error).replace(/^Invalid regular expression: \/[^]*\/\w*: /, "");
    throw new RuleFault(path, `Not a valid regular expression: ${why}`);
  }
}

function checkedGlobs<T>(compile: (globs: string[]) => T, globs: string[], path: JsonPath): T {
  try {
    return compile(globs);
  } catch (error) {
    throw new RuleFault(path, `Not a valid glob: ${messageOf(error)}`);
  }
}

interface Place {
  arms: readonly ArmNames[];
  path: JsonPath;
  /** What the enclosing conditions say about the same command. */
  subcommands: string[];
  namesTool?: boolean;
  beside?: PathTest["beside"];
}

const ANOTHER_COMMAND = { subcommands: [], beside: undefined };

function compileCondition(condition: Condition, outer: Place): Test {
  const list = (names: string | string[] | undefined) => [...listOf(names)];
  const parts = [condition, ...condition.all ?? []];
  const count = (key: "tool" | "program" | "arm" | "subcommand") => parts.flatMap((part) => listOf(part[key])).length;
  const place: Place = {
    ...outer,
    subcommands: condition.subcommand ? list(condition.subcommand) : outer.subcommands,
    namesTool: outer.namesTool || condition.tool !== undefined,
    beside: {
      tool: outer.beside?.tool || count("tool") > 0,
      programs: outer.beside?.programs || count("program") + count("arm"),
      subcommand: outer.beside?.subcommand || count("subcommand") > 0,
    },
  };
  const at = (...keys: PropertyKey[]): Place => ({ ...place, path: [...place.path, ...keys] });
  const each = (key: "all" | "any" | "not") =>
    listOf(condition[key]).map((part, index) =>
      compileCondition(part, Array.isArray(condition[key]) ? at(key, index) : at(key))
    );
  const holds = (wanted: boolean, test: Test): Test => wanted ? test : { is: "not", test };

  // The most telling tests come first: they fail soonest, and make the clearest account of a near miss.
  const tests: Test[] = [];
  const { server, arm, operand, operand_count, syntax_error, path, sql } = condition;
  const named = place.beside?.programs ? true : undefined;
  const ofCommand = { after: place.subcommands.length > 0 ? place.subcommands : undefined, named } as const;
  for (const is of ["program", "tool", "subcommand", "wrapper", "variable"] as const) {
    if (condition[is]) tests.push({ is, names: list(condition[is]), ...is === "subcommand" && { named } });
  }
  if (server) tests.push({ is: "server", names: list(server), orUnknown: place.namesTool ?? false });
  if (arm) tests.push({ is: "any", of: list(arm).flatMap((id) => armTests(id, at("arm"))) });
  for (const is of ["flag", "env", "argument"] as const) {
    const test: NamedTest | undefined = condition[is];
    const beside = is === "flag" && ofCommand;
    if (isValueTest(test)) tests.push({ is, names: list(test.name), ...valueCheck(test, at(is)), ...beside });
    else if (test) tests.push({ is, names: list(test), ...beside });
  }
  if (operand) {
    const check = valueCheck(isValueTest(operand) ? operand : { equals: operand }, at("operand"));
    tests.push({ is: "operand", ...ofCommand, ...check });
  }
  if (operand_count) {
    const { at_least: least = 0, at_most: most } = operand_count;
    tests.push({ is: "operand_count", ...ofCommand, least, most });
  }
  for (const is of ["word", "line", "stdin", "backticks"] as const) {
    const test = condition[is];
    if (typeof test === "boolean") tests.push(holds(test, { is }));
    else if (test) tests.push({ is, ...valueCheck(isValueTest(test) ? test : { equals: test }, at(is)), named });
  }
  if (syntax_error === "unbalanced") tests.push({ is: "syntax_error", kind: syntax_error });
  else if (syntax_error !== undefined) tests.push(holds(syntax_error, { is: "syntax_error" }));
  if (path) tests.push({ ...checkedGlobs(compilePathGlobs, list(path), at("path").path), beside: place.beside });
  if (sql !== undefined) tests.push({ is: "sql", regex: checked(compileRegex, sql, at("sql").path) });
  for (const is of ["status_used", "fallback"] as const) {
    if (condition[is] !== undefined) tests.push(holds(condition[is], { is }));
  }
  tests.push(...each("all"));
  if (condition.any) tests.push({ is: "any", of: each("any") });
  tests.push(...each("not").map((test) => holds(false, test)));
  for (const is of ["piped_to", "preceded_by", "followed_by", "next"] as const) {
    const other = condition[is];
    if (other) tests.push({ is, test: compileCondition(other, { ...at(is), ...ANOTHER_COMMAND }) });
  }
  const { background, earlier } = condition;
  tests.push(...factTests(condition, place).map((fact): Test => ({ is: "fact", fact })));
  if (background !== undefined) tests.push(holds(background, { is: "fact", fact: { is: "background" } }));
  if (earlier) {
    const test = compileCondition(earlier, { ...at("earlier"), ...ANOTHER_COMMAND });
    tests.push({ is: "earlier", key: fingerprint(canonicalJson(earlier)), test });
  }
  return tests.length === 1 && tests[0] ? tests[0] : { is: "all", of: tests };
}

function factTests(condition: Condition, { path }: Place): FactTest[] {
  const tests: FactTest[] = [];
  for (const is of ["harness", "os", "shell", "folder", "branch", "pushes_to", "exists", "installed"] as const) {
    const names = [...listOf<string>(condition[is])];
    if (names.length === 0) continue;
    if (is === "exists" || is === "installed") tests.push({ is, names });
    else if (is === "folder" || is === "branch" || is === "pushes_to") {
      tests.push({ is, names, regex: checkedGlobs(compileWholeGlobs, names, [...path, is]) });
    } else tests.push({ is, names: names.map((name) => name.toLowerCase()) });
  }
  if (!condition.result) return tests;
  const { failed, matches } = condition.result;
  // Output has many lines, and `^` and `$` are meant for each.
  const regex = matches === undefined
    ? undefined
    : checked(compileRegex, `(?m)${matches}`, [...path, "result", "matches"]);
  return [...tests, { is: "result", failed, matches: regex }];
}

function isValueTest<T>(test: T): test is Exclude<T, string | string[] | undefined> {
  return isRecord(test);
}

function valueCheck({ equals, matches, typed, unquoted }: ValueTest, { path }: Place): ValueCheck {
  return {
    equals: equals === undefined ? undefined : listOf(equals).map((value) => composed(String(value))),
    matches: matches === undefined ? undefined : checked(compileRegex, matches, [...path, "matches"]),
    typed: typed === undefined ? undefined : checked(compileRegex, typed, [...path, "typed"]),
    unquoted: unquoted === undefined ? undefined : checked(compileRegex, unquoted, [...path, "unquoted"]),
  };
}

function armTests(id: string, { arms, path, namesTool = false }: Place): Test[] {
  const called = armsCalled(arms, id);
  if (called.length === 0) {
    const meant = didYouMeanClause(id, arms.map((arm) => arm.id));
    throw new RuleFault(path, `The manifest has no arm "${id}"${meant}`);
  }
  return called.map(({ usage }) => ({ is: "arm", id, usage, orUnknown: namesTool && usage.servers.length > 0 }));
}

/** A test and all those inside it. */
export function testsIn(test: Test | undefined): Test[] {
  return test ? [test, ...("of" in test ? test.of : "test" in test ? [test.test] : []).flatMap(testsIn)] : [];
}

function outputNeededBy(test: Test): Regex | undefined {
  if (test.is === "all") return test.of.map(outputNeededBy).find(Boolean);
  return test.is === "fact" && test.fact.is === "result" ? test.fact.matches : undefined;
}

function needlesOf(test: Test): string[][] {
  switch (test.is) {
    case "program":
      return [test.names.map(folded)];
    case "subcommand":
      return [test.names.map((name) => folded(name).replace(/ .*/, ""))];
    case "arm": {
      const { servers, toolPrefix, command } = test.usage;
      return command && servers.length === 0 && !toolPrefix ? [[folded(command.program)]] : [];
    }
    case "tool":
      return [test.names.map((name) => folded(name).replace(/^mcp__.+__/, ""))];
    case "fact":
      return needlesOfFact(test.fact);
    case "backticks":
      return [["`"]];
    case "piped_to":
    case "preceded_by":
    case "followed_by":
    case "next":
      return needlesOf(test.test);
    case "all":
      return test.of.flatMap(needlesOf);
    case "any": {
      // One list from each alternative makes a list for the whole: their first ones, and their last.
      const each = test.of.map(needlesOf);
      if (each.some((lists) => lists.length === 0)) return [];
      return [0, -1].map((end) => [...new Set(each.flatMap((lists) => lists.at(end) ?? []))]);
    }
    default:
      return [];
  }
}

/** A command's shell is the user's, or a program that the call names. Only Windows' shells go by other names. */
function needlesOfFact(fact: FactTest): string[][] {
  if (fact.is === "pushes_to") return [["push"]];
  const isNamedShell = fact.is === "shell" && !fact.names.some((name) => name === "powershell" || name === "cmd");
  return fact.is === "harness" || fact.is === "os" || isNamedShell ? [fact.names.map(folded)] : [];
}
