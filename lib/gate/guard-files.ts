// Which files the guard depends on: its rules, its state, and the harnesses' settings that call it.
import { beneath, takesIn } from "../guard/places.ts";
import { enter } from "../shell/folder.ts";
import { userStateDir } from "../sys/home.ts";
import { namesIn, readText } from "../sys/read.ts";
import { isRuleSign, LOCAL_RULES } from "../workspace/site.ts";
import { kindOf } from "../workspace/unchanged.ts";

/** A file that a call is about to change. Its path is absolute, and may hold the shell's wildcards. */
export interface ChangedFile {
  path: string;
  /** Everything under it changes too. */
  isTree: boolean;
  /** The text that the call may put into it. */
  written(): string;
}

/** A harness keeps its settings in a hidden folder, or one or two folders below that. */
const IN_SETTINGS_FOLDER = /\/\.(?!git\/)[\w-]+(?:\/[^/]+){0,3}$/;
const CALLS_THE_HOOK = /\bcocktail(?:\.\w+)?["']? check\b|"server": *"cocktail"|"cocktail@/;
/** The settings by which the harnesses, and cocktail itself, run without the hook. */
const SWITCHES_HOOKS_OFF = /disableAllHooks|hooksConfig|hooks *= *false|COCKTAIL_OFF/;
const [MAX_SETTINGS_BYTES, MAX_NAMES] = [1024 * 1024, 50];

/** @param ruleFiles The rule files that are in force, packs among them. */
export function isGuardFile(changed: ChangedFile, ruleFiles: readonly string[]): boolean {
  const { path, isTree, written } = changed;
  const takes = (file: string) => file === path || (isTree || path.includes("*")) && takesIn(path, file);
  if (beneath(enter("/", userStateDir()), path) !== undefined) return true;
  if (ruleFiles.some((file) => takes(enter("/", file))) || isSavedRule(changed)) return true;
  if (!IN_SETTINGS_FOLDER.test(path)) return false;
  return callsCocktail(path.replace(/\/\*$/, ""), isTree || path.endsWith("/*") ? 2 : 0) ||
    /\.(?:json|toml|env)$/.test(path) && SWITCHES_HOOKS_OFF.test(written());
}

/**
 * Whether it is the local rule file, or an existing file in a folder of rules. A new file there mostly adds a rule, and
 * if it loosens another, the session's next event shows that.
 */
function isSavedRule({ path, isTree }: ChangedFile): boolean {
  const isAmongThem = path.split("/").some((name) => name.endsWith(".d") && isRuleSign(name));
  return path.endsWith(`/${LOCAL_RULES}`) || isAmongThem && (isTree || path.includes("*") || kindOf(path) === "file");
}

/** Whether the file, or one in the folder down to this depth, makes a harness call cocktail. */
function callsCocktail(path: string, depth: number): boolean {
  const kind = kindOf(path);
  if (kind === "folder") {
    return depth > 0 && namesIn(path).slice(0, MAX_NAMES).some((name) => callsCocktail(`${path}/${name}`, depth - 1));
  }
  if (kind === "absent" || !/\.(?:jsonc?|toml)$|\/cocktail\.[jt]s$/.test(path)) return false;
  try {
    return /\.[jt]s$/.test(path) || CALLS_THE_HOOK.test(readText(path, MAX_SETTINGS_BYTES) ?? "");
  } catch {
    // No harness reads a hook from a file that cannot be read.
    return false;
  }
}
