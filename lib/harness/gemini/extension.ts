// cocktail's extension, which brings the same hooks as an entry in the settings.
import { homeDir } from "../../sys/home.ts";
import { exists } from "../../sys/read.ts";
import { listOf } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { inHome } from "../home.ts";
import { settingIn } from "../server-source.ts";

/** The extension's hook file, if it is installed and has not been disabled for this project. */
export function extensionHooks({ root }: Workspace): string | undefined {
  const file = homeDir() && inHome(".gemini/extensions/cocktail/hooks/hooks.json");
  return file && exists(file) && isExtensionEnabled(".gemini", "cocktail", root) ? file : undefined;
}

/**
 * Whether the user has left an extension on in this folder. Each override names a folder: after `!` to disable, and
 * before `*` to include those below. The last that fits decides.
 *
 * @param home The client's folder in the user's home: `.gemini`, or a fork's.
 */
export function isExtensionEnabled(home: string, name: string, folder: string): boolean {
  const here = `/${folder.replaceAll("\\", "/").replace(/^\//, "")}/`;
  const overrides = settingIn(inHome(`${home}/extensions/extension-enablement.json`), name, "overrides");
  const deciding = listOf(overrides).map(String).findLast((override) => {
    const path = override.replace(/^!/, "");
    return path.endsWith("*") ? here.startsWith(path.slice(0, -1)) : here === path;
  });
  return !deciding?.startsWith("!");
}
