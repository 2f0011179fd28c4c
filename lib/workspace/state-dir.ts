// Finds a project's state folder. A file in each folder says whose it is, so that the state follows a project that is
// moved, and another project that takes its path does not get it. Nothing is written in the project.
import { isSystemError } from "../sys/errors.ts";
import { userStateDir } from "../sys/home.ts";
import { isWithin, splitPath } from "../sys/paths.ts";
import { namesIn } from "../sys/read.ts";
import { fingerprint } from "../sys/text.ts";
import { isRecord, tryParseJson } from "../sys/values.ts";
import { writeAtomic } from "../sys/write.ts";
import { atOneMoment } from "./moment.ts";
import { checkoutAt } from "./repository.ts";
import { isWorkspace, projectSites, siteAt } from "./site.ts";
import { currentInfo, currentText, hasEntry, infoOf } from "./unchanged.ts";

/** A trial names a folder in this variable, which stands in for the state folder during one attempt. */
export const STATE_VARIABLE = "COCKTAIL_STATE_DIR";
export const PROJECT_FILE = "project.json";

interface Project {
  /** Its outermost workspace, as a path in the main checkout. Its worktrees and nested workspaces share its state. */
  path: string;
  /** That folder's inode number and creation time. A move keeps both, and a copy neither. */
  inode?: number;
  born?: number;
  /**
   * Marks that survive a copy or a second mount, and differ between projects: for a repository, its creation time and
   * its origin.
   */
  traits: string[];
}

/** How this process may use the state. */
export const stateUse = {
  /** It reads the state, and changes none of it. */
  isDryRun: false,
  /** It answers many calls on one thread, so a wait for the store holds up all of them. */
  isServer: false,
};

export function attemptStateDir(): string | undefined {
  return Deno.env.get(STATE_VARIABLE) || undefined;
}

/** This user's private folder for a project, outside git. It may not exist yet. */
export function stateDir(root: string): string {
  return attemptStateDir() ?? atOneMoment(() => ownStateDir(root));
}

/** Version 0.1.0 gave each worktree and nested workspace a folder of its own, beside the project's `folder`. */
export function firstReleaseDir(root: string, folder: string): string | undefined {
  const old = folderNamedAfter(root);
  return old === folder || attemptStateDir() || !infoOf(old) || ownerOf(old) ? undefined : old;
}

/** Whether the project of a state folder is no longer where it was last seen. Undefined if that is not known. */
export function projectIsGone(folder: string): boolean | undefined {
  const owner = ownerOf(folder);
  return owner && (!infoOf(owner.path) || !isSameProject(owner, projectAt(owner.path)));
}

/** A server asks several times for each event. Within this time, it only checks that the project has not been replaced. */
const RECHECK_MS = 1000;
const confirmed = new Map<string, { folder: string; project: Project; at: number }>();

function ownStateDir(root: string): string {
  const last = confirmed.get(root);
  if (last && performance.now() - last.at < RECHECK_MS && isSameFolder(last.project, folderAt(last.project.path))) {
    return last.folder;
  }
  const project = projectAt(projectPathOf(root));
  const text = JSON.stringify(project);
  const isMarked = (folder: string) => textOrNothing(`${folder}/${PROJECT_FILE}`) === text;
  const folder = [last?.folder ?? folderNamedAfter(project.path)].find(isMarked) ?? search(project);
  if (isMarked(folder)) confirmed.set(root, { folder, project, at: performance.now() });
  else if (project.inode !== undefined && infoOf(folder) && !stateUse.isDryRun) {
    try {
      writeAtomic(`${folder}/${PROJECT_FILE}`, text, { volatile: true, mode: 0o600 });
    } catch (error) {
      // In a read-only home, the same search finds the same folder next time.
      if (!isSystemError(error)) throw error;
    }
  }
  return folder;
}

/** Processes that search at the same moment come to the same folder, so this takes no lock. */
function search(project: Project): string {
  const known = namesIn(userStateDir()).sort().map((name) => `${userStateDir()}/${name}`).flatMap((folder) => {
    const owner = ownerOf(folder);
    return owner ? [{ folder, owner }] : [];
  });
  const here = known.filter(({ owner }) => owner.path === project.path);
  const inside = here.length > 0
    ? []
    : known.filter(({ folder, owner }) =>
      isWithin(project.path, owner.path) && !projectIsGone(folder) && projectPathOf(owner.path) === project.path
    );
  const found = here.find(({ owner }) => isSameFolder(owner, project)) ??
    // It has moved here. A snapshot or a second mount leaves the folder at its old path as well.
    known.find(({ owner }) => isSameFolder(owner, project) && !isSameFolder(owner, projectAt(owner.path))) ??
    // It was mounted, restored or cloned again at its old path.
    here.find(({ owner }) => isSameProject(owner, project) && !wasRenamed(owner)) ??
    // It was the only workspace inside this one, before this one had rules or a manifest.
    (inside.length === 1 ? inside[0] : undefined) ??
    // The workspace around it, which took its state over in that way, has lost those files again.
    known.find(({ folder, owner }) =>
      folder === folderNamedAfter(project.path) && isWithin(owner.path, project.path) && owner.path !== project.path &&
      !projectIsGone(folder) && !isWorkspace(siteAt(owner.path))
    );
  if (found) return found.folder;
  for (let taken = 0;; taken++) {
    const folder = folderNamedAfter(project.path) + (taken ? `-${taken}` : "");
    if (!known.some((other) => other.folder === folder)) return folder;
  }
}

