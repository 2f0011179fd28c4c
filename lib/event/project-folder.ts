import { enter, TOP } from "../shell/folder.ts";
import { withoutLogins } from "../sys/secrets/logins.ts";
import type { ToolEvent } from "./event.ts";
import { folderAskedFor } from "./shell-tools.ts";

/**
 * Where a command runs, from the project's root, so that it is the same in every worktree and for every user.
 *
 * @param folder The command's folder, from where its call starts.
 */
export function folderInProject(folder: string, { call, cwd = "." }: ToolEvent, root: string): string {
  const top = withoutLogins(enter(root, "."));
  const start = withoutLogins(enter(enter(root, cwd), folderAskedFor(call)));
  const full = withoutLogins(enter(start, folder.replace(TOP, top)));
  if (full === top) return ".";
  // Elsewhere, as in the transcript of another worktree, the folder's name is all that can be compared.
  return full.startsWith(`${top}/`) ? full.slice(top.length + 1) : full.replace(/.*\//, "");
}
