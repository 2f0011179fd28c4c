// On the hook's path: no `node:` imports here.
import { userStateDir } from "../sys/home.ts";
import { exists, statOf } from "../sys/read.ts";
import { fingerprint } from "../sys/text.ts";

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
  /** It had a rule file and no manifest when it was found. */
  lacksManifest?: boolean;
}

const MANIFESTS = [
  ".agents/manifest.json",
  ".agents/mcp-cocktail.json",
  ".agents/cocktail.json",
  "mcp-cocktail.json",
  "cocktail.json",
];
const RULE_FILES = [".agents/traps.json", "traps.json"];

/** The nearest workspace at or above `start`; failing that, the enclosing repository, or `start` itself. */
export function findWorkspace(start: string): Workspace {
  const folders = [Deno.realPathSync(start)];
  for (const folder of folders) {
    const workspace = workspaceAt(folder);
    if (workspace.found) return workspace;
    const parent = folder.replace(/[\\/][^\\/]*$/, "");
    if (/[\\/]/.test(parent)) folders.push(parent);
  }
  const marked = folders.find((folder) => exists(`${folder}/docs/findings-inbox.md`) || exists(`${folder}/.git`));
  return workspaceAt(marked ?? folders[0] ?? start);
}

/** The workspace whose root is exactly this folder. */
export function workspaceAt(root: string): Workspace {
  const present = namesIn(root);
  if (present.includes(".agents")) present.push(...namesIn(`${root}/.agents`).map((name) => `.agents/${name}`));
  const first = (names: string[]) => names.find((name) => present.includes(name));
  const [manifest, rules] = [first(MANIFESTS), first(RULE_FILES)];
  const inAgents = (manifest ?? rules)?.startsWith(".agents/");
  return {
    root,
    manifestFile: `${root}/${manifest ?? (inAgents ? ".agents/manifest.json" : "mcp-cocktail.json")}`,
    rulesFile: `${root}/${rules ?? (inAgents ? ".agents/traps.json" : "traps.json")}`,
    found: manifest !== undefined || rules !== undefined,
    lacksManifest: manifest === undefined && rules !== undefined,
  };
}

// Asking for a file that is not there throws, and a run's first throw costs the hook a fifth of its time.
function namesIn(folder: string): string[] {
  try {
    return Array.from(Deno.readDirSync(folder), ({ name }) => name);
  } catch {
    return [];
  }
}

/** The workspace for a command that takes `--traps`: a rule file, or a folder that is searched as a workspace. */
export function chooseWorkspace(cwd: string, traps: string | undefined): Workspace {
  if (!traps) return findWorkspace(cwd);
  const path = /^([A-Za-z]:)?[\\/]/.test(traps) ? traps : `${cwd}/${traps}`;
  const info = statOf(path);
  if (info?.isDirectory) return workspaceAt(Deno.realPathSync(path));
  const home = info && findWorkspace(path.replace(/[^\\/]+$/, ""));
  return { ...(home?.found ? home : findWorkspace(cwd)), rulesFile: path, rulesChosen: true };
}

/** This user's private folder for a workspace, outside the project and so outside git. */
export function stateDir(root: string): string {
  const name = root.replace(/.*[\\/]/, "").replace(/[^\w-]/g, "_").slice(0, 40);
  return `${userStateDir()}/${name}-${fingerprint(root)}`;
}
