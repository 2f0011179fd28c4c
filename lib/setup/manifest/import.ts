// Makes arms of the MCP servers that the harnesses already have. A server that has an arm does not get a second.
import type { Arm } from "../../arms/arm.ts";
import type { ServerEntry } from "../../arms/server.ts";
import { configuredServers } from "../../harness/configured-servers.ts";
import type { ChangePlan } from "../../sys/change-plan.ts";
import type { Problem } from "../../sys/errors.ts";
import { foldersUp, slashedRelative } from "../../sys/folders.ts";
import { isWithin, realPath } from "../../sys/paths.ts";
import { freeId } from "../../sys/text.ts";
import { canonicalJson } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { type ArmEdit, editArms, plannedManifest } from "./edit-arms.ts";
import { mergeArms } from "./merge-arms.ts";
import { builtInArms, fitToServers, following, isServerOf, usableServers } from "./recognise.ts";

export interface Import {
  imported: { id: string; from: string }[];
  /** Arms of the manifest that turned out to be one of the servers. */
  bound: { arm: string; server: string }[];
  /** Servers that their harness would not start either. */
  skipped: { server: string; from: string; why: string }[];
  /** Where a probe will differ from the harness. */
  notes: string[];
  problems: Problem[];
}

/** Takes the servers that a harness has when it is started at the root, in `cwd`, or anywhere between. */
export async function importServers(plan: ChangePlan, workspace: Workspace, cwd: string): Promise<Import> {
  const { root } = workspace;
  const folders = foldersUp(realPath(cwd)).filter((folder) => isWithin(root, folder)).reverse()
    .map((folder) => slashedRelative(root, folder));
  const { servers: all, problems } = await configuredServers(workspace, folders);
  const servers = usableServers(all);
  const edits = bindings(plannedManifest(plan, workspace).arms, servers);
  editArms(plan, workspace, edits);

  const { arms } = plannedManifest(plan, workspace);
  const known = arms.flatMap(({ usage }) => usage.servers);
  const taken = new Set(arms.flatMap(({ id, aliases }) => [id, ...aliases]));
  const fresh = servers.filter(({ name }) => !known.includes(name)).map((server) => {
    const id = freeId(idOfServer(server.name), (id) => taken.has(id));
    taken.add(id);
    return { server, arm: { id, type: "mcp", ...following(server), capabilities: ["mcp"] } };
  });
  const { added } = mergeArms(plan, workspace, fresh.map(({ arm }) => arm));
  const imported = fresh.filter(({ arm }) => added.includes(arm.id));
  return {
    imported: imported.map(({ arm, server }) => ({ id: arm.id, from: server.file })),
    bound: edits.flatMap(({ id, fields }) =>
      servers.filter(({ name }) => name === fields.mcp_server).map(({ name }) => ({ arm: id, server: name }))
    ),
    skipped: all.flatMap(({ name, file, unusable }) =>
      unusable?.off && !servers.some((server) => server.name === name)
        ? [{ server: name, from: file, why: unusable.why }]
        : []
    ),
    notes: imported.flatMap(({ arm, server }) =>
      [...server.notes, ...server.skipped ? [server.skipped] : []].map((note) => `${arm.id}: ${note}`)
    ),
    problems,
  };
}

/** Ties each arm that says how to recognise its server, as a preset's does, to a server that has no other arm. */
function bindings(arms: readonly Arm[], servers: readonly ServerEntry[]): ArmEdit[] {
  const presets = builtInArms();
  const owners = new Map(arms.flatMap(({ id, usage }) => usage.servers.map((name) => [name, id])));
  const edits: ArmEdit[] = [];
  for (const { id, written, usage, unverified } of arms) {
    if (!written.server_match || written.imported !== undefined || unverified) continue;
    const isUntouched = presets.some((preset) => canonicalJson(preset.written) === canonicalJson(written));
    const free = servers.filter(({ name }) => (owners.get(name) ?? id) === id);
    const mine = free.filter((server) => isServerOf(written, server));
    if (!isUntouched && (mine.length === 0 || free.some(({ name }) => usage.servers.includes(name)))) continue;
    const fields = fitToServers(written, free);
    // The command line of an arm that the user has edited stays, as a record.
    const { mcp_server, mcp_aliases, tool_prefix, imported, harness_folder } = fields;
    if (mcp_server === undefined || (mcp_server === written.mcp_server && !imported)) continue;
    edits.push({
      id,
      fields: isUntouched ? fields : { mcp_server, mcp_aliases, tool_prefix, imported, harness_folder },
    });
    for (const { name } of mine) owners.set(name, id);
  }
  return edits;
}

function idOfServer(server: string): string {
  return server.replace(/^plugin_[^_]+_/, "").replace(/[^\w-]+/g, "-").replace(/^[_-]+/, "") || "server";
}
