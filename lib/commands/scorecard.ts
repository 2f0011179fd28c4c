import { usageError } from "../sys/errors.ts";
import { savePage } from "../sys/page.ts";
import { listOf } from "../sys/values.ts";
import { renderHtml } from "../trial/score/html.ts";
import { renderMarkdown, saveMarkdown } from "../trial/score/markdown.ts";
import { buildScorecard } from "../trial/score/scorecard.ts";
import { checkThresholds } from "../trial/score/threshold.ts";
import { noteWinners } from "../trial/score/winners.ts";
import { findWorkspace } from "../workspace/locate.ts";
import { defineCommand, JSON_FLAG } from "../terminal/command.ts";
import { shown } from "../terminal/files.ts";
import { wrap } from "../terminal/layout.ts";
import { PAGE_ARGS, pageFlag } from "../terminal/page-flag.ts";
import { printProposals, proposeRules } from "../terminal/proposals.ts";
import { printScorecard } from "../terminal/scorecard.ts";

const HTML = pageFlag("docs/tooling-scorecard.html", "Also write a page with charts and evidence");

export default defineCommand({
  details: "Arms are compared task by task, and only by verified runs. Without --trial, it also updates the " +
    "generated part of docs/tooling-scorecard.md; your own text there is kept.",
  args: PAGE_ARGS,
  flags: {
    trial: { type: "string", value: "ID", multiple: true, help: "Score only this trial" },
    "min-success": {
      type: "string",
      value: "RATE",
      multiple: true,
      help: "Exit 1 if an arm passed less often, such as 0.8 or 80%. ARM=RATE and ARM:TASK=RATE narrow it",
    },
    html: HTML.definition,
    markdown: { type: "boolean", help: "Print Markdown, as for a job summary" },
    rsi: { type: "boolean", help: 'Also list the proposed rules, as "cocktail learn" does' },
    json: JSON_FLAG,
  },
  examples: ["cocktail scorecard --html", "cocktail scorecard --trial sql --min-success psql=90%"],
  async run({ flags, args }, io) {
    if (flags.markdown && (flags.json || flags.rsi)) throw usageError("--markdown does not go with --json or --rsi");
    const workspace = findWorkspace(io.cwd);
    const page = HTML.fileOf(flags.html, args, workspace.root, io.cwd);
    const card = buildScorecard(workspace, flags.trial);
    const thresholds = checkThresholds(card, flags["min-success"]);
    const isWhole = flags.trial.length === 0;
    if (isWhole) noteWinners(workspace, card);
    const written = isWhole ? [...listOf(saveMarkdown(workspace, card))] : [];
    if (page) written.push(savePage(workspace.root, page, renderHtml(card)));
    const learnt = flags.rsi ? await proposeRules(workspace, io) : undefined;
    const exit = thresholds.every(({ met }) => met) ? 0 : 1;
    if (flags.json) io.json({ ...card, thresholds, proposals: learnt?.proposals });
    else if (flags.markdown) io.out(renderMarkdown(card, thresholds));
    else {
      if (!learnt || card.trials.length || thresholds.length) {
        printScorecard(card, thresholds, io);
        if (written.length) io.out(wrap(`\nWrote ${written.map((file) => shown(file, io)).join(" and ")}`, io.width));
        if (learnt) io.out("");
      }
      if (learnt) printProposals(learnt, io);
    }
    return exit;
  },
});
