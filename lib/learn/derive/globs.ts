// Derives globs for rules about files. Such a rule names no tool, so that it fires on every way of changing the file.
import { commandLine, type ToolCall } from "../../event/call.ts";
import { commandsIn } from "../../event/commands.ts";
import { filesTouchedBy, type TouchedFile } from "../../event/files.ts";
import { withinLimits } from "../../guard/budget.ts";
import type { Hints } from "./hints.ts";
import { oneOrMany, unique } from "./terms.ts";
import { DOUBT } from "./weights.ts";

/** The files that a call may be about. Whether it changes them is for the guard to say. */
function filesNamedBy(call: ToolCall): string[] {
  // An MCP tool's `path` may be that of a URL, unless the tool plainly writes, edits or deletes.
  const isFile = ({ change }: TouchedFile) =>
    !call.mcp || "file_path" in call.input || change && change.kind !== "unknown";
  const words = (withinLimits(() => filesTouchedBy(call)) ?? []).filter(isFile).map(({ path }) => path);
  return words.map((word) => word.replaceAll("\\", "/").replace(/^\.\/|\/$/g, "")).filter((path) =>
    /^[^*?[{\n]+$/.test(path)
  );
}

/** The globs that a rule on these calls could have, the likeliest first. */
export function globsFor(trapped: readonly ToolCall[], safe: readonly ToolCall[], hints: Hints): (string | string[])[] {
  const fine = safe.flatMap(filesNamedBy);
  const each = trapped.map((call) =>
    filesNamedBy(call).flatMap((path) => [
      ...namedGlobs(path, hints),
      ...isAboutFile(call, path, safe) ? guessedGlobs(path, fine, hints) : [],
    ])
  );
  if (each.some((globs) => globs.length === 0)) return [];
  const shared = (each[0] ?? []).filter((glob) => each.every((globs) => globs.includes(glob)));
  return [...shared, oneOrMany(unique(each.flatMap((globs) => globs.slice(0, 1))))];
}

/**
 * A shell command counts as being about a file only if it clearly changes that file, and a safe call is the same
 * command with another file.
 */
function isAboutFile(call: ToolCall, path: string, safe: readonly ToolCall[]): boolean {
  const line = commandLine(call);
  if (line === undefined) return true;
  const changes = commandsIn(call).some(({ description, writes }) =>
    description.operands === "changed" || writes.includes(path)
  );
  return changes && path.includes("/") &&
    safe.some((other) => filesNamedBy(other).some((fine) => commandLine(other) === line.replace(path, () => fine)));
}

function namedGlobs(path: string, hints: Hints): string[] {
  const parts = path.split("/");
  const spelt = hints.literals.filter((text) => `/${path}/`.includes(`/${text}/`)).sort((a, b) => b.length - a.length);
  const endings = hints.literals.filter((text) => text.startsWith(".") && parts.at(-1)?.endsWith(text));
  return [
    ...spelt.map((text) => path.endsWith(text) && /\.\w+$/.test(text) ? text : `${text}/**`),
    ...endings.map((ending) => `*${ending}`),
  ];
}

function guessedGlobs(path: string, fine: readonly string[], hints: Hints): string[] {
  const parts = path.split("/");
  const name = parts.pop() ?? "";
  const folders = parts.map((_, index) => parts.slice(0, index + 1).join("/"));
  const containsFine = (folder: string) => fine.some((other) => other.startsWith(`${folder}/`));
  const own = folders.filter((folder) => folder !== "" && !containsFine(folder));
  const isNamed = (word: string) => hints.doubtOfWord(word) < DOUBT.unnamed;
  const endings = [/\.\w+$/, /\.\w+\.\w+$/].flatMap((ending) => ending.exec(name)?.[0] ?? [])
    .filter((ending) => ending !== name && !fine.some((other) => other.endsWith(ending)));
  const namedFolder = own.findLast((folder) => isNamed(folder.replace(/.*\//, "")));
  // The outermost folder that has no safe file in it. If the path shares no folder with a safe file, the file's own
  // folder.
  const likelyFolder = folders.some(containsFine) ? own[0] : own.at(-1);
  return [
    ...namedFolder ? [`${namedFolder}/**`] : [],
    ...endings.filter(isNamed).map((ending) => `*${ending}`),
    ...likelyFolder ? [`${likelyFolder}/**`] : [],
    ...folders.length ? endings.map((ending) => `*${ending}`) : [],
    path,
  ];
}
