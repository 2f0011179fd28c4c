import { findWorkspace } from "../workspace/locate.ts";
import { defineCommand, JSON_FLAG } from "./command.ts";
import { printProposals, proposeRules } from "./proposals.ts";

export default defineCommand({
  flags: { rsi: { type: "boolean", help: "Propose rules from notes and transcripts" }, json: JSON_FLAG },
  examples: ["cocktail scorecard --rsi"],
  async run({ flags }, io) {
    const report = flags.rsi ? await proposeRules(findWorkspace(io.cwd), io) : undefined;
    if (flags.json) io.json({ arms: [], proposals: report?.proposals ?? [] });
    else if (report) printProposals(report, io);
    return 0;
  },
});
