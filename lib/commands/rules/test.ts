import { testRules } from "../../rules/test-rules.ts";
import { defineCommand, JSON_FLAG } from "../../terminal/command.ts";
import { printRuleTest, TRAPS_FLAG } from "../../terminal/guard-report.ts";
import { chooseWorkspace } from "../../workspace/locate.ts";

export default defineCommand({
  details:
    "Exits 1 if there is no rule file, if an example fails, or if something that is written down is not in force: " +
    "a broken rule, a misplaced file, an unknown or repeated key, or a value that can never match.",
  flags: { traps: TRAPS_FLAG, json: JSON_FLAG },
  examples: ["cocktail rules test"],
  run({ flags }, io) {
    const report = testRules(chooseWorkspace(io.cwd, flags.traps));
    if (flags.json) io.json(report);
    else printRuleTest(report, io);
    return report.ok ? 0 : 1;
  },
});
