import { join } from "node:path";
import { usageError } from "../sys/errors.ts";
import { homeDir } from "../sys/home.ts";
import { exists } from "../sys/read.ts";
import type { Workspace } from "../workspace/locate.ts";
import { claude } from "./claude/mod.ts";
import type { Harness, InstallOptions } from "./harness.ts";
import { HARNESSES } from "./table.ts";

/** The harnesses that `--harness` names. No name means `auto`. */
export function chooseHarnesses(names: readonly string[], workspace: Workspace, options: InstallOptions): Harness[] {
  const found = names.length === 0 || names.includes("auto") ? detect(workspace, options) : [];
  const chosen = HARNESSES.filter((harness) => names.includes(harness.name) || found.includes(harness));
  if (options.settings && chosen.length > 1) {
    throw usageError("--settings goes with one harness", "Name it with --harness");
  }
  return chosen;
}

/** Those that the project shows or that are running this command; else those that the user has; else Claude Code. */
function detect({ root }: Workspace, { settings, global, uninstall }: InstallOptions): Harness[] {
  if (settings) {
    const path = settings.replaceAll("\\", "/");
    return [HARNESSES.find(({ signs }) => signs.paths.some((sign) => `${path}/`.includes(`/${sign}/`))) ?? claude];
  }
  const hooked = HARNESSES.filter(({ dialect }) => dialect);
  if (uninstall) return hooked;
  const variables = Object.keys(Deno.env.toObject());
  const running = ({ signs }: Harness) => variables.some((name) => signs.variables?.test(name));
  const under = (folder?: string) => ({ signs }: Harness) =>
    folder && signs.paths.some((path) => exists(join(folder, path)));
  return [
    hooked.filter((harness) => running(harness) || under(global ? homeDir() : root)(harness)),
    HARNESSES.filter(under(root)),
    hooked.filter(under(homeDir())),
  ].find((found) => found.length > 0) ?? [claude];
}
