import { loadManifest } from "../arms/manifest.ts";
import { downloadWarnings } from "../doctor/downloads.ts";
import { planGitignore, planWorkspace } from "../setup/create.ts";
import { importServers } from "../setup/manifest/import.ts";
import { changeFiles } from "../sys/change-plan.ts";
import { printWarnings } from "../terminal/arm-report.ts";
import { defineCommand, JSON_FLAG } from "../terminal/command.ts";
import { printChanges, printFilesToCommit, shown } from "../terminal/files.ts";
import { printProblems } from "../terminal/guard-report.ts";
import { findProjectWorkspace } from "../workspace/locate.ts";
import { checkoutOf } from "../workspace/repository.ts";

export default defineCommand({
  details: "They go at the root of the repository. Files that exist are kept.",
  flags: {
    name: { type: "string", value: "NAME", help: "The workspace's name (default: its folder's)" },
    import: { type: "boolean", help: "Add an arm for each MCP server that your harnesses have, without its secrets" },
    force: { type: "boolean", help: "Start the manifest afresh, keeping the old one as a .bak file" },
    json: JSON_FLAG,
  },
  examples: ["cocktail init --name shop", "cocktail init --import"],
  async run({ flags }, io) {
    const workspace = findProjectWorkspace(io.cwd);
    const { report: { own, ignored, found }, changes } = await changeFiles(workspace.root, async (plan) => ({
      own: planWorkspace(plan, workspace, flags),
      ignored: checkoutOf(workspace.root) ? [planGitignore(plan, workspace)] : [],
      found: flags.import ? await importServers(plan, workspace, io.cwd) : undefined,
    }));
    const { imported = [], bound = [], skipped = [], notes = [], problems = [] } = found ?? {};
    const added = found ? loadManifest(workspace).arms.filter((arm) => imported.some(({ id }) => id === arm.id)) : [];
    const warnings = [...downloadWarnings(added), ...notes];
    const files = own.map((file) => ({ file, changed: changes.some((change) => change.file === file) }));
    if (flags.json) io.json({ root: workspace.root, files, imported, bound, skipped, warnings, problems, changes });
    else {
      printChanges(changes, false, io);
      for (const { id, from } of imported) io.out(`Added ${id}, from ${shown(from, io)}`);
      for (const { arm, server } of bound) io.out(`${arm} is your server "${server}"`);
      for (const { server, from, why } of skipped) io.out(`Skipped ${server}, from ${shown(from, io)}. ${why}.`);
      if (found && imported.length + bound.length + skipped.length + problems.length === 0) {
        io.out("The harnesses' settings have no MCP server that is new here.");
      }
      printWarnings(warnings, io);
      printProblems(problems, io);
      printFilesToCommit(workspace.root, [...own, ...ignored], io);
      io.out(
        flags.import
          ? '\nNext: run "cocktail doctor --suggest".'
          : '\nNext: add a rule, then run "cocktail install-hook".',
      );
    }
    return problems.length ? 1 : 0;
  },
});
