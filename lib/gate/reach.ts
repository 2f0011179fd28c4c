// Tells without parsing that a command line can reach no nested rule file, or none of the guard's own files.
// On the hook's path: no `node:` imports here.
import { commandLine, type ToolCall } from "../event/call.ts";
import type { ToolEvent } from "../event/event.ts";
import { folderAskedFor } from "../event/shell-tools.ts";
import { splitPath } from "../sys/paths.ts";
import { isLayer, siteAt } from "../workspace/site.ts";
import { shortListing } from "../workspace/unchanged.ts";

/** The line may put a name together, spell it otherwise than the disk does, or name a path that is not below it. */
const MAY_LEAD_ANYWHERE = /[$`\\\x7f-\uffff]|\.\.|(?:^|[^\w.]|\s-\w+)\//;
/** Past these, parsing the line is the cheaper way to know. */
const [MAX_LINE, MAX_FOLDERS] = [2000, 16];

/** False only if the rules of the agent's own folder are all that can bear on the call. */
export function mayReachOtherRules({ call, cwd }: ToolEvent): boolean {
  if (!cwd) return false;
  const line = commandLine(call);
  if (line === undefined || line.length > MAX_LINE || folderAskedFor(call) !== ".") return true;
  const text = line.replaceAll('"', "").replaceAll("'", "").replaceAll("/dev/null", "")
    .replaceAll(`${cwd}/`, "./").replaceAll(`${cwd} &&`, ". &&").toLowerCase();
  try {
    return MAY_LEAD_ANYWHERE.test(text) || namesWayToRules(text, cwd);
  } catch {
    return true;
  }
}

/** A word of each way to the guard: its command, its rule files, and the hidden folders of the harnesses' settings. */
const NAMES_THE_GUARD =
  /cocktail|trap|settings|hooks|config\.toml|(?:^|[\s"'/\\])\.(?!git\b|venv|claude.worktrees)[a-z]+(?:[\\/]|["']?(?:\s|$))/i;

/** False only if the call names nothing that the guard depends on. */
export function mayTamper(call: ToolCall, ruleFiles: readonly string[]): boolean {
  const text = commandLine(call);
  if (text === undefined) return true;
  return NAMES_THE_GUARD.test(text) || ruleFiles.some((file) => text.includes(splitPath(file)[1]));
}

/** Goes down through each folder whose name stands anywhere in the text. */
function namesWayToRules(text: string, start: string): boolean {
  const folders = [start];
  for (const folder of folders) {
    const names = shortListing(folder);
    if (!names || folders.length > MAX_FOLDERS || (folder !== start && isLayer(siteAt(folder)))) return true;
    for (const name of names) {
      if (!text.includes(name.toLowerCase())) continue;
      const { isDirectory, isSymlink } = Deno.lstatSync(`${folder}/${name}`);
      if (isSymlink) return true;
      if (isDirectory) folders.push(`${folder}/${name}`);
    }
  }
  return false;
}
