import { chooseHarnesses } from "../harness/choose.ts";
import { installHooks } from "../harness/install.ts";
import { plural } from "../sys/text.ts";
import { createWorkspace } from "../workspace/create.ts";
import { findWorkspace } from "../workspace/locate.ts";
import { applyPreset, presetNamed } from "../workspace/presets.ts";
import { defineCommand, JSON_FLAG } from "./command.ts";
import { printFilesToCommit, shown } from "./files.ts";
import { HOOK_FLAGS, hookOptionsOf, printInstalled } from "./hook-flags.ts";

export default defineCommand({
  flags: {
    preset: { type: "string", value: "NAME", default: "git", help: "The preset to add" },
    ...HOOK_FLAGS,
    json: JSON_FLAG,
  },
  examples: ["cocktail setup --preset git"],
  async run({ flags }, io) {
    const preset = presetNamed(flags.preset);
    const workspace = findWorkspace(io.cwd);
    const files = createWorkspace(workspace);
    const { rules } = await applyPreset(workspace, preset);
    const options = hookOptionsOf(flags, io);
    const hooks = await installHooks(workspace, chooseHarnesses(flags.harness, workspace, options), options);
    io.out(`Added ${plural(rules.added.length, "rule")} to ${shown(rules.file, io)}`);
    printInstalled(hooks, options, io);
    printFilesToCommit(workspace.root, [...files, ...hooks.files].map(({ file }) => file), io);
    return 0;
  },
});
