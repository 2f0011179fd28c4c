// The harnesses' folders in the user's home.
import { join } from "node:path";
import { CocktailError } from "../sys/errors.ts";
import { folderNamedBy, homeDir, startsWithTilde } from "../sys/home.ts";
import { isWithin } from "../sys/paths.ts";

/** The variable that names another place for each folder. */
const MOVED_BY = {
  ".claude": "CLAUDE_CONFIG_DIR",
  ".cline": "CLINE_DIR",
  ".codex": "CODEX_HOME",
  ".config": "XDG_CONFIG_HOME",
  ".copilot": "COPILOT_HOME",
  ".local/share": "XDG_DATA_HOME",
  ".omp/agent": "PI_CODING_AGENT_DIR",
  ".pi/agent": "PI_CODING_AGENT_DIR",
  ".qwen": "QWEN_HOME",
};
/** The variable that names another home to hold each of these. */
const HELD_BY = {
  ".claude.json": "CLAUDE_CONFIG_DIR",
  ".factory": "FACTORY_HOME_OVERRIDE",
  ".gemini": "GEMINI_CLI_HOME",
};

/** A path in the user's home, or wherever a variable has moved it. */
export function inHome(path: string): string {
  const [folder = "", variable] = Object.entries({ ...MOVED_BY, ...HELD_BY })
    .find(([folder]) => `${path}/`.startsWith(`${folder}/`)) ?? [];
  const moved = variable && folderNamedBy(variable);
  if (moved) return join(moved, folder in HELD_BY ? path : path.slice(folder.length));
  const home = homeDir();
  if (!home) throw new CocktailError("no_home", "There is no home folder", { hint: "Set HOME" });
  return join(home, path);
}

/** The variable that has led to this file only because cocktail has expanded its `~`. */
export function tildeVariableOf(file: string): string | undefined {
  return Object.entries({ ...MOVED_BY, ...HELD_BY }).find(([folder, variable]) =>
    startsWithTilde(Deno.env.get(variable) ?? "") && homeDir() && isWithin(inHome(folder), file)
  )?.[1];
}
