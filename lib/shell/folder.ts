// Works out paths and the current folder from the text of a call alone, without looking at the disk. It avoids
// `node:path`, which takes the hook too long to load.
import { UNKNOWN, type Word } from "./command.ts";

/** Stands at the start of a path for the top of the repository that the call starts in. */
export const TOP = "$(top)";

const ROOTED = /^(?:\/|[A-Za-z]:(?:\/|$)|~(?:\/|$)|\$\()/;
/** A part of a path that is empty, `.` or `..`. */
const DETOUR = /\/\.{0,2}(?:\/|$)/;
const MAX_PATH = 4096;

/**
 * Where `path` leads from `folder`. Either may be relative, and so may the result; otherwise it starts at a root, at
 * `~`, at `TOP`, or at `UNKNOWN` when only running the call would tell. Its separator is always `/`.
 */
export function enter(folder: string, path: string): string {
  const whole = path === "." ? folder : joined(folder, path.replaceAll("\\", "/"));
  if (whole.length > MAX_PATH) return UNKNOWN;
  if (!DETOUR.test(whole)) return whole || "/";
  const [first = "", ...parts] = whole.split("/");
  const kept = [first];
  for (const part of parts) {
    if (part === ".." && kept.length > 1 && kept.at(-1) !== "..") kept.pop();
    else if (part !== "." && part !== "" && (part !== ".." || first !== "")) kept.push(part);
  }
  return kept.join("/") || "/";
}

function joined(folder: string, path: string): string {
  const given = path.startsWith("$")
    ? path.replace(/^\$(?:HOME\b|\{HOME\})/, "~").replace(/^\$(?:PWD\b|\{PWD\})/, ".")
    : path;
  return ROOTED.test(given) ? given : `${given.startsWith("$") ? UNKNOWN : folder}/${given}`;
}

/**
 * The word as a path. `$(git rev-parse --show-toplevel)` and a harness's project variable become `TOP`, and `$(pwd)`
 * becomes `.`.
 */
export function withKnownStart({ value, typed }: Word): string {
  const path = typed.includes("rev-parse --show-toplevel")
    ? value.replace(UNKNOWN, TOP)
    : typed.includes("$(pwd)")
    ? value.replace(UNKNOWN, ".")
    : value;
  return path.replace(/^\$\{?(?:CLAUDE|GEMINI)_PROJECT_DIR\}?/, TOP);
}

/** The folder that a word such as `cd`'s operand names. */
export function folderAt(folder: string, given: Word): string {
  const entered = enter(folder, withKnownStart(given));
  return /[$*]/.test(entered.replace(TOP, "")) ? UNKNOWN : entered;
}

/** The folder of a shell, as `cd`, `pushd` and `popd` change it. */
export interface Whereabouts {
  folder: string;
  previous: string;
  /** What `popd` goes back to. */
  beneath?: Whereabouts;
}

export function moved(from: Whereabouts, move: "cd" | "pushd" | "popd", args: readonly Word[]): Whereabouts {
  if (move === "popd") return { folder: UNKNOWN, ...from.beneath, previous: from.folder };
  const target = args.find(({ value }) => !/^-.|^\/d$/i.test(value));
  const folder = target?.value === "-"
    ? from.previous
    : target
    ? folderAt(from.folder, target)
    : move === "cd"
    ? "~"
    : UNKNOWN;
  return { folder, previous: from.folder, beneath: move === "pushd" ? from : from.beneath };
}
