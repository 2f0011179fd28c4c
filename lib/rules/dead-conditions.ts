// What a rule says that its author can hardly have meant. It loads all the same, so `rules test` only warns.
import { testsIn } from "../rules/compile.ts";
import type { Test } from "../rules/compiled.ts";
import type { RuleSet } from "../rules/parse.ts";
import { programName } from "../shell/command.ts";
import { listed } from "../shell/program.ts";

export interface Doubt {
  rule: string;
  message: string;
}

const SHELLS = "bash zsh sh dash ksh mksh ash fish nu csh tcsh powershell cmd";
/** What is left when a name is copied out of a sentence or out of Markdown. */
const PUNCTUATION = /^[`'"(]+|(?<=\w)[.,;:!?`'")]+$/g;

export function doubtsAbout({ entries }: RuleSet): Doubt[] {
  return entries.flatMap(({ definition, rule }) => {
    const softened = rule.afterCall && definition.action !== "warn"
      ? [`A rule with "result" can only advise, so its action "${definition.action}" counts as "warn"`]
      : [];
    return [...testsIn(rule.when).flatMap(doubtsAboutTest), ...softened].map((message) => ({ rule: rule.id, message }));
  });
}

function doubtsAboutTest(test: Test): string[] {
  if (test.is === "fact" && test.fact.is === "shell") {
    return test.fact.names.filter((name) => !listed(SHELLS, name))
      .map((name) => `No shell is known as "${name}". Some names are bash, zsh and powershell`);
  }
  if (test.is !== "program" && test.is !== "wrapper" && test.is !== "subcommand" && test.is !== "flag") return [];
  const namesProgram = test.is === "program" || test.is === "wrapper";
  return test.names.flatMap((name) => {
    const bare = name.replace(PUNCTUATION, "");
    const opening = `The ${test.is} "${name}" will not match`;
    if (namesProgram && /\s/.test(bare)) return `${opening}: it is one word. Put the rest under "subcommand" or "flag"`;
    if (test.is === "subcommand" && /(?:^| )-/.test(bare)) return `${opening}: a flag belongs under "flag"`;
    const meant = namesProgram ? programName(bare) : bare;
    return meant === name ? [] : `${opening}; did you mean "${meant}"?`;
  });
}
