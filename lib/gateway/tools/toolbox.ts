// An API's tools, from download to lookup by name.
import { z } from "zod";
import { CocktailError, messageOf } from "../../sys/errors.ts";
import { nearest } from "../../sys/nearest.ts";
import { within } from "../../sys/process.ts";
import { exists } from "../../sys/read.ts";
import { clip } from "../../sys/text.ts";
import { tryParseJson } from "../../sys/values.ts";
import { writeAtomic } from "../../sys/write.ts";
import { materialize, type Release } from "../binary.ts";
import { loadManifest, type Manifest } from "../catalog/manifest.ts";
import type { Api } from "../catalog/registry.ts";
import type { Gateway } from "../gateway.ts";
import { runSandboxed, workingSandbox } from "../sandbox/run.ts";
import { pathsOf, readStored, stampOf } from "../store.ts";
import { AgentContext } from "./context.ts";
import { contextFromHelp } from "./help.ts";
import { type Tool, toolsFromManifest, toolsOf } from "./tool.ts";
import { folded } from "./usage.ts";

const INTROSPECTION_MS = 45_000;
/** Hosts give an MCP request about a minute. */
const BROWSE_MS = 25_000;
const RETRY_MS = 60_000;

const Introspection = z.object({ sha256: z.string(), context: AgentContext });

export interface Toolbox {
  tools: Tool[];
  /** The variables that the binary or the manifest names. */
  variables: string[];
  /** Absent when the tools come from the manifest alone. */
  release?: Release;
  /** Why they do. */
  fallback?: string;
}

const ready = new Map<string, { stamp: string; manifest: Manifest; toolbox: Toolbox }>();
const failed = new Map<string, { until: number; toolbox: Toolbox }>();

/** The binary's own tools. Downloads and introspects it if need be. */
export async function loadToolbox(gateway: Gateway, api: Api): Promise<Toolbox> {
  const { binary } = pathsOf(gateway, api.id);
  const held = ready.get(binary);
  const manifest = await loadManifest(gateway, api);
  if (held?.manifest === manifest && held.stamp === stampOf(binary)) return held.toolbox;
  await workingSandbox(gateway);
  const release = await materialize(gateway, api);
  const stamp = stampOf(binary);
  const context = await introspect(gateway, api.id, release);
  const variables = [...new Set([...context.auth.env_vars, ...manifest.auth.env_vars])];
  const toolbox = { tools: toolsOf(context, manifest), variables, release };
  ready.set(binary, { stamp, manifest, toolbox });
  failed.delete(binary);
  return toolbox;
}

/** The tools of a binary that is already installed. Downloads nothing. */
export async function installedToolbox(gateway: Gateway, api: Api): Promise<Toolbox | undefined> {
  const { binary, commands } = pathsOf(gateway, api.id);
  return exists(commands) && exists(binary) ? await browseToolbox(gateway, api) : undefined;
}

/** For looking and not calling: falls back to the manifest, and says why. */
export async function browseToolbox(gateway: Gateway, api: Api): Promise<Toolbox> {
  const { binary } = pathsOf(gateway, api.id);
  const earlier = failed.get(binary);
  if (earlier && Date.now() < earlier.until) return earlier.toolbox;
  const attempt = loadToolbox(gateway, api).catch((error) => clip(messageOf(error), 400));
  const outcome = await within(attempt, BROWSE_MS) ?? `The ${api.id} CLI is taking long to install`;
  if (typeof outcome !== "string") return outcome;
  const manifest = await loadManifest(gateway, api);
  const toolbox = { tools: toolsFromManifest(manifest), variables: manifest.auth.env_vars, fallback: outcome };
  failed.set(binary, { until: Date.now() + RETRY_MS, toolbox });
  return toolbox;
}

async function introspect(gateway: Gateway, id: string, { sha256 }: Release): Promise<AgentContext> {
  const file = pathsOf(gateway, id).commands;
  const stored = readStored(file, Introspection);
  if (stored?.sha256 === sha256) return stored.context;
  const refuse = (why: string) =>
    new CocktailError("materialization_failed", `The ${id} CLI does not list its commands: ${why}`, {
      hint: `Try "cocktail api update ${id}"`,
      detail: { api: id },
    });
  const deadline = Date.now() + INTROSPECTION_MS;
  const ask = async (args: string[]) => {
    const result = await runSandboxed(gateway, id, { args, timeoutMs: Math.max(0, deadline - Date.now()) });
    if (result.timedOut) throw refuse("it took too long");
    return result;
  };
  const { stdout, stderr, code } = await ask(["agent-context"]);
  const context = AgentContext.safeParse(tryParseJson(stdout)).data ??
    await contextFromHelp(async (path) => (await ask([...path, "--help"])).stdout);
  if (!context) throw refuse(clip(stderr, 200) || `it exited with ${code}`);
  writeAtomic(file, JSON.stringify({ sha256, context }), { volatile: true });
  return context;
}

/** Takes the dotted path, the manifest's name, or either with other separators. */
export function toolNamed({ tools, fallback }: Toolbox, api: string, name: string): Tool {
  const key = folded(name);
  const exact = tools.find((tool) => tool.name === name) ?? tools.find((tool) => tool.endpoint?.name === name);
  const alike = (tool: Tool) => folded(tool.name) === key || (tool.endpoint && folded(tool.endpoint.name) === key);
  const [tool, rival] = exact ? [exact] : tools.filter(alike);
  if (tool && !rival) return tool;
  const names = tools.map((tool) => tool.name);
  const below = names.filter((other) => other.startsWith(`${name}.`)).slice(0, 12);
  const meant = below[0] ?? nearest(name, names);
  const hint = below.length > 1 ? `It is a group: ${below.join(", ")}` : meant && `Did you mean "${meant}"?`;
  const why = fallback ? ` in its manifest. ${fallback}` : "";
  throw new CocktailError("capability_not_found", `${api} has no tool "${name}"${why}`, {
    hint: hint ?? `Use find, with "${api}" in the query`,
    detail: { api, tool: name, suggestion: meant },
  });
}
