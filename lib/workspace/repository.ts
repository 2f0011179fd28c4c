// Git's checkouts, read from its files without starting it.
import { pathFrom, splitPath } from "../sys/paths.ts";
import { namesIn } from "../sys/read.ts";
import { nearestReal, parentOf, pathsUp } from "./folders.ts";
import { fromLooks, oncePerMoment } from "./moment.ts";
import { hasEntry } from "./unchanged.ts";

export interface Checkout {
  root: string;
  /** The folder that holds this checkout's HEAD. */
  gitDir: string;
  /** The folder that all of the repository's checkouts share. */
  commonDir: string;
  /** The root of the main checkout, which is `root` unless this is a linked worktree. A bare repository has none. */
  main?: string;
}

/** The checkout that a path is in. */
export function checkoutOf(path: string): Checkout | undefined {
  const root = pathsUp(nearestReal(path) ?? path).find((folder) => hasEntry(folder, ".git"));
  return root === undefined ? undefined : checkoutAt(root);
}

/** The checkout of a folder that holds a `.git`. */
export const checkoutAt: (root: string) => Readonly<Checkout> = fromLooks((root) => {
  const dotGit = `${root}/.git`;
  const gitDir = pathNamedIn(dotGit) ?? dotGit;
  const commonDir = gitDir === dotGit ? undefined : pathNamedIn(`${gitDir}/commondir`);
  if (commonDir === undefined) return { root, gitDir, commonDir: gitDir, main: root };
  return { root, gitDir, commonDir, main: /[\\/]\.git$/.test(commonDir) ? parentOf(commonDir) : undefined };
});

/** The roots of all checkouts of the repository that a path is in, the main one first. */
export function worktreesOf(path: string): string[] {
  const checkout = checkoutOf(path);
  if (!checkout) return [];
  const records = `${checkout.commonDir}/worktrees`;
  const linked = namesIn(records).sort().map((name) => pathNamedIn(`${records}/${name}/gitdir`));
  const roots = [checkout.main, ...linked.map((dotGit) => dotGit && parentOf(dotGit)), checkout.root];
  return [...new Set(roots.filter((root) => root !== undefined))];
}

const MAX_POINTER_BYTES = 4096;

/** Where one of git's one-line files points, if that is still there. */
const pathNamedIn = oncePerMoment((file) => {
  const from = splitPath(file)[0].slice(0, -1);
  try {
    const { isFile, size } = Deno.statSync(file);
    if (!isFile || size > MAX_POINTER_BYTES) return undefined;
    return Deno.realPathSync(pathFrom(from, Deno.readTextFileSync(file).replace(/^gitdir:/, "").trim()));
  } catch {
    return undefined;
  }
});
