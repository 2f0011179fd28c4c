// Whether what a lesson found missing has appeared since. It only looks at files.
import { homeDir } from "../sys/home.ts";
import { readText, statOf } from "../sys/read.ts";
import { enter } from "../shell/folder.ts";
import { withoutDashes } from "../shell/typed.ts";
import { isAboutShell } from "../result/blame.ts";
import type { Lesson } from "./lesson.ts";

/** A larger file is taken for a binary. It is not searched for the word: any change to it counts. */
const MAX_DEFINITION_BYTES = 1024 * 1024;

export interface Machine {
  root: string;
  installed(program: string): boolean | undefined;
}

export function hasAppeared({ blame, failedAt }: Lesson, { root, installed }: Machine): boolean {
  const { kind, word, via, program, subcommand, definedIn = [] } = blame;
  if (kind === "program" && via.length === 0 && !blame.package) return installed(word) === true;
  // Many programs take a program called `NAME-WORD` for their subcommand.
  if (kind === "subcommand" && subcommand.length === 0 && installed(`${program}-${word}`)) return true;
  const folder = enter(root, blame.package?.folder ?? ".");
  return definedIn.some((name) => {
    const isNamedForWord = name === word || name.includes("*");
    // A file that is named after the word counts however old it is, since the failure may have been in another
    // worktree. That is not so for a skill or an agent, whose file may have been there without the harness loading it.
    const since = isNamedForWord && isAboutShell(blame) ? -1 : failedAt;
    const paths = (name === word ? [folder] : [folder, root]).map((from) => enter(from, name.replace("*", word)));
    return paths.some((path) =>
      definesSince(path.replace(/^~(?=\/)/, () => homeDir() ?? "~"), isNamedForWord ? undefined : word, since)
    );
  });
}

/** With no `word` to look for, the file itself is the definition. */
function definesSince(path: string, word: string | undefined, time: number): boolean {
  try {
    const info = statOf(path);
    if (!info?.isFile || (info.mtime?.getTime() ?? 0) <= time) return false;
    if (info.size > MAX_DEFINITION_BYTES || word === undefined) return true;
    return new RegExp(`(?<![\\w:.])${RegExp.escape(withoutDashes(word))}(?![\\w-]|:\\w)`).test(
      readText(path) ?? "",
    );
  } catch {
    // A file that has changed and cannot be read leaves the lesson in doubt.
    return true;
  }
}
