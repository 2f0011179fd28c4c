import { doubtsAbout } from "./dead-conditions.ts";
import { loadRules, ruleFileOf } from "./load.ts";
import { CocktailError, type Problem } from "../sys/errors.ts";
import type { Workspace } from "../workspace/locate.ts";
import { type ExampleFailure, runExamples } from "./examples.ts";

export interface RuleTest {
  /** There is a rule file, all that is written down is in force, and every example passed. */
  ok: boolean;
  file: string;
  found: boolean;
  rules: number;
  examples: number;
  problems: Problem[];
  failures: ExampleFailure[];
  /** These do not count against `ok`. */
  warnings: { rule: string; message: string }[];
}

/** Loads the workspace's rules and runs their examples. A file that cannot be read is one more problem. */
export function testRules(workspace: Workspace): RuleTest {
  try {
    const loaded = loadRules(workspace);
    const { file, found, problems } = loaded;
    const { examples, failures } = runExamples(loaded);
    const ok = found && problems.length + failures.length === 0;
    const warnings = loaded.entries.flatMap((entry) =>
      doubtsAbout(entry).map((message) => ({ rule: entry.rule.id, message }))
    );
    return { ok, file, found, rules: loaded.rules.length, examples, problems, failures, warnings };
  } catch (error) {
    if (!(error instanceof CocktailError)) throw error;
    const file = ruleFileOf(workspace);
    const problems = [{ at: error.at ?? file, message: `${error.message}. ${error.hint}.` }];
    return { ok: false, file, found: true, rules: 0, examples: 0, problems, failures: [], warnings: [] };
  }
}
