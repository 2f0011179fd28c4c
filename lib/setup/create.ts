import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { manifestSchema } from "../arms/schema.ts";
import { ruleFileOf } from "../rules/load.ts";
import { ruleFileSchema } from "../rules/rule-file.ts";
import { slashedRelative } from "../sys/folders.ts";
import { readJsonc } from "../sys/jsonc.ts";
import { ProjectFiles } from "../sys/project-files.ts";
import { exists, readText } from "../sys/read.ts";
import { jsonFileText } from "../sys/values.ts";
import type { Workspace } from "../workspace/locate.ts";

export const SCHEMA_KINDS = ["manifest", "traps"] as const;
type SchemaKind = typeof SCHEMA_KINDS[number];

export interface WorkspaceFile {
  file: string;
  changed: boolean;
}

/** What a new workspace's files hold, beside the links to their schemas. */
export function emptyFiles(name: string) {
  return { manifest: { name, description: "", arms: [] }, traps: { version: "1.0", domain: name, rules: [] } };
}

/**
 * Writes whichever of the manifest and the rule file is missing, each with its JSON Schema beside it for editors.
 * With `force`, an existing manifest is first copied aside and then started afresh.
 */
export function createWorkspace(
  workspace: Workspace,
  options: { name?: string; force?: boolean } = {},
): WorkspaceFile[] {
  const { root, manifestFile } = workspace;
  const empty = emptyFiles(options.name ?? basename(root));
  const rulesFile = ruleFileOf(workspace);
  const files = [
    { file: manifestFile, kind: "manifest", content: empty.manifest },
    { file: rulesFile, kind: "traps", content: empty.traps },
  ] as const;
  const replacing = options.force && exists(manifestFile);
  const project = new ProjectFiles(root, workspace.rulesChosen ? rulesFile : undefined);
  // A file that cannot be read or written stops everything before anything is written.
  for (const { file, kind } of files) [file, schemaFileOf(root, kind)].forEach((path) => project.confine(path));
  if (replacing) project.write(freeName(`${manifestFile}.bak`), Deno.readFileSync(manifestFile));
  else files.forEach(({ file }) => readJsonc(file));

  return files.flatMap(({ file, kind, content }) => {
    const schemaFile = schemaFileOf(root, kind);
    const changed = !exists(file) || (replacing === true && file === manifestFile);
    if (changed) {
      const $schema = slashedRelative(dirname(file), schemaFile).replace(/^(?!\.\.\/)/, "./");
      project.writeJson(file, { $schema, ...content });
    }
    if (!changed && !exists(schemaFile)) return [{ file, changed }];
    return [{ file, changed }, { file: schemaFile, changed: writeSchema(root, kind) }];
  });
}

/** Brings the schemas that the workspace has up to date, and gives those that changed. */
export function renewSchemas({ root }: Workspace): string[] {
  const renewed: string[] = [];
  for (const kind of SCHEMA_KINDS) {
    if (exists(schemaFileOf(root, kind)) && writeSchema(root, kind)) renewed.push(schemaFileOf(root, kind));
  }
  return renewed;
}

function writeSchema(root: string, kind: SchemaKind): boolean {
  const schema = kind === "manifest" ? manifestSchema : ruleFileSchema;
  const text = jsonFileText(z.toJSONSchema(schema, { io: "input", target: "draft-7" }));
  const isStale = readText(schemaFileOf(root, kind)) !== text;
  if (isStale) new ProjectFiles(root).write(schemaFileOf(root, kind), text);
  return isStale;
}

export function schemaFileOf(root: string, kind: SchemaKind): string {
  return join(root, ".agents/schemas", `${kind}.schema.json`);
}

function freeName(path: string): string {
  let candidate = path;
  for (let copy = 2; exists(candidate); copy++) candidate = `${path}${copy}`;
  return candidate;
}
