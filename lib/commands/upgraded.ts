import lt from "semver/functions/lt.js";
import valid from "semver/functions/valid.js";
import { hookStatuses } from "../harness/status.ts";
import { usageError } from "../sys/errors.ts";
import { VERSION } from "../sys/version.ts";
import { defineCommand, JSON_FLAG } from "../terminal/command.ts";
import { shown } from "../terminal/files.ts";
import { columns, wrap } from "../terminal/layout.ts";
import { findWorkspace } from "../workspace/locate.ts";

/** The first release that wrote today's hook entries. Raise it whenever a release changes them. */
const ENTRIES_SINCE = "0.3.0";

export default defineCommand({
  details: "The installers run this when they replace a cocktail. In a project, it also names the settings files " +
    "whose hook entries are old. It changes nothing.",
  args: { usage: "OLD_VERSION", min: 1, max: 1 },
  flags: { json: JSON_FLAG },
  examples: ["cocktail upgraded 0.1.0"],
  async run({ flags, args: [given] }, io) {
    const from = valid(given);
    if (!from) throw usageError(`"${given}" is not a version`, "Give the one that you had, such as 0.1.0");
    const workspace = findWorkspace(io.cwd);
    const hooks = workspace.found ? await hookStatuses(workspace, io.cwd) : [];
    const outdated = hooks.filter(({ outdated }) => outdated);
    // Other projects cannot be seen from here, so the version speaks for them.
    const renew = lt(from, ENTRIES_SINCE) && from !== VERSION || outdated.length > 0;
    if (flags.json) {
      io.json({ from, to: VERSION, renew_hooks: renew, outdated });
      return 0;
    }
    io.out(lt(from, VERSION) ? `Upgraded from ${from} to ${VERSION}.` : `Replaced ${from} with ${VERSION}.`);
    io.out(wrap(
      renew
        ? `Hook entries from before ${ENTRIES_SINCE} need renewing: they do not run on every system. ` +
          'Run "cocktail install-hook" in each project, with --global if you installed them that way.'
        : `Hook entries that ${from} wrote need no renewing.`,
      io.width,
    ));
    const rows = outdated.map(({ title, file }) => [`${title}:`, shown(file ?? "", io)]);
    if (rows.length) io.out(`To renew here:\n${columns(rows, io.width, "  ")}`);
    return 0;
  },
});
