import { resolve } from "node:path";
import { installHooks } from "../harness/install.ts";
import { HARNESSES } from "../harness/table.ts";
import { plural } from "../sys/text.ts";
import { createWorkspace } from "../workspace/create.ts";
import { findWorkspace } from "../workspace/locate.ts";
import { applyPreset, presetNamed } from "../workspace/presets.ts";
import { defineCommand, JSON_FLAG } from "./command.ts";
import { printFilesToCommit, shown } from "./files.ts";
import { HOOK_FLAGS } from "./install-hook.ts";

export default defineCommand({
  details: "Your own arms, rules and settings are kept, so it is safe to run again.",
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
    const { arms, rules } = await applyPreset(workspace, preset);
    const settings = flags.settings && resolve(io.cwd, flags.settings);
    const hooks = await installHooks(workspace, HARNESSES, { global: flags.global, settings });
    if (flags.json) io.json({ arms, rules, hooks });
    else {
      io.out(`Added ${plural(rules.added.length, "rule")} to ${shown(rules.file, io)}`);
      for (const { file } of hooks) io.out(`The hook is in ${shown(file, io)}`);
      printFilesToCommit(workspace.root, [...files, ...hooks].map(({ file }) => file), io);
    }
    return 0;
  },
});
