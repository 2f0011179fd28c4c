// An arm as the rest of cocktail sees it. The manifest's loose fields are read here, once.
import { resolve } from "node:path";
import { shellCall } from "../event/call.ts";
import { commandsOf } from "../event/commands.ts";
import { shellQuote } from "../sys/text.ts";
import { which } from "../sys/which.ts";
import { type Probing, probingOf } from "./check.ts";
import type { ArmEntry } from "./schema.ts";
import type { Usage } from "./usage.ts";
import { isAddress, splitLine, withVariables } from "./variables.ts";

/** A `command` is a list of words, such as `docker compose`. It is empty where the manifest gives none. */
type Route =
  | { kind: "stdio"; command: string[]; args: string[] }
  | { kind: "http"; url: string; headers: Record<string, string> }
  | { kind: "cli"; command: string[]; args: string[] }
  | { kind: "gateway"; api: string }
  | { kind: "gui" };

export type Arm = Route & {
  id: string;
  /** Other ids that name it. */
  aliases: string[];
  name: string;
  description: string;
  /** The `type` as the manifest gives it, for display. Code should branch on `kind`. */
  type: string;
  capabilities: string[];
  cwd: string | undefined;
  env: Record<string, string>;
  /** Nobody has reviewed it, so nothing may start it. */
  unverified: boolean;
  usage: Usage;
  probing: Probing;
  trial: Pick<ArmEntry, "brief" | "scene_briefs" | "inventory_skip">;
  setup: Pick<
    ArmEntry,
    "install" | "install_hint" | "setup_script" | "requires" | "version_files" | "fixed_port" | "repository"
  >;
  /** The manifest's entry, for the code that launches arms or writes the manifest. */
  written: ArmEntry;
};

/** `root` is the workspace's, from which a command's path is read. */
export function armOf(entry: ArmEntry, root: string): Arm {
  const { id, description, type, capabilities, cwd, env, brief, scene_briefs, inventory_skip } = entry;
  const { install, install_hint, setup_script, requires, version_files, fixed_port, repository } = entry;
  const command = commandWords(entry.command, { cwd: resolve(root, cwd ?? "."), env });
  return {
    ...routeOf(entry, command),
    id,
    aliases: entry.aliases ?? [],
    name: entry.name ?? id,
    description,
    type,
    capabilities,
    cwd,
    env,
    unverified: entry.probe === "unverified",
    usage: usageOf(entry, command),
    probing: probingOf(entry, command[0]),
    trial: { brief, scene_briefs, inventory_skip },
    setup: { install, install_hint, setup_script, requires, version_files, fixed_port, repository },
    written: entry,
  };
}

/** The arm that has this id, or else this alias. */
export function findArm<T extends Pick<Arm, "id" | "aliases">>(arms: readonly T[], id: string): T | undefined {
  return arms.find((arm) => arm.id === id) ?? arms.find(({ aliases }) => aliases.includes(id));
}

/**
 * Every arm that has this id or alias. There can be several: two servers of one product both have the id of that
 * product's preset arm as an alias.
 */
export function armsCalled<T extends Pick<Arm, "id" | "aliases">>(arms: readonly T[], id: string): T[] {
  return arms.filter((arm) => arm.id === id || arm.aliases.includes(id));
}

export function isServer(arm: Arm): arm is Arm & { kind: "stdio" | "http" } {
  return arm.kind === "stdio" || arm.kind === "http";
}

/**
 * Splits a manifest's `command` into words, since it may include arguments. It stays one word if it is the path of a
 * program that has a space in it.
 */
function commandWords(command = "", lookup: { cwd: string; env: Record<string, string> }): string[] {
  const isOnePath = /\s/.test(command) &&
    (/^[A-Za-z]:[^:"]*\.(?:exe|cmd|bat)$/i.test(command) || which(command, lookup));
  return isOnePath || /^\S+$/.test(command) ? [command] : splitLine(command);
}

function routeOf({ api, type, probe, health_check: url = "", headers, args }: ArmEntry, command: string[]): Route {
  if (api) return { kind: "gateway", api };
  if (type === "gui") return { kind: "gui" };
  if (type !== "mcp") return { kind: "cli", command, args };
  // With the `http` probe the address is only a status page, and a WebSocket is the backend behind a stdio server.
  const isEndpoint = probe !== "http" && isAddress(url) && !/^ws/i.test(url);
  return isEndpoint ? { kind: "http", url, headers } : { kind: "stdio", command, args };
}

function usageOf({ id, type, api, mcp_server, mcp_aliases = [], tool_prefix }: ArmEntry, command: string[]): Usage {
  const inPrefix = /^mcp__(.+?)_*$/.exec(tool_prefix ?? "")?.[1];
  const named = [mcp_server, inPrefix, ...mcp_aliases].filter((name) => name !== undefined);
  const words = api ? ["cocktail", "api", "call", api] : command.length ? command : [id];
  return {
    servers: named.length || type !== "mcp" ? [...new Set(named)] : [id],
    toolPrefix: tool_prefix,
    command: type === "mcp" && !api ? undefined : commandUsage(words),
  };
}

/**
 * Parses the arm's command with the parser that reads an agent's calls, so that the two can be compared part by part.
 */
function commandUsage(words: string[]): Usage["command"] {
  const line = words.map((word) => shellQuote(withVariables(word, (name, fallback) => fallback ?? name))).join(" ");
  const command = commandsOf(shellCall(line)).at(-1);
  if (!command) return undefined;
  const { program, wrappers, args, operands } = command;
  const firstFlag = args.findIndex(({ value }) => value.startsWith("-"));
  const leading = operands.filter(({ index }) => firstFlag < 0 || index < firstFlag).map(({ value }) => value);
  const isScript = (word: string) => /\.(?:[cm]?[jt]s|py|rb|sh|ps1|php|jar|dll)$/.test(word);
  return {
    program,
    wrappers,
    subcommand: leading.filter((word) => !isScript(word)).join(" "),
    script: args.map(({ value }) => value).find(isScript),
  };
}
