import git from "../../presets/git/traps.json" with { type: "json" };

/** Fifteen of the git preset's rules, then rules for other programs: half with conditions, half with a regex. */
export function ruleFile(count: number) {
  const others = Array.from({ length: count - 15 }, (_, n) => ({
    id: `rule-${n}`,
    message: `Tool ${n} reports success before it has finished. Read the state back before going on.`,
    ...(n % 2
      ? { when: { program: `tool${n}`, subcommand: "sync", not: { flag: "--wait" } } }
      : { tool_matcher: "Bash", target_matcher: `\\btool${n}\\s+sync\\b(?!.*--wait)` }),
  }));
  return { "traps.json": { conditions: git.conditions, rules: [...git.rules.slice(0, 15), ...others] } };
}

/** The second has some rules' needles, so those rules must be tried. */
export const COMMANDS = {
  "everyday call": "cd app && git status --short && npm test | tail -n 20",
  "near miss": "git add -A && git commit -m 'Fix the cart' && git push origin main",
};
