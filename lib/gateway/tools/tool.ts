// A tool is a command of the binary, with whatever the manifest adds about it.
import type { Endpoint, Field, Manifest } from "../catalog/manifest.ts";
import type { AgentContext, Command, Flag } from "./context.ts";
import { pairEndpoints, type Placed } from "./pairing.ts";
import { folded, kebab, positionalsOf } from "./usage.ts";

export interface Param {
  name: string;
  /** "body" is a field that has no flag of its own, and can only be sent on stdin. */
  via: "positional" | "flag" | "body";
  /** The flag's type, as Go names it. */
  type: string;
  required: boolean;
  description: string;
  default?: string;
  field?: Field;
}

export interface Tool {
  name: string;
  path: string[];
  summary: string;
  params: Param[];
  method?: string;
  readOnly: boolean;
  endpoint?: Endpoint;
  /** False for the few CLIs or commands where `--json` is missing or means something else. */
  takesJson: boolean;
}

/** They send output elsewhere, or change which settings and store the CLI uses. */
const REDIRECTING =
  /^(deliver|config|profile|home|db|base-url|(out|output|config|cache|data)-(file|dir|path)|out|output)$/;
const PLUMBING = ["help", "completion", "agent-context", "feedback"];
const GO_ZERO = [undefined, "", "0", "false", "[]", "0s"];

export function isRedirecting(name: string): boolean {
  return REDIRECTING.test(kebab(name));
}

export function toolsOf(context: AgentContext, manifest: Manifest): Tool[] {
  const placed = flatten(context.commands, []);
  const endpoints = pairEndpoints(placed, manifest.tools);
  const globals = context.global_flags;
  const hasJson = globals.length === 0 || globals.some(({ name }) => name === "json");
  return placed.map((entry) => {
    const { path, command } = entry;
    const endpoint = endpoints.get(entry);
    const ownJson = command.flags.find(({ name }) => name === "json");
    return {
      name: path.join("."),
      path,
      // The generator cuts long summaries, and the manifest has them whole.
      summary: command.short.endsWith("...") && endpoint?.description || command.short || endpoint?.description || "",
      params: paramsOf(command, endpoint?.params ?? []),
      method: command.annotations["pp:method"],
      readOnly: command.annotations["mcp:read-only"] === "true",
      endpoint,
      takesJson: ownJson ? ownJson.type === "bool" : hasJson,
    };
  });
}

/** For when the binary cannot be had. These keep their manifest names, which a later call resolves. */
export function toolsFromManifest({ tools }: Manifest): Tool[] {
  return tools.map((endpoint) => ({
    name: endpoint.name,
    path: [],
    summary: endpoint.description,
    params: endpoint.params.map((field) => fromField(field, field.location === "path" ? "positional" : "flag")),
    method: endpoint.method,
    readOnly: endpoint.method === "GET",
    endpoint,
    takesJson: true,
  }));
}

function flatten(commands: readonly Command[], parent: readonly string[]): Placed[] {
  return commands.flatMap((command) => {
    const path = [...parent, command.name];
    const { annotations, subcommands, flags, use } = command;
    const isEndpoint = "pp:endpoint" in annotations;
    // A group that takes nothing only prints its help.
    const runs = isEndpoint || subcommands.length === 0 || flags.length > 0 || positionalsOf(use).length > 0;
    const offered = runs && annotations["mcp:hidden"] !== "true" && (isEndpoint || !isPlumbing(path));
    return [...offered ? [{ path, command }] : [], ...flatten(subcommands, path)];
  });
}

/** Credentials and saved flags are the user's to change, through `api auth`. */
function isPlumbing([top = "", verb = ""]: readonly string[]): boolean {
  if (top === "auth") return verb !== "status";
  return top === "profile" ? ["save", "use", "list", "show", "delete"].includes(verb) : PLUMBING.includes(top);
}

function paramsOf({ use, flags }: Command, fields: readonly Field[]): Param[] {
  const inPath = fields.filter(({ location }) => location === "path");
  const slots = positionalsOf(use);
  const positionals = slots.map(({ name, required, variadic }, index): Param => {
    const field = fields.find((field) => spells(field, name)) ??
      (inPath.length === slots.length ? inPath[index] : undefined);
    const type = variadic ? "stringArray" : "string";
    return { name, via: "positional", type, required, description: field?.description ?? "", field };
  });
  const free = fields.filter((field) => !positionals.some((param) => param.field === field));
  const options = flags.map((flag) => fromFlag(flag, free.find((field) => spells(field, flag.name))))
    // An API may have a field called `config` or `output`, whose flag then hides the global one.
    .filter(({ name, field }) => name !== "deliver" && (field || !isRedirecting(name)))
    .filter(({ name, type }) => name !== "json" || type !== "bool");
  const flagless = flags.some(({ name }) => name === "stdin")
    ? free.filter((field) => field.location === "body" && !options.some((param) => param.field === field))
    : [];
  return [...positionals, ...options, ...flagless.map((field) => fromField(field, "body"))];
}

function spells({ name, wire_name = name, aliases }: Field, other: string): boolean {
  return [name, wire_name, ...aliases].some((spelling) => folded(spelling) === folded(other));
}

function fromFlag({ name, type, usage, default: given }: Flag, field: Field | undefined): Param {
  const fallback = GO_ZERO.includes(given) ? undefined : given;
  const required = fallback === undefined && (field?.required || /[(,;] ?required\)/i.test(usage));
  return { name, via: "flag", type, required, description: field?.description || usage, default: fallback, field };
}

function fromField(field: Field, via: Param["via"]): Param {
  const { name, type, required, description } = field;
  return { name, via, type, required, description, field };
}

/** The kind of value that a parameter takes, as callers are told it. */
export function kindOf({ name, type, field, via }: Param): "string" | "int" | "float" | "bool" | "array" | "object" {
  if (name === "stdin" && via === "flag") return "object";
  if (/Slice$|array$/i.test(type)) return "array";
  if (/^(u?int\d*|integer|count)$/.test(type)) return "int";
  if (/^(float\d*|number)$/.test(type)) return "float";
  if (/^bool/.test(type)) return "bool";
  if (field?.type === "object") return "object";
  return via !== "positional" && /array$/.test(field?.type ?? "") ? "array" : "string";
}
