// The skill with which the user's own agent writes rules. It is copied to where each harness looks for skills.
import { join } from "node:path";
import { bundledText } from "../../presets/texts.ts";
import type { Harness } from "../harness/harness.ts";
import type { ChangePlan } from "../sys/change-plan.ts";
import { exists, readText } from "../sys/read.ts";
import type { Workspace } from "../workspace/locate.ts";

const FILE = "skills/write-cocktail-rules/SKILL.md";
const skill = bundledText(`plugin/extension/${FILE}`);
const WHAT = "the skill for writing rules";
/** Claude Code reads only its own folder, and the others share one. */
const FOLDERS = { claude: ".claude", shared: ".agents" };

/** Gives the files that hold it. One that is there already is left as it is, since the user may have edited it. */
export function planSkill(plan: ChangePlan, { root }: Workspace, harnesses: readonly Harness[]): string[] {
  const folders = harnesses.flatMap(({ name, dialect }) =>
    !dialect ? [] : name === "claude" ? FOLDERS.claude : FOLDERS.shared
  );
  const files = [...new Set(folders)].map((folder) => join(root, folder, FILE));
  for (const file of files) if (!plan.has(file)) plan.write(file, skill, WHAT);
  return files;
}

/** Gives the files that stay, since they differ from what cocktail would write. */
export function planSkillRemoval(plan: ChangePlan, { root }: Workspace): string[] {
  const files = Object.values(FOLDERS).map((folder) => join(root, folder, FILE)).filter(exists);
  const edited = files.filter((file) => readText(file)?.replaceAll("\r\n", "\n") !== skill);
  for (const file of files) if (!edited.includes(file)) plan.remove(file, WHAT);
  return edited;
}