/**
 * Inode numbers are reused after a delete. So where the system has no creation time, the two must also share a trait.
 */
function isSameFolder(a: Project, b: Project): boolean {
  return a.inode !== undefined && a.inode === b.inode && a.born === b.born &&
    (a.born !== undefined || shareTrait(a, b));
}

/** Whether two records for one path are of the same project. They are, unless something shows otherwise. */
function isSameProject(a: Project, b: Project): boolean {
  const isOfAnotherBirth = a.born !== undefined && b.born !== undefined && a.born !== b.born;
  const areRepositories = [a, b].every(({ traits }) => traits.some((trait) => trait.startsWith("init ")));
  return isSameFolder(a, b) || shareTrait(a, b) || !(isOfAnotherBirth || areRepositories);
}

const shareTrait = (a: Project, b: Project) => a.traits.some((trait) => b.traits.includes(trait));

/** Whether the very folder now lies beside its old path, under another name. */
function wasRenamed(owner: Project): boolean {
  const [parent] = splitPath(owner.path);
  return namesIn(parent).map((name) => parent + name).some((path) =>
    infoOf(path)?.ino === owner.inode && isSameFolder(owner, projectAt(path))
  );
}

/** Without the traits, which take longer to find. */
function folderAt(path: string): Project {
  const info = currentInfo(path);
  // Where the system has no time of birth, Deno gives none or 0.
  return { path, inode: info && (info.ino ?? 0), born: info?.birthtime?.getTime() || undefined, traits: [] };
}

function projectAt(path: string): Project {
  const folder = folderAt(path);
  if (folder.inode === undefined) return folder;
  const timeOf = (name: string, file: string | undefined) => {
    const time = file && infoOf(file)?.mtime?.getTime();
    return time ? [`${name} ${time}`] : [];
  };
  const top = projectSites(path).at(-1);
  // The worktrees of a bare repository have that as their project.
  const git = top?.isCheckout ? checkoutAt(top.path).commonDir : hasEntry(path, "HEAD") ? path : undefined;
  const origin = git && originOf(git);
  // git writes `description` when it makes a repository, and never again.
  const traits = git
    ? [...timeOf("init", `${git}/description`), ...origin ? [`origin ${fingerprint(origin)}`] : []]
    : [...timeOf("rules", siteAt(path).rules), ...timeOf("manifest", siteAt(path).manifest)];
  return { ...folder, traits };
}

/** The plain address of a repository's `origin`, from the folder that its checkouts share. */
export function originOf(commonDir: string): string | undefined {
  const url = /\[remote "origin"\][^[]*?\burl *= *(.+)/.exec(textOrNothing(`${commonDir}/config`))?.[1];
  return url && plainOrigin(url);
}

/** `host/owner/name`, which is the same over ssh and https, with any login, and with or without `.git`. */
export function plainOrigin(url: string): string {
  return url.trim().toLowerCase().replace(/^\w+:\/\/([^/]*?)(?::\d+)?\//, "$1/").replace(/^[^/]*@/, "")
    .replace(/:\/?/, "/").replace(/(?:\/?\.git)?\/*$/, "");
}

/** The outermost of the workspaces that share this one's state, in this checkout. */
export function projectTop(root: string): string {
  return projectSites(root).findLast(isWorkspace)?.path ?? root;
}

function projectPathOf(root: string): string {
  const top = projectTop(root);
  const last = projectSites(root).at(-1);
  if (!last?.isCheckout) return top;
  const { main, commonDir } = checkoutAt(last.path);
  return (main ?? commonDir) + top.slice(last.path.length);
}

function folderNamedAfter(path: string): string {
  return `${userStateDir()}/${splitPath(path)[1].replace(/[^\w-]/g, "_").slice(0, 40)}-${fingerprint(path)}`;
}

/** Undefined for a folder of versions 0.1.0 and 0.2.0, which belongs to the project at the path that it is named after. */
function ownerOf(folder: string): Project | undefined {
  const owner = tryParseJson(textOrNothing(`${folder}/${PROJECT_FILE}`));
  return isRecord(owner) && typeof owner.path === "string" && Array.isArray(owner.traits)
    ? owner as unknown as Project
    : undefined;
}

function textOrNothing(file: string): string {
  try {
    return currentText(file) ?? "";
  } catch {
    return "";
  }
}
