import { resolve } from "node:path";
import { legacyDomain } from "../compat/invocation.ts";
import { type Pushed, pushRules } from "../setup/packs/push.ts";
import { type Sync, sync } from "../setup/packs/sync.ts";
import { usageError } from "../sys/errors.ts";
import { plural } from "../sys/text.ts";
import { defineCommand, JSON_FLAG } from "../terminal/command.ts";
import { DRY_RUN_FLAG, printChanges, printFilesToCommit, shown } from "../terminal/files.ts";
import { looseningRows, printFailures, printProblems } from "../terminal/guard-report.ts";
import type { Io } from "../terminal/io.ts";
import { columns, wrap } from "../terminal/layout.ts";
import { findWorkspace } from "../workspace/locate.ts";

/** Of each kind of change. `--json` has them all. */
const MAX_ROWS = 40;

export default defineCommand({
  details: "With no flag, it updates the pinned copy of every pack that the rule files extend, and drops the rules " +
    "that a pack has withdrawn. It names every change that loosens a rule. The incoming examples run first, and " +
    "nothing changes if one fails (exit 1). " +
    "A push only writes a file.",
  flags: {
    pull: { type: "boolean", help: "Fetch packs into this workspace (the default)" },
    from: {
      type: "string",
      value: "SOURCE",
      help: "A pack to extend: a folder, a file, a URL, or a git repository (ADDRESS.git#REF:FOLDER)",
    },
    domain: { type: "string", value: "NAME", help: "A built-in preset to extend; with --from, a folder of the source" },
    push: { type: "boolean", help: "Write this project's own rules as a pack, without secrets or local paths" },
    out: { type: "string", value: "FOLDER", help: "With --push: where to write the pack (default: a file in docs/)" },
    "dry-run": DRY_RUN_FLAG,
    json: JSON_FLAG,
  },
  examples: [
    "cocktail sync --from git@example.com:team/rules.git#main",
    "cocktail sync --dry-run",
    "cocktail sync --push --out ../team-rules",
  ],
  async run({ flags }, io) {
    const { from, domain, out, "dry-run": dryRun } = flags;
    const workspace = findWorkspace(io.cwd);
    const fallback = legacyDomain(io.invokedAs);
    if (flags.push) {
      if (flags.pull || from || dryRun) throw usageError("--push does not go with --pull, --from or --dry-run");
      const pushed = pushRules(workspace, { domain: domain ?? fallback, folder: out && resolve(io.cwd, out) });
      if (flags.json) io.json(pushed);
      else printPush(pushed, io);
      return 0;
    }
    if (out) throw usageError("--out goes with --push");
    const report = await sync(workspace, { from, cwd: io.cwd, domain, fallback, dryRun });
    if (flags.json) io.json(report);
    else {
      printSync(report, dryRun, io);
      const shared = report.files.filter((file) => !file.includes("traps.local."));
      if (!dryRun) printFilesToCommit(workspace.root, shared, io, "rules");
    }
    return report.file ? 0 : 1;
  },
});

function printPush({ file, rules, problems, failures }: Pushed, io: Io): void {
  io.out(
    wrap(`Wrote ${plural(rules.length, "rule")} to ${shown(file, io)}. Nothing was sent: read it first.`, io.width),
  );
  io.out(wrap('Another project takes it in with "cocktail sync --from", or names it under "extends".', io.width));
  if (problems.length + failures.length) io.out("\nThese do not pass as they were written there. Mend them first:");
  printProblems(problems, io);
  printFailures(failures, io);
}

function printSync(report: Sync, dryRun: boolean, io: Io): void {
  const { file, packs, added = [], replaced = [], kept = [], removed = [], skipped } = report;
  const say = (text: string) => io.out(wrap(text, io.width));
  printProblems(report.problems, io);
  printFailures(report.failures, io);
  if (!file) return say("The incoming rules do not pass, so nothing was changed.");
  const rowsOf = (label: string, lines: readonly string[]) =>
    [...lines.slice(0, MAX_ROWS), ...lines.length > MAX_ROWS ? [`and ${lines.length - MAX_ROWS} more`] : []]
      .map((line) => [label, line]);
  const rows = [
    ...rowsOf(io.paint("green", "new"), added),
    ...rowsOf(io.paint("cyan", "updated"), replaced),
    ...rowsOf(io.paint("red", "dropped"), removed.map((id) => `${id}: it was withdrawn`)),
    ...rowsOf(io.paint("yellow", "kept"), kept.map((id) => `${id}: it was edited here`)),
    ...looseningRows(report, io),
    ...rowsOf(io.paint("yellow", "skipped"), skipped.map(({ id, arm }) => `${id}: the manifest has no arm "${arm}"`)),
  ];
  if (rows.length) io.out(`${columns(rows, io.width)}\n`);
  for (const { name, commit, added, replaced, removed, kept, unchanged } of packs) {
    const counts = Object.entries({ new: added, updated: replaced, dropped: removed, kept, "the same": unchanged })
      .filter(([, ids]) => ids.length).map(([what, ids]) => `${ids.length} ${what}`);
    say(`${name}${commit ? ` at ${commit.slice(0, 7)}` : ""}: ${counts.join(", ") || "no rules"}.`);
  }
  if (packs.length === 0) say("No pack needs a pinned copy: each is read where it is.");
  if (report.examples) say(`${plural(report.examples, "incoming example")} passed.`);
  printChanges(report.changes, dryRun, io);
}
