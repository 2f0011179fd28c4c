// The files that a tool's arguments name, and what it does to each. It needs no shell parser.
import { type Change, type ChangedLines, difference, linesOf, unseenChange } from "../shell/change.ts";
import type { NamedFile } from "../shell/files.ts";
import { isRecord, listOf, textOf } from "../sys/values.ts";
import type { ToolCall } from "./call.ts";
import { type Field, fieldsOf, onlyLooks, patchIn } from "./fields.ts";
import { withFileArguments } from "./file-arguments.ts";

type Arguments = Record<string, unknown>;

const WRITES_WHOLE = /write|create|save|push/i;
/** `delete_lines` and `remove_label` leave the file in place. */
const DELETES = /^(?:delete|remove)(?:[_-]?(?:files?|directory|folder))?$/i;

/** The files of a call that is not a shell command. `filesTouchedBy` gives those of any call. */
export function filesOfTool(call: ToolCall): NamedFile[] {
  const patched = Map.groupBy(patchIn(call), ({ path }) => path);
  const fields = fieldsOf(call).filter(({ role, value }) => role === "path" && typeof value === "string");
  const isRead = onlyLooks(call);
  return [...Map.groupBy(fields, ({ value }) => String(value))].flatMap(([path, naming]): NamedFile[] => {
    if (isRead) return [{ path, folder: ".", role: "read" }];
    const changes = patched.get(path)?.map(({ change }) => change) ?? [changeOf(call, naming)];
    return changes.map((change) => ({ path, folder: ".", role: "changed", change }));
  });
}

/** Whether a call that is not a shell command changes a file that it names. */
export function toolChangesFiles(call: ToolCall): boolean {
  return filesOfTool(call).some(({ change }) => change);
}

/** @param fields Each argument that names the file. A list of edits may name it several times. */
function changeOf(call: ToolCall, fields: readonly Field[]): Change {
  const tool = call.mcp?.tool ?? call.tool;
  // Only a tool that moves a file has a path called `source`.
  if (DELETES.test(tool) || fields.some(({ path }) => path === "source")) return unseenChange("delete");
  // Arguments that hold a list of paths do not say which of their text goes into which file.
  const parents = fields.filter(({ path, parent }) => !Array.isArray(parent[path.split(".").at(-1) ?? ""]))
    .map(({ parent }) => parent);
  // The harness's adapter has renamed the arguments of its own tools. Those of an MCP tool are as they were sent.
  const given = [...new Set(parents)].map((own) => call.mcp ? withFileArguments(own) : own);
  const edits = given.flatMap((own) => [own, ...listOf(own.edits).filter(isRecord).filter((edit) => !edit.file_path)]);

  const [{ content, mode, new_source } = {}] = given;
  if (typeof content === "string") {
    const isWhole = [tool, ...call.aliases ?? []].some((name) => WRITES_WHOLE.test(name)) && mode !== "append";
    return { kind: isWhole ? "write" : "edit", lines: () => ({ added: linesOf(content) }) };
  }
  // A notebook's cell is replaced whole, and the call does not show what it held.
  if (typeof new_source === "string") return { kind: "edit", lines: () => ({ added: linesOf(new_source) }) };
  const replacements = edits.filter(({ new_string }) => typeof new_string === "string");
  if (replacements.length === 0) {
    return unseenChange(tool === "Write" ? "write" : /Edit$/.test(tool) ? "edit" : "unknown");
  }
  // Edit tools make a new file when the text to replace is empty.
  const kind = replacements[0]?.old_string === "" ? "write" : "edit";
  return { kind, lines: () => replacedLines(replacements) };
}

function replacedLines(replacements: readonly Arguments[]): ChangedLines {
  const linesIn = (name: string) => replacements.flatMap((edit) => linesOf(textOf(edit[name]) ?? ""));
  const { added, removed } = difference(linesIn("old_string"), linesIn("new_string"));
  return replacements.every(({ old_string }) => textOf(old_string)) ? { added, removed } : { added };
}
