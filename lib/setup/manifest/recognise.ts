// Which of the harnesses' servers a preset's arm stands for.
import { basename } from "node:path";
import { PRESETS } from "../../../presets/mod.ts";
import type { Arm } from "../../arms/arm.ts";
import { copyOf } from "../../arms/copy.ts";
import { parseManifest } from "../../arms/manifest.ts";
import type { ArmEntry } from "../../arms/schema.ts";
import type { Server, ServerEntry } from "../../arms/server.ts";
import { Budget } from "../../guard/budget.ts";
import { compileRegex } from "../../rules/regex.ts";

export function presetArms(manifest: { name: string }): Arm[] {
  return parseManifest({ value: manifest, locate: () => manifest.name }).arms;
}

export function builtInArms(): Arm[] {
  return Object.values(PRESETS).flatMap(({ manifest }) => presetArms(manifest));
}

/** The servers that some harness would start, one for each name. */
export function usableServers(servers: readonly ServerEntry[]): ServerEntry[] {
  const byName = Map.groupBy(servers.filter(({ unusable }) => !unusable), ({ name }) => name);
  return [...byName.values()].flatMap((same) => same.slice(0, 1));
}

export function isServerOf(arm: ArmEntry, { name, command = "", args, url = "" }: Server): boolean {
  if (arm.type !== "mcp") return false;
  const isAtItsAddress = url.replace("//localhost", "//127.0.0.1") === arm.health_check;
  if (isAtItsAddress && name.toLowerCase() === arm.mcp_server?.toLowerCase()) return true;
  const words = [command, ...args, url];
  if (arm.server_match) return new Budget().search(compileRegex(arm.server_match), words.join(" ").trim());
  const own = [arm.command ?? arm.health_check ?? arm.id, ...arm.args.filter((arg) => !/^-|\$/.test(arg)).slice(0, 1)];
  return own.every((wanted) => words.some((word) => basename(word) === basename(wanted)));
}

/** The fields by which an arm follows a harness's server. */
export function following(server: ServerEntry) {
  return {
    mcp_server: server.name,
    ...copyOf(server).fields,
    imported: true,
    harness_folder: server.folder || undefined,
  };
}

/** The fields that give a preset's arm the name and the command line of the user's server. */
export function fitToServers(arm: ArmEntry, servers: readonly ServerEntry[]): Record<string, unknown> {
  if (arm.type !== "mcp") return {};
  const [server, ...others] = servers.filter((server) => isServerOf(arm, server));
  if (!server) {
    // An unrelated server may have the arm's usual name, and the preset's rules must not fire on that one.
    const taken = servers.some(({ name }) => name.toLowerCase() === (arm.mcp_server ?? arm.id).toLowerCase());
    return taken && (arm.server_match ?? arm.command) ? { mcp_server: `${arm.id}-unset`, tool_prefix: undefined } : {};
  }
  return {
    mcp_server: server.name,
    tool_prefix: arm.tool_prefix && `mcp__${server.name}__`,
    mcp_aliases: others.length ? others.map(({ name }) => name) : undefined,
    // An arm with its own health_check is not probed by starting it.
    ...(!arm.health_check && arm.probe === "auto" && following(server)),
  };
}
