// An arm as it is really started: its variables filled in, and its secrets known so that they can be masked.
// Whatever starts an arm needs its `Launch`, and an unverified arm has none.
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { messageOf } from "../sys/errors.ts";
import { readText } from "../sys/read.ts";
import { Secrets } from "../sys/secrets/mod.ts";
import { type Arm, armOf, isServer } from "./arm.ts";
import { copyOf } from "./copy.ts";
import type { ArmEntry } from "./schema.ts";
import type { Server, ServerEntry } from "./server.ts";
import { hasScheme, isAddress, splitLine, Variables } from "./variables.ts";

/** Why the harness that an arm follows would not start it. */
export interface Unstartable {
  why: "switched_off" | "bad_entry" | "no_entry";
  words: string;
}

const NO_ADDRESS: Unstartable = { why: "bad_entry", words: 'Its "url" does not start with http:// or https://' };

export interface Launch {
  /** With its variables filled in. */
  arm: Arm;
  /**
   * The arm before its variables were filled in: the manifest's entry, combined with the harness's where that is used.
   */
  unfilled: ArmEntry;
  root: string;
  /** Where its commands run. */
  folder: string;
  /** Its MCP server, if the manifest or a harness says how that is started. */
  server?: Server;
  /** The harness's entry that `server` comes from. */
  entry?: ServerEntry;
  /** Variables that its check needs and that are not set. */
  unset: string[];
  unstartable?: Unstartable;
  secrets: Secrets;
}

/** `entries` are the harnesses' servers. Undefined for an arm that nothing may start. */
export function launchOf(given: Arm, root: string, entries: readonly ServerEntry[] = []): Launch | undefined {
  if (given.unverified) return undefined;
  const candidates = entriesFor(given, entries);
  // If several harnesses have the server, prefer one in which it is switched on.
  const listed = candidates.find(({ unusable }) => !unusable?.off) ?? candidates[0];
  const entry = listed?.unusable ? undefined : listed;
  const own = fromManifest(given, root, entry);
  const { imported } = given.written;
  if (!entry) {
    return imported && isServer(given) ? { ...own, server: undefined, unstartable: whyNoEntry(given, listed) } : own;
  }
  if (!followsHarness(given)) return own;
  const theirs = fromHarness(given, root, entry);
  // A shell command or a status page does not go through the server, so it does not depend on the harness's entry.
  const goesThrough = imported || given.probing.check.by === "call";
  return goesThrough ? theirs : { ...own, server: theirs.server, secrets: own.secrets.add(theirs.secrets) };
}

function fromManifest({ written }: Arm, root: string, entry: ServerEntry | undefined): Launch {
  const variables = new Variables(root);
  const own = filled(written, variables);
  // An arm without headers borrows those of the harness's entry, but only if both addresses have the same origin, so
  // that a token never goes to another host.
  const theirs = entry &&
    new Variables(root, entry.habits.ambient).fill({ url: entry.url ?? "", headers: entry.headers });
  const origin = URL.parse(own.health_check ?? "")?.origin;
  const borrows = theirs && origin && origin === URL.parse(theirs.url)?.origin && Object.keys(own.headers).length === 0;
  return borrows
    ? launchFrom({ ...written, headers: entry.headers }, { ...own, headers: theirs.headers }, root, variables)
    : launchFrom(written, own, root, variables);
}

function fromHarness(arm: Arm, root: string, entry: ServerEntry): Launch {
  const { ambient = {}, envFile } = entry.habits;
  const variables = new Variables(root, ambient);
  const unfilled = withEntry(arm, entry);
  const started = filled(unfilled, variables);
  // The entry's url becomes the arm's health_check. Without a scheme, it would be taken for a shell command and run.
  const isMisaddressed = entry.url && variables.unset.size === 0 && !hasScheme(started.health_check ?? "");
  const { env, unstartable } = envFile
    ? readEnvFile(resolve(root, entry.folder, variables.fill(envFile)))
    : { env: {} };
  const launch = launchFrom(unfilled, { ...started, env: { ...env, ...started.env } }, root, variables);
  launch.secrets.addEnvironment(ambient).addCredentials(env).add(Object.values(variables.fill(copyOf(entry).withheld)));
  return { ...launch, entry, unstartable: isMisaddressed ? NO_ADDRESS : unstartable };
}

