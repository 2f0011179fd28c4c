// The names that file tools give to their arguments.
import { isRecord } from "../sys/values.ts";

/** Claude Code's name for each argument, which rules use, and how other harnesses and MCP servers spell it. */
const SPELLINGS = {
  file_path: ["filePath", "path"],
  content: ["file_text", "contents"],
  old_string: ["old_str", "oldString", "old_text", "oldText"],
  new_string: ["new_str", "newString", "new_text", "newText"],
};
/** The arguments that hold a list of edits. */
const EDIT_LISTS = ["edits", "replacements"];

/** The arguments, with Claude Code's names added beside the tool's own, also in each of a list of edits. */
export function withFileArguments(given: Record<string, unknown>): Record<string, unknown> {
  const input = withNames(given);
  for (const key of EDIT_LISTS) {
    const edits = given[key];
    if (Array.isArray(edits)) input[key] = edits.map((edit) => isRecord(edit) ? withNames(edit) : edit);
  }
  return input;
}

function withNames(given: Record<string, unknown>): Record<string, unknown> {
  const input = { ...given };
  for (const [name, spellings] of Object.entries(SPELLINGS)) {
    const spelling = spellings.find((other) => other in given);
    if (spelling) input[name] ??= given[spelling];
  }
  return input;
}
