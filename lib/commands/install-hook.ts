import { resolve } from "node:path";
import { installHooks } from "../harness/install.ts";
import { HARNESSES } from "../harness/table.ts";
import { findWorkspace } from "../workspace/locate.ts";
import { defineCommand, JSON_FLAG } from "./command.ts";
import { printFilesToCommit, shown } from "./files.ts";

export const HOOK_FLAGS = {
  harness: {
    type: "string",
    value: "NAME",
    multiple: true,
    choices: [...HARNESSES.map(({ name }) => name), "auto"],
    help: "The harness to guard",
  },
  global: { type: "boolean", help: "Use the user's settings, for every project" },
  settings: { type: "string", value: "PATH", help: "The settings file to edit" },
} as const;

export default defineCommand({
  details: "Other settings and hooks stay as they are. An entry for mcp-cocktail is replaced.",
  flags: {
    ...HOOK_FLAGS,
    traps: { type: "string", value: "PATH", help: "The rule file for the hook to use" },
    matcher: { type: "string", value: "REGEX", default: "*", help: "The tools to run the hook for" },
    uninstall: { type: "boolean", help: "Remove the hook" },
    json: JSON_FLAG,
  },
  examples: ["cocktail install-hook --harness claude"],
  async run({ flags }, io) {
    const workspace = findWorkspace(io.cwd);
    const [settings, traps] = [flags.settings, flags.traps].map((path) => path && resolve(io.cwd, path));
    const files = await installHooks(workspace, HARNESSES, { ...flags, settings, traps });
    const removedNothing = flags.uninstall && !files.some(({ changed }) => changed);
    if (flags.json) io.json({ files });
    else if (removedNothing) io.out("No hook to remove.");
    else {
      for (const { file, changed } of files) {
        io.out(`${flags.uninstall ? "Removed from" : changed ? "Installed in" : "Already in"} ${shown(file, io)}`);
      }
      printFilesToCommit(workspace.root, files.map(({ file }) => file), io);
    }
    return removedNothing ? 1 : 0;
  },
});
