// From a caller's named values to a command line. Everything is checked here, before anything runs.
import { CocktailError } from "../../sys/errors.ts";
import { nearest } from "../../sys/nearest.ts";
import { clip } from "../../sys/text.ts";
import { isRecord, listOf, tryParseJson } from "../../sys/values.ts";
import { isRedirecting, kindOf, type Param, type Tool } from "../tools/tool.ts";
import { folded } from "../tools/usage.ts";
import { holdsRounded, parseExactly } from "./digits.ts";

export type Args = Record<string, unknown>;

export interface Invocation {
  argv: string[];
  input?: string;
  /** The checked values, under the names that `describe` shows. */
  values: Args;
}

type Values = Map<Param, unknown>;

/** Linux refuses a longer argument. */
const MAX_ARGUMENT_BYTES = 128_000;

const global = (name: string, type: string): Param => ({ name, type, via: "flag", required: false, description: "" });
/** The global flags that a caller may set. `agent-context` does not list them. */
const GLOBALS: readonly Param[] = [
  ...["dry-run", "no-cache", "compact", "idempotent", "yes"].map((name) => global(name, "bool")),
  ...["select", "data-source"].map((name) => global(name, "string")),
];

export function isDryRun(args: Args): boolean {
  return Object.entries(args).some(([name, value]) => folded(name) === "dryrun" && String(value).trim() === "true");
}

export function invocationOf(tool: Tool, args: Args): Invocation {
  const values: Values = new Map();
  for (const [name, value] of Object.entries(args)) bind(tool, name, value, values);
  const stdin = [...values.keys()].find(({ name, via }) => name === "stdin" && via === "flag");
  const missing = tool.params.filter((param) =>
    param.required && !isGiven(param, values) &&
    !(stdin && param.via !== "positional" && (param.field?.location ?? "body") === "body")
  ).map(({ name }) => name);
  if (missing.length) throw invalid(tool, `${tool.name} needs ${missing.join(", ")}`, { missing });

  const inBody = stdin || needsWholeBody(tool, values) ? [...values].filter(([param]) => isBodyField(param)) : [];
  const input = stdin || inBody.length ? bodyOf(tool, stdin && values.get(stdin), inBody) : undefined;
  const flags = [...values].filter(([param]) => param.via === "flag" && param !== stdin)
    .filter(([param]) => input === undefined || !isBodyField(param))
    .flatMap(([param, value]) => flagWords(param, value));
  const positionals = positionalWords(tool, values);
  const argv = [
    ...tool.path,
    ...tool.takesJson ? ["--json"] : [],
    ...input === undefined ? [] : ["--stdin"],
    ...flags,
    // After `--`, a value that starts with a dash is neither a flag nor a subcommand.
    ...positionals.length ? ["--", ...positionals] : [],
  ];
  if (argv.some((word) => word.includes("\0") || new TextEncoder().encode(word).length > MAX_ARGUMENT_BYTES)) {
    throw invalid(tool, "A value holds a NUL character, or is too long for a command line");
  }
  return { argv, input, values: Object.fromEntries([...values].map(([{ name }, value]) => [name, value])) };
}

function bind(tool: Tool, name: string, value: unknown, values: Values): void {
  const params = [...tool.params, ...GLOBALS];
  const key = folded(name);
  const param = params.find((param) => param.name === name) ?? params.find((param) => folded(param.name) === key) ??
    params.find(({ field }) => field && [field.name, ...field.aliases].some((other) => folded(other) === key));
  if (param) {
    if (values.has(param)) throw invalid(tool, `${param.name} is given twice`);
    if (value !== null && value !== undefined) values.set(param, checked(tool, param, value));
    else if (isBodyField(param) && takesStdin(tool)) values.set(param, null);
    return;
  }
  if (isRedirecting(name)) throw invalid(tool, `${clip(name, 80)} cannot be set: it redirects output or settings`);
  // The generator spreads an object with known fields over `--parent-child` flags.
  if (isRecord(value) && key && tool.params.some((param) => folded(param.name).startsWith(key))) {
    for (const [child, item] of Object.entries(value)) bind(tool, `${name}-${child}`, item, values);
    return;
  }
  const shown = clip(name, 80);
  const suggestion = nearest(shown, params.map((param) => param.name));
  throw invalid(tool, `${tool.name} has no argument "${shown}"`, { suggestion });
}

