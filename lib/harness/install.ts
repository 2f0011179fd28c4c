import { usageError } from "../sys/errors.ts";
import { redact } from "../sys/secrets/mod.ts";
import { ProjectFiles } from "../sys/project-files.ts";
import { remove, writeAtomic } from "../sys/write.ts";
import type { Workspace } from "../workspace/locate.ts";
import { harnessesInUse } from "./choose.ts";
import type { Harness, InstallOptions } from "./harness.ts";
import { type HookStatus, hookStatuses } from "./status.ts";

export interface InstalledFile {
  harness: string;
  file: string;
  changed: boolean;
  /** On a removal: the file held nothing else. */
  deleted?: boolean;
  /** A person has edited what cocktail wrote there, so it was left as it is. */
  edited?: boolean;
  /** On a dry run: the lines that would be new. The rest of a settings file may hold secrets. */
  added?: string;
}

export interface Installed {
  files: InstalledFile[];
  /** What is left for the user to do. Trust is theirs to give. */
  steps: string[];
  /** The harnesses whose hook is now in force. Like the next two, it is empty after a dry run or a removal. */
  guarded: HookStatus[];
  /** Those whose hook was written but will not run, each with the reason. */
  inactive: HookStatus[];
  /** The others that the project or the user has, and that no hook guards. */
  unguarded: HookStatus[];
}

/** Installs or removes the hook. Every file is read and planned before any is written. */
export async function installHooks(
  workspace: Workspace,
  harnesses: readonly Harness[],
  options: InstallOptions,
): Promise<Installed> {
  const configs = await Promise.all(
    harnesses.map(async (harness) => ({ ...harness, ...(await harness.config()).default })),
  );
  // Among several harnesses, those that cannot be resident get the command.
  if (options.resident && !options.uninstall && !configs.some(({ canBeResident }) => canBeResident)) {
    throw usageError(`${configs[0]?.title} has no resident hook`, "--resident goes with --harness claude or codex");
  }
  const changes = configs.flatMap(({ name, plan }) => plan(workspace, options).map((change) => ({ ...change, name })));
  const project = new ProjectFiles(workspace.root, options.settings);
  // The links in the user's own settings may lead anywhere.
  const writer = options.global ? { remove, write: writeAtomic } : project;
  if (!options.global) changes.forEach(({ file }) => project.confine(file));
  const files = changes.map(({ name, file, before, after, edited }) => {
    const changed = after !== before;
    const outcome = {
      harness: name,
      file,
      changed,
      ...edited && { edited },
      ...changed && after === undefined && { deleted: true },
    };
    if (options.dryRun) return { ...outcome, added: newLines(before, after) };
    if (changed) after === undefined ? writer.remove(file) : writer.write(file, after);
    return outcome;
  });
  const nothing = { guarded: [], inactive: [], unguarded: [] };
  if (options.uninstall) return { files, steps: [], ...nothing };
  const left = configs.flatMap(({ title, steps }) => steps(options).map((step) => ({ title, step })));
  const steps = [...Map.groupBy(left, ({ step }) => step)]
    .map(([step, takers]) => `${takers.map(({ title }) => title).sort().join(", ")}: ${step}`);
  if (options.resident) {
    steps.push("Approve cocktail's MCP server when the harness asks. While that server is down, calls go unguarded.");
  }
  return { files, steps, ...options.dryRun ? nothing : await coverage(workspace, harnesses, options) };
}

/** What the harnesses will really do, read back from their files. */
async function coverage(workspace: Workspace, chosen: readonly Harness[], options: InstallOptions) {
  const statuses = await hookStatuses(workspace);
  const among = (harnesses: readonly Harness[]) => (status: HookStatus) =>
    harnesses.some(({ name }) => name === status.harness);
  const off = statuses.filter(({ state }) => state !== "installed");
  return {
    guarded: statuses.filter(({ state }) => state === "installed"),
    inactive: off.filter(among(chosen))
      .map((status) => ({ ...status, why: status.why ?? "it reads that file only when it is told to" })),
    unguarded: off.filter((status) => !among(chosen)(status)).filter(among(harnessesInUse(workspace, options))),
  };
}

function newLines(before = "", after = ""): string {
  const bare = (line: string) => line.trim().replace(/,$/, "");
  const old = new Set(before.split("\n").map(bare));
  return redact(after.split("\n").filter((line) => bare(line) && !old.has(bare(line))).join("\n"));
}
