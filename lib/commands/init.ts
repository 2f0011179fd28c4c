import { createWorkspace } from "../workspace/create.ts";
import { findWorkspace } from "../workspace/locate.ts";
import { defineCommand, JSON_FLAG } from "./command.ts";
import { printFilesToCommit, shown } from "./files.ts";

export default defineCommand({
  details: "They go at the root of the repository. Files that exist are kept.",
  flags: {
    name: { type: "string", value: "NAME", help: "The workspace's name (default: its folder's)" },
    force: { type: "boolean", help: "Start the manifest afresh, keeping the old one as a .bak file" },
    json: JSON_FLAG,
  },
  examples: ["cocktail init --name shop"],
  run({ flags }, io) {
    const workspace = findWorkspace(io.cwd);
    const files = createWorkspace(workspace, flags);
    if (flags.json) io.json({ root: workspace.root, files });
    else {
      for (const { file, changed } of files) io.out(`${changed ? "Wrote" : "Kept "} ${shown(file, io)}`);
      printFilesToCommit(workspace.root, files.map(({ file }) => file), io);
      io.out('\nNext: add a rule, then run "cocktail install-hook".');
    }
    return 0;
  },
});
