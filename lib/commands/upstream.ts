import { examine } from "../doctor/examine.ts";
import { type OwnProbe, ownProbes } from "../doctor/leave.ts";
import { askingWords, versionFinder } from "../doctor/preflight.ts";
import { exampleOf } from "../rules/examples.ts";
import { findProposal } from "../learn/propose/accept.ts";
import { scrubbed } from "../learn/calls.ts";
import { parseCall } from "../learn/given.ts";
import { type BugReport, findingAbout, writeDraft } from "../learn/documents/draft.ts";
import { callText } from "../learn/documents/markdown.ts";
import { propose } from "../learn/propose/propose.ts";
import { usageError } from "../sys/errors.ts";
import { findWorkspace, type Workspace } from "../workspace/locate.ts";
import type { Arm } from "../arms/arm.ts";
import { loadManifest } from "../arms/manifest.ts";
import { showProgress } from "../terminal/arm-report.ts";
import { defineCommand, JSON_FLAG } from "../terminal/command.ts";
import { shown } from "../terminal/files.ts";
import { printFields, progressOn } from "../terminal/history.ts";
import type { Io } from "../terminal/io.ts";
import { wrap } from "../terminal/layout.ts";
import { askConsent, mayProbe, YES_FLAG } from "../terminal/consent.ts";

export default defineCommand({
  details: "Writes a new file in docs/upstream, and sends nothing. The call and its output come from --call, from " +
    "--from, or from the finding that the title matches. An arm of the manifest is probed for evidence, if you agree.",
  args: { usage: "[WORD...]" },
  flags: {
    from: { type: "string", value: "ID", help: 'A finding of "mine sweep" or "learn"' },
    arm: { type: "string", value: "ARM", help: "The tool at fault" },
    call: { type: "string", value: "CALL", help: "The call that went wrong: a shell command, or JSON" },
    output: { type: "string", value: "TEXT", help: "What it printed" },
    step: { type: "string", value: "TEXT", multiple: true, help: "A step that comes before the call" },
    expected: { type: "string", value: "TEXT", help: "What should have happened" },
    yes: YES_FLAG,
    json: JSON_FLAG,
  },
  examples: ['cocktail upstream "Exits 0 after a failed statement" --from gh-pr-diff-stat-fails'],
  async run({ flags, args }, io) {
    const words = args.join(" ").trim();
    if (!words && !flags.from) {
      throw usageError("Give a title, or a finding with --from", 'See "cocktail upstream --help"');
    }
    const workspace = findWorkspace(io.cwd);
    const given = flags.call === undefined ? undefined : exampleOf(scrubbed(parseCall(flags.call, "--call")));
    const finding = flags.from
      ? await findProposal(workspace, flags.from, progressOn(io))
      : given
      ? undefined
      : findingAbout(words, flags.arm, await propose(workspace, progressOn(io)));
    const arm = flags.arm ?? finding?.arm;
    const call = given ?? finding?.call;
    const output = flags.output ?? finding?.output;
    const declared = loadManifest(workspace).arms.find(({ id }) => id === arm);
    const consent = await askConsent(declared ? await probesFor(workspace, declared) : [], flags, io);
    const file = writeDraft(workspace, {
      ...finding,
      ...declared && mayProbe(consent, declared) ? await armEvidence(workspace, declared, io) : { versions: {} },
      title: words || (finding?.summary ?? ""),
      arm,
      call,
      output,
      steps: flags.step,
      expected: flags.expected,
    });
    // What came from a transcript is shown, since the user has not typed it and the file may be committed.
    const recorded = finding && { call: finding.call, output: finding.output, fix: finding.fix };
    if (flags.json) io.json({ file, from: finding?.id ?? null, has_call: Boolean(call), ...recorded, ...consent });
    else {
      io.out(`Drafted ${shown(file, io)}`);
      if (finding) {
        io.out(`The evidence is from ${finding.id}:`);
        printFields([["call", call && callText(call)], ["output", finding.output], [
          "worked",
          finding.fix && callText(finding.fix),
        ]], io);
      }
      if (!call) io.out(wrap("It has no call to reproduce the fault with. Add one with --call or --from.", io.width));
    }
    return 0;
  },
});

/** Those whose versions the draft gives. An arm that doctor leaves alone is not started for this either. */
function programsOf(arm: Arm): string[] {
  if (arm.probing.check.by === "nothing") return [];
  return [
    ...new Set([
      ...arm.kind === "cli" ? [arm.command[0] ?? arm.id] : [],
      ...Object.keys(arm.setup.requires?.tools ?? {}),
    ]),
  ];
}

async function probesFor(workspace: Workspace, arm: Arm): Promise<OwnProbe[]> {
  const [own] = await ownProbes(workspace, [arm], []);
  const asks = programsOf(arm).map(askingWords);
  const actions = [...own?.actions ?? [], ...asks];
  return actions.length ? [{ arm: arm.id, actions }] : [];
}

/** Only what the manifest names is run. A program that a transcript names is data. */
async function armEvidence(workspace: Workspace, arm: Arm, io: Io): Promise<Pick<BugReport, "versions" | "probe">> {
  const versionOf = versionFinder(workspace.root);
  const [{ arms: [report] }, found] = await Promise.all([
    examine(workspace, [arm], { onProgress: showProgress(io) }),
    Promise.all(programsOf(arm).map(async (name) => [name, await versionOf(name, arm) ?? "not installed"])),
  ]);
  const launch = arm.kind === "stdio" && [...arm.command, ...arm.args].join(" ");
  return {
    versions: {
      ...Object.fromEntries(found),
      ...(launch && { "Started as": launch }),
      ...(report?.protocol && { "MCP protocol": report.protocol }),
    },
    probe: report && `${report.status} (${report.probe} probe): ${report.reason}`,
  };
}