/** Values from a command line are all strings, so a string is read as the type that is wanted. */
function checked(tool: Tool, param: Param, value: unknown): unknown {
  const kind = kindOf(param);
  const parsed = typeof value === "string" ? (kind === "float" ? tryParseJson : parseExactly)(value) : value;
  const refuse = (wanted: string) => invalid(tool, `${param.name} must be ${wanted}`);
  // Sent on, a rounded id would name some other record.
  if (kind !== "float" && holdsRounded(value)) throw refuse("given as a string, since a number over 2^53 loses digits");
  if (param.via === "positional") {
    const items = kind === "array" ? listOf(value) : [value];
    if (items.some((item) => item === "" || typeof item === "object")) throw refuse("text that is not empty");
    return value;
  }
  switch (kind) {
    case "bool":
      if (typeof parsed !== "boolean") throw refuse("true or false");
      return parsed;
    case "int":
      if (Number.isSafeInteger(parsed)) return parsed;
      // An int64 past 2^53 survives only as text.
      if (typeof value === "string" && /^-?\d{16,19}$/.test(value)) return value;
      throw refuse("a whole number");
    case "float":
      if (!Number.isFinite(parsed)) throw refuse("a number");
      return parsed;
    case "array":
      if (Array.isArray(parsed)) return parsed;
      if (!isBodyField(param) || value === "" || isRecord(value)) return value;
      // A body needs a list even of one, and the CLI splits at commas only what comes as a flag.
      return /Slice$|csv/.test(`${param.field?.type} ${param.type}`) ? asText(value).split(",") : [value];
    case "object":
      if (typeof parsed === "object" && parsed !== null) return parsed;
      if (param.name === "stdin" && typeof value === "string") return value;
      throw refuse(param.name === "stdin" ? "the request body itself" : "an object");
    case "string":
      return value;
  }
}

const isBodyField = ({ field, via }: Param) => via !== "positional" && field?.location === "body";
const takesStdin = ({ params }: Tool) => params.some(({ name, via }) => name === "stdin" && via === "flag");
const isChild = (child: Param, parent: Param) => !child.field && folded(child.name).startsWith(folded(parent.name));

function isGiven(param: Param, values: Values): boolean {
  return values.has(param) || (param.via === "body" && values.keys().some((other) => isChild(other, param)));
}

/** As flags, older CLIs drop false, zero and "", and send nested values as text. A body on stdin goes as it is. */
function needsWholeBody(tool: Tool, values: Values): boolean {
  const needed = takesStdin(tool) &&
    [...values].some(([param, value]) =>
      isBodyField(param) && (param.via === "body" || !value || typeof value === "object")
    );
  // With a body on stdin the CLI ignores its body flags, and a child flag's name on the wire is not known.
  const parent = needed &&
    tool.params.find((param) => param.via === "body" && values.keys().some((other) => isChild(other, param)));
  if (parent) throw invalid(tool, `Give ${parent.name} as one object, in place of its separate fields`);
  return needed;
}

function bodyOf(tool: Tool, given: unknown, fields: readonly [Param, unknown][]): string {
  if (fields.length === 0) return typeof given === "string" ? given : JSON.stringify(given);
  if (given !== undefined && !isRecord(given)) throw invalid(tool, "stdin must be an object to take other fields");
  const named = fields.map(([{ field, name }, value]) => {
    // A number that is checked as text, being an int64 or having a string flag, is still a number to the API.
    const isNumber = /^int/.test(field?.type ?? "") && typeof value === "string" && /^-?[1-9]\d*$|^0$/.test(value);
    return [field?.wire_name ?? field?.name ?? name, isNumber ? parseExactly(value) : value];
  });
  return JSON.stringify({ ...given, ...Object.fromEntries(named) });
}

const asText = (value: unknown) => typeof value === "string" ? value : JSON.stringify(value);

function flagWords({ name, type, field }: Param, value: unknown): string[] {
  const word = (text: string) => `--${name}=${text}`;
  if (value === true && type === "bool") return [`--${name}`];
  if (!Array.isArray(value)) return [word(asText(value))];
  const items = value.map(asText);
  if (type === "stringArray") return items.map(word);
  // A slice flag reads its value as one row of CSV.
  if (type.endsWith("Slice")) {
    return [word(items.map((item) => /[",\n]/.test(item) ? `"${item.replaceAll('"', '""')}"` : item).join(","))];
  }
  const isList = name === "select" || field?.type === "string_csv_array" || field?.location === "query";
  return [word(isList && value.every((item) => typeof item !== "object") ? items.join(",") : asText(value))];
}

function positionalWords(tool: Tool, values: Values): string[] {
  const slots = tool.params.filter(({ via }) => via === "positional");
  const used = slots.slice(0, slots.findLastIndex((param) => values.has(param)) + 1);
  return used.flatMap((param) => {
    const words = listOf(values.get(param)).map(asText);
    if (words.length === 0 && (param.required || param !== used.at(-1))) {
      throw invalid(tool, `${tool.name} needs ${param.name}`, { missing: [param.name] });
    }
    return words;
  });
}

export function invalid(tool: Tool, message: string, detail: Args & { suggestion?: string } = {}): CocktailError {
  const names = tool.params.map(({ name, required }) => required ? name : `[${name}]`);
  const usage = clip([tool.name, ...names].join(" "), 1000);
  return new CocktailError("invalid_arguments", message, {
    hint: detail.suggestion ? `Did you mean "${detail.suggestion}"?` : `Usage: ${usage}`,
    detail: { tool: tool.name, usage, ...detail },
    exit: 2,
  });
}
