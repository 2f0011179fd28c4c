// Finds the workspace.
import { isWithin, pathFrom, splitPath } from "../sys/paths.ts";
import { exists, statOf } from "../sys/read.ts";
import { nearestReal, pathsUp } from "./folders.ts";
import { fromLooks } from "./moment.ts";
import { isHome, isWorkspace, projectSites, type Site, siteAt } from "./site.ts";
import { hasEntry } from "./unchanged.ts";

export interface Workspace {
  /** Absolute, with links resolved. */
  root: string;
  /** The manifest, or where a new one belongs. */
  manifestFile: string;
  /** The rule file by convention, or where a new one belongs. A manifest's `traps_file` overrides it. */
  rulesFile: string;
  /** `rulesFile` was named with `--traps`, and the manifest has no say. */
  rulesChosen?: boolean;
  /** False when neither file exists, and `root` is only the likeliest place for them. */
  found: boolean;
  /** The folder from which rule files add up. Without one, only the workspace's own rule file counts. */
  start?: string;
}

/** The workspace that a folder belongs to; failing that, the enclosing repository, or the folder itself. */
export const findWorkspace: (folder: string) => Readonly<Workspace> = fromLooks((folder) => {
  const own = findProjectWorkspace(folder);
  if (own.found) return own;
  // A folder of several repositories can be one workspace. The home folder is none, for a repository in it.
  const inRepository = projectSites(own.root).some(({ isCheckout }) => isCheckout);
  const outer = pathsUp(own.root).map(siteAt).find((site) => isWorkspace(site) && !(inRepository && isHome(site.path)));
  return outer ? { ...workspaceOf(outer), start: own.start } : own;
});

/** As `findWorkspace`, but never beyond the project. This is where a workspace is set up. */
export function findProjectWorkspace(folder: string): Workspace {
  const sites = projectSites(nearestReal(folder) ?? folder);
  const found = sites.filter(isWorkspace);
  // In a repository, a subfolder's rule file only adds rules. It takes a manifest to make a workspace of its own.
  const root = sites.at(-1)?.isCheckout ? found.find(({ manifest }) => manifest) ?? found.at(-1) : found[0];
  const isMarked = ({ path, isCheckout }: Site) =>
    isCheckout || hasEntry(path, "docs") && hasEntry(`${path}/docs`, "findings-inbox.md");
  return { ...workspaceOf(root ?? sites.find(isMarked) ?? sites[0]), start: sites[0].path };
}

function workspaceOf(site: Site): Workspace {
  const { path: root, manifest, rules } = site;
  const inAgents = (manifest ?? rules)?.startsWith(`${root}/.agents/`);
  return {
    root,
    manifestFile: manifest ?? `${root}/${inAgents ? ".agents/manifest.json" : "mcp-cocktail.json"}`,
    rulesFile: rules ?? `${root}/${inAgents ? ".agents/traps.json" : "traps.json"}`,
    found: isWorkspace(site),
    start: root,
  };
}

/** The workspace for a command that takes `--traps`: a rule file, or a folder that is searched as a workspace. */
export function chooseWorkspace(cwd: string, traps: string | undefined): Workspace {
  const here = findWorkspace(cwd);
  if (!traps) return here;
  const path = pathFrom(cwd, traps);
  const info = statOf(path);
  // mcp-cocktail's hook entries name the project's usual rule file, to which the others add. Any other stands alone.
  const startIn = ({ root }: Workspace) => here.start && isWithin(root, here.start) ? here.start : undefined;
  if (info?.isDirectory) {
    const named = workspaceOf(siteAt(Deno.realPathSync(path)));
    return { ...named, start: startIn(named) };
  }
  const around = info && findWorkspace(splitPath(path)[0]);
  const home = around?.found ? around : here;
  const isUsual = info && nearestReal(path) === nearestReal(home.rulesFile);
  return { ...home, rulesFile: path, rulesChosen: true, start: isUsual ? startIn(home) : undefined };
}

/**
 * The workspace that guards an agent, from the folders where it may be, the likeliest first. So a project's rules still
 * hold when the agent has stepped outside it, or its folder has been deleted.
 */
export function guardingWorkspace(folders: readonly (string | undefined)[], traps?: string): Workspace {
  const passed: Workspace[] = [];
  for (const folder of folders) {
    const start = folder && nearestReal(folder);
    if (!start) continue;
    const workspace = findWorkspace(start);
    // A committed hook entry names its rule file from the project's root.
    const choices = traps ? [start, workspace.root].map((from) => chooseWorkspace(from, traps)) : [workspace];
    const guarding = choices.find(({ found, root, rulesFile }) => traps ? exists(rulesFile) : found && !isHome(root));
    if (guarding) return { ...guarding, start: guarding.start && workspace.start };
    passed.push(...choices);
  }
  return passed[0] ?? chooseWorkspace("/", traps);
}
