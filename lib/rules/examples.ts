// A rule's examples, run through the same judge as the live hook. Only the facts that an example states hold.
import { commandLine, describeCall, inShell, shellCall, type ToolCall } from "../event/call.ts";
import type { ToolEvent } from "../event/event.ts";
import { NOTHING_DESCRIBED } from "../event/program-sources.ts";
import type { Rule } from "../guard/rule.ts";
import { exampleCall } from "./example.ts";
import type { RuleSet } from "./parse.ts";
import type { Example } from "./schema.ts";
import { listOf } from "../sys/values.ts";
import type { Facts } from "../guard/facts.ts";
import { applyMarks, earlierMarks } from "../guard/earlier.ts";
import { judge, type Known, type Verdict } from "../guard/judge.ts";

export interface ExampleFailure {
  rule: string;
  call: string;
  expected: "fire" | "silent";
  /** The rule would take too many steps on it. */
  too_slow: boolean;
}

type Context = Known & Partial<Pick<RuleSet, "arms">>;

/** Runs every rule's examples, those of disabled rules too. */
export function runExamples(set: RuleSet): { examples: number; failures: ExampleFailure[] } {
  const failures: ExampleFailure[] = [];
  let examples = 0;
  for (const { definition, rule } of set.entries.filter(({ lacksArm }) => !lacksArm)) {
    // A pack's examples were written without knowing which folder would extend it.
    const tested = rule.origin?.pack ? { ...rule, nested: false } : rule;
    for (const expected of ["fire", "silent"] as const) {
      for (const example of definition.examples[expected]) {
        examples++;
        const { fired, undecided } = judgeExample([tested], example, set);
        const too_slow = undecided.length > 0;
        if (too_slow || (fired.length > 0) !== (expected === "fire")) {
          failures.push({ rule: rule.id, call: describeExample(example, set), expected, too_slow });
        }
      }
    }
  }
  return { examples, failures };
}

/** An example starts in the folder of each rule's own file, in a session that has run only its `earlier` commands. */
export function judgeExample(rules: readonly Rule[], example: Example, context: Context = NOTHING_DESCRIBED): Verdict {
  const { arms } = context;
  const { facts: given = {}, result } = typeof example === "string" ? {} : example;
  const { harness, os, shell, branch, folder, exists, installed, background, earlier } = given;
  const call = inShell(exampleCall(example, arms), shell);
  const event: ToolEvent = {
    call: background ? { ...call, input: { ...call.input, run_in_background: true } } : call,
    cwd: folder,
    result: result && { outcome: result.failed ? "failed" : "ok", output: result.output ?? "" },
  };
  const facts: Facts = {
    harness,
    os,
    shell,
    branch,
    exists: exists === undefined ? undefined : (file) => listOf(exists).includes(file),
    installed: installed === undefined ? undefined : (program) => listOf(installed).includes(program),
  };
  const session = afterCommands(listOf(earlier), rules, folder, facts, context);
  return judge(rules, event, { ...facts, earlier: session }, context);
}

/** `Facts.earlier` for a session in which just these commands have succeeded. */
export function afterCommands(
  commands: readonly string[],
  rules: readonly Rule[],
  cwd: string | undefined,
  facts: Facts,
  context: Context,
): Facts["earlier"] {
  const result = { outcome: "ok", output: "" } as const;
  const met = new Set<string>();
  for (const command of commands) {
    applyMarks(earlierMarks(rules, { call: shellCall(command), cwd, result }, facts, context), met);
  }
  return (key) => met.has(key);
}

export function exampleOf(call: ToolCall): Example {
  return (call.tool === "Bash" ? commandLine(call) : undefined) ?? { tool_name: call.tool, tool_input: call.input };
}

export function describeExample(example: Example, { arms }: Pick<Context, "arms">): string {
  const stated = typeof example === "string" ? {} : { ...example.facts, result: example.result };
  const facts = JSON.stringify(stated);
  return describeCall(exampleCall(example, arms)) + (facts === "{}" ? "" : ` with ${facts}`);
}
