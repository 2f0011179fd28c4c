import { installHooks } from "../harness/install.ts";
import { hookStatuses } from "../harness/status.ts";
import { HARNESSES } from "../harness/table.ts";
import { carryOut, planRemoval } from "../setup/uninstall.ts";
import { isWithin } from "../sys/paths.ts";
import { defineCommand, JSON_FLAG } from "../terminal/command.ts";
import { shown } from "../terminal/files.ts";
import { columns } from "../terminal/layout.ts";
import { findProjectWorkspace } from "../workspace/locate.ts";

export default defineCommand({
  details: "It removes the hook of every harness, the presets with their arms and scripts, and the files that this " +
    "leaves empty. Your own rules and arms, and whatever you have edited, stay and are listed. The program stays too.",
  flags: {
    global: { type: "boolean", help: "Remove the hook from the user's settings, and leave the project as it is" },
    "dry-run": { type: "boolean", help: "Show what would be removed, and remove nothing" },
    json: JSON_FLAG,
  },
  examples: ["cocktail uninstall --dry-run", "cocktail uninstall"],
  async run({ flags: { global, "dry-run": dryRun, json } }, io) {
    const workspace = findProjectWorkspace(io.cwd);
    const removal = global ? { removed: [], left: [] } : await planRemoval(workspace);
    const { files } = await installHooks(workspace, HARNESSES, { uninstall: true, global, dryRun });
    const hooks = new Map(files.filter(({ changed }) => changed).map(({ file, deleted = false }) => [file, deleted]));
    if (!dryRun) carryOut(workspace, removal, global ? [] : [...hooks.keys()]);
    const edited = new Set(files.filter(({ edited }) => edited).map(({ file }) => file));
    const elsewhere = (await hookStatuses(workspace)).flatMap(({ file, state, title }) =>
      file && state !== "absent" && !(dryRun && hooks.has(file)) && !edited.has(file)
        ? { file, what: `${title}'s hook${global ? "" : whyLeft(file, workspace.root)}` }
        : []
    );
    const removed = [
      ...[...hooks].map(([file, deleted]) => ({ file, what: "the hook", deleted })),
      ...removal.removed.map(({ file, what, after }) => ({ file, what, deleted: after === undefined })),
    ];
    const left = [
      ...[...edited].map((file) => ({ file, what: "cocktail's entry, which has been edited" })),
      ...elsewhere,
      ...removal.left,
    ];
    if (json) {
      io.json({ removed, left });
      return 0;
    }
    const table = (rows: string[][]) => columns(rows, io.width, "  ");
    const rows = removed.map(({ file, what, deleted }) => [deleted ? "delete" : "edit", shown(file, io), what]);
    io.out(rows.length ? `${dryRun ? "Would remove" : "Removed"}:\n${table(rows)}` : "Nothing to remove.");
    if (left.length) io.out(`\nLeft:\n${table(left.map(({ file, what }) => [shown(file, io), what]))}`);
    return 0;
  },
});

function whyLeft(file: string, root: string): string {
  return isWithin(root, file)
    ? ", from the plugin or within a command of your own"
    : '; "cocktail uninstall --global" removes it, unless it comes from the plugin';
}
