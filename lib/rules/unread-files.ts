// Finds the rules that were saved where cocktail does not read them.
import { basename, dirname, join, resolve } from "node:path";
import { CocktailError, type Problem } from "../sys/errors.ts";
import type { Inputs } from "./inputs.ts";
import { looksLikeRules } from "./keys.ts";
import { ruleFolderOf } from "./rule-file.ts";

/** A name that starts with a dot or `_`, or has another ending such as `.bak`, was set aside on purpose. */
const MAY_HOLD_RULES = /^[^._](?:[^.]*|.*\.(?:json[c5]?|ya?ml|toml|txt))$/i;
const MAX_DEPTH = 4;
const MAX_FILES = 200;

/**
 * One problem for each file that holds rules and that loading has not read.
 *
 * @param lookalikes Files and folders whose names are those of rule files, or nearly so.
 * @param ruleFiles Those that were read. The folder beside each is searched too.
 */
export function unreadFiles(lookalikes: readonly string[], ruleFiles: readonly string[], inputs: Inputs): Problem[] {
  const read = new Set(inputs.questions.filter(([what]) => what === "text").map(([, path]) => resolve(path)));
  const unread: string[] = [];
  const search = (path: string, depth: number) => {
    if (read.has(path) || unread.length >= MAX_FILES) return;
    const kind = inputs.kind(path);
    if (kind === "file" && (depth === 0 || MAY_HOLD_RULES.test(basename(path)))) unread.push(path);
    if (kind !== "folder" || depth === MAX_DEPTH) return;
    for (const name of inputs.names(path)) if (!/^[._]/.test(name)) search(join(path, name), depth + 1);
  };
  const folders = ruleFiles.map((file) => resolve(ruleFolderOf(file)));
  for (const path of new Set([...lookalikes.map((path) => resolve(path)), ...folders])) search(path, 0);
  // A link to a file that is read, or a copy of one, loses nothing.
  const textsRead = new Set(inputs.answers);
  return unread.filter((file) => holdsOtherRules(file, textsRead, inputs)).map((file) => ({
    at: file,
    message: `This file is not read, so its rules are not in force. ${remedyFor(file, folders)}`,
  }));
}

function holdsOtherRules(file: string, textsRead: ReadonlySet<string>, inputs: Inputs): boolean {
  try {
    const text = inputs.text(file) ?? "";
    // The copy of a pack that is no longer extended stays until the next `sync`.
    const isPin = basename(dirname(file)) === "packs" && /^\{\s*"source":/.test(text);
    return looksLikeRules(text) && !isPin && !textsRead.has(text);
  } catch (error) {
    if (error instanceof CocktailError) return false;
    throw error;
  }
}

function remedyFor(file: string, readFolders: readonly string[]): string {
  const [, folder] = /^(.*?[\\/]traps(?:\.local)?\.d)[\\/]/.exec(file) ?? [];
  if (folder && !readFolders.includes(folder)) {
    return `Its folder is read only beside a ${basename(folder, ".d")}.json, which may be just {}`;
  }
  return folder
    ? `Save it as a .json file directly in ${basename(folder)}`
    : 'Move them into the rule file that "cocktail rules test" names, or name this file under "extends" there';
}
