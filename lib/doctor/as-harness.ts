// Probes a server the way that the harness starts it now. The manifest's copy of its command may be out of date, and
// could pass while the agent's server is broken.
import { type Arm, armOf } from "../arms/arm.ts";
import { copyOf } from "../arms/copy.ts";
import { entriesFor, type Launch, launchOf } from "../arms/launch.ts";
import type { ServerEntry } from "../arms/server.ts";
import { isServerOf } from "../setup/manifest/recognise.ts";
import { canonicalJson } from "../sys/values.ts";
import { type Evidence, misconfigured } from "./evidence.ts";
import { probeArm } from "./probe.ts";
import { statusOf } from "./status.ts";

export async function probeAsHarness(
  given: Arm,
  root: string,
  servers: readonly ServerEntry[],
  limit?: number,
): Promise<{ evidence: Evidence; notes: string[] }> {
  const { arm, note } = asHarnessHasIt(given, root, servers);
  const evidence = await probeArm(arm, root, servers, limit);
  const { entry } = evidence;
  const notes = [...note ? [note] : [], ...entry ? notesOn(given, entry, evidence, entriesFor(arm, servers)) : []];
  const worksButIsSkipped = entry?.skipped && statusOf(evidence) === "OPERATIONAL";
  return {
    evidence: worksButIsSkipped
      ? { ...misconfigured("The server works, and the agent does not get it"), entry }
      : evidence,
    notes,
  };
}

/**
 * An arm that is not marked `imported` has a command line of its own, and may name a harness's server all the same.
 * Where the two differ, the harness's is the one that the agent gets.
 */
export function asHarnessHasIt(arm: Arm, root: string, servers: readonly ServerEntry[]): { arm: Arm; note?: string } {
  const { imported, mcp_server, server_match } = arm.written;
  const [listed] = entriesFor(arm, servers);
  if (imported !== undefined || !mcp_server || !listed || arm.probing.check.by !== "call") return { arm };
  const asImported = armOf({ ...arm.written, imported: true }, root);
  const [own, theirs] = [launchOf(arm, root, servers), launchOf(asImported, root, servers)];
  if (!own || !theirs || own.entry) return { arm };
  if (!theirs.entry || startOf(own) === startOf(theirs)) return { arm: asImported };
  const difference = `Its entry in ${theirs.entry.file} differs from the manifest's`;
  // The manifest's check may not suit the harness's server if one is HTTP and the other stdio, or if they are different
  // products with the same name.
  const isComparable = theirs.arm.kind === own.arm.kind && (!server_match || isServerOf(arm.written, theirs.entry));
  return isComparable
    ? { arm: asImported, note: `${difference}, and the entry was probed. "imported": false probes the manifest's.` }
    : { arm, note: `${difference}, and was not probed. "imported": true probes it.` };
}

function startOf({ server, folder }: Launch): string {
  return canonicalJson({ ...server, cwd: folder });
}

function notesOn(
  { written }: Arm,
  probed: ServerEntry,
  { probe }: Evidence,
  entries: readonly ServerEntry[],
): string[] {
  const copyText = (server: ServerEntry) => canonicalJson(copyOf({ ...server, name: probed.name }).fields);
  const { command, args = [], health_check } = copyOf(probed).fields;
  const hasChanged = written.imported &&
    (command !== written.command || canonicalJson(args) !== canonicalJson(written.args) ||
      (health_check !== undefined && health_check !== written.health_check));
  const others = entries.filter((entry) =>
    entry !== probed && !entry.unusable?.off && copyText(entry) !== copyText(probed)
  );
  return [
    ...hasChanged ? [`Its entry in ${probed.file} differs from the manifest's copy, and the entry was probed.`] : [],
    ...probed.notes,
    ...probed.skipped ? [probed.skipped] : [],
    ...probe === "sse" && probed.habits.transport === "http" ? ['It speaks only SSE, and its "type" is "http".'] : [],
    ...others.map(({ name, file }) => `"${name}" in ${file} is started in another way, and was not probed.`),
  ];
}