function launchFrom(unfilled: ArmEntry, written: ArmEntry, root: string, { unset, used }: Variables): Launch {
  const arm = armOf(written, root);
  const secrets = secretsOf(written).addCredentials(Object.fromEntries(used));
  return {
    arm,
    unfilled,
    root,
    folder: resolve(root, arm.cwd ?? "."),
    server: serverOf(arm),
    unset: [...unset],
    secrets,
  };
}

/** The harnesses' entries for an arm's server, the likeliest first. */
export function entriesFor(arm: Arm, entries: readonly ServerEntry[]): ServerEntry[] {
  const { harness_folder: home = "" } = arm.written;
  const names = isServer(arm) ? arm.usage.servers : [];
  return [...new Set([home, ""])].flatMap((place) =>
    names.flatMap((wanted) => entries.filter(({ name, folder }) => name === wanted && folder === place))
  );
}

function whyNoEntry({ usage }: Arm, entry: ServerEntry | undefined): Unstartable {
  if (!entry?.unusable) return { why: "no_entry", words: `No harness here has a server "${usage.servers[0]}"` };
  const { off, why } = entry.unusable;
  return off ? { why: "switched_off", words: why } : { why: "bad_entry", words: `Its harness cannot start it: ${why}` };
}

function readEnvFile(file: string): { env: Record<string, string>; unstartable?: Unstartable } {
  const fault = (why: string) => ({
    env: {},
    unstartable: { why: "bad_entry", words: `Its envFile is ${file}. ${why}` } as const,
  });
  try {
    const text = readText(file);
    return text === undefined ? fault("There is no such file") : { env: parseEnv(text) as Record<string, string> };
  } catch (error) {
    return fault(messageOf(error));
  }
}

/**
 * Whether the arm is started from the harness's entry. Unless `imported` says otherwise, that is so for a server with
 * no arguments: mcp-cocktail's manifests could not give any, so the entry is likely to be more complete.
 */
function followsHarness(arm: Arm): boolean {
  return arm.written.imported ?? (arm.kind === "stdio" && arm.command.length + arm.args.length < 2);
}

/**
 * The manifest's entry, started as the harness's entry says. An imported arm's own `cwd` and `env` are ignored too,
 * since they are only a copy made at import.
 */
function withEntry({ kind, written }: Arm, { command, args, cwd, env, url, headers, folder }: ServerEntry): ArmEntry {
  const own: Partial<ArmEntry> = written.imported ? {} : written;
  return {
    ...written,
    command,
    args,
    cwd: cwd ?? own.cwd ?? (folder || undefined),
    env: { ...own.env, ...env },
    headers,
    health_check: url ?? (kind === "http" ? undefined : written.health_check),
    probe: url ? "auto" : written.probe,
  };
}

function filled(entry: ArmEntry, variables: Variables): ArmEntry {
  const { command, args, cwd, env, headers, health_check, target_check: call } = entry;
  const pattern = (source: string | undefined) => variables.fill(source, RegExp.escape);
  return {
    ...entry,
    ...variables.fill({ command, args, cwd, env, headers }),
    expect_match: pattern(entry.expect_match),
    // In a shell command the shell reads the variables itself, so that their values stay text.
    health_check: health_check && isAddress(health_check) ? variables.fill(health_check) : health_check,
    target_check: call && {
      ...call,
      arguments: variables.fill(call.arguments),
      expect_match: pattern(call.expect_match),
      reject_match: pattern(call.reject_match),
    },
  };
}

function serverOf(arm: Arm): Server | undefined {
  const { env, cwd, usage: { servers: [name = arm.id] } } = arm;
  if (arm.kind === "stdio") {
    const [command, ...rest] = arm.command;
    return command ? { name, command, args: [...rest, ...arm.args], cwd, env, headers: {} } : undefined;
  }
  return arm.kind === "http" ? { name, url: arm.url, args: [], env, headers: arm.headers } : undefined;
}

function secretsOf(entry: ArmEntry): Secrets {
  const { command = "", args, headers, health_check = "", capability_check = "" } = entry;
  const env = { ...Deno.env.toObject(), ...entry.env };
  const readByShell = [...`${health_check} ${capability_check}`.matchAll(/\$\{?(\w+)/g)].map(([, name = ""]) => name);
  return new Secrets().addEnvironment(env).addHeaders(headers)
    .addCredentials(Object.fromEntries(readByShell.map((name) => [name, env[name] ?? ""])))
    .addWords([...splitLine(command), ...args, ...splitLine(health_check), ...splitLine(capability_check)]);
}
