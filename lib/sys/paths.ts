import { CocktailError } from "./errors.ts";
import { isAbsent } from "./read.ts";

const WINDOWS = Deno.build.os === "windows";
const SEPARATOR = WINDOWS ? "\\" : "/";
/** As many as Linux follows. */
const MAX_LINKS = 40;

/** A path's folder, with its last separator, and the name in it. The folder of a bare name is empty. */
export function splitPath(path: string): [folder: string, name: string] {
  const cut = Math.max(path.lastIndexOf("/"), WINDOWS ? path.lastIndexOf(SEPARATOR) : -1) + 1;
  return [path.slice(0, cut), path.slice(cut)];
}

/** Where a write to this path would land: absolute, with every link followed, even to a target that is not there yet. */
export function realPath(path: string): string {
  let links = 0;
  const follow = (path: string): string => {
    // Deno would drop `..` with the name before it, though that may be a link.
    const existing = !/(?:^|[\\/])\.\.(?:[\\/]|$)/.test(path) && unlessAbsent(() => Deno.realPathSync(path));
    if (existing) return existing;
    const [folder, name] = splitPath(path);
    const above = name ? folder || "." : folder.slice(0, -1);
    // Nothing is above a drive or a current folder that is gone.
    if (!above || above === path) return Deno.realPathSync(path);
    const parent = follow(above);
    if (name === "" || name === ".") return parent;
    if (name === "..") return follow(splitPath(parent)[0]);
    const inParent = (name: string) => parent.replace(/[\\/]$/, "") + SEPARATOR + name;
    if (!unlessAbsent(() => Deno.lstatSync(inParent(name)))?.isSymlink) return inParent(name);
    if (++links > MAX_LINKS) {
      throw new CocktailError("link_loop", "The path's links go in a circle", { at: path, hint: "Remove that link" });
    }
    const target = Deno.readLinkSync(inParent(name));
    return follow((WINDOWS ? /^(?:[A-Za-z]:)?[\\/]/ : /^\//).test(target) ? target : inParent(target));
  };
  return follow(path);
}

/** Whether `path` is `folder` or lies in it. Both must be real paths. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(SEPARATOR) ? folder : folder + SEPARATOR);
}

function unlessAbsent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (!isAbsent(error)) throw error;
  }
}

/** A path as it is if it is absolute, and otherwise from the folder. */
export function pathFrom(folder: string, path: string): string {
  return /^(?:[A-Za-z]:)?[\\/]/.test(path) ? path : `${folder}/${path}`;
}
