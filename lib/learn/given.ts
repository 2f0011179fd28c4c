// Calls, conditions and facts as people and agents hand them in.
import * as z from "zod";
import type { ToolCall } from "../event/call.ts";
import { exampleCall } from "../rules/example.ts";
import { type Condition, CONDITION_KEYS, type Example, exampleSchema, ruleSchema } from "../rules/schema.ts";
import { CocktailError, usageError } from "../sys/errors.ts";
import { parseJsonc } from "../sys/jsonc.ts";
import { problemOf } from "../workspace/fields.ts";
import type { Labelled } from "./derive/derive.ts";

export const FACT_NAMES = ["branch", "folder", "exists", "installed", "os", "shell", "harness"] as const;

export type GivenFacts = Partial<Record<typeof FACT_NAMES[number], string>>;

const callSchema = exampleSchema.transform((example) => exampleCall(example));
const scenarioSchema = z.object({
  note: z.string().default(""),
  trapped: z.array(callSchema),
  safe: z.array(callSchema).default([]),
});

function parsed<T>(schema: z.ZodType<T>, text: string, source: string, hint: string): T {
  const document = parseJsonc(text, source);
  const result = schema.safeParse(document.value);
  if (result.success) return result.data;
  const { at, message } = problemOf(result.error, document, [], CONDITION_KEYS);
  throw new CocktailError("invalid_arguments", message, { at, hint, exit: 2 });
}

export function parseScenario(text: string): Labelled {
  return parsed(scenarioSchema, text, "stdin", 'Send {"note": "...", "trapped": [CALL...], "safe": [CALL...]}');
}

/** A shell command as it is, a tool's name and then its path or its arguments, or any example as JSON. */
export function parseExample(text: string, source: string): Example {
  const hint = 'Give a shell command, or {"tool_name": "...", "tool_input": {...}}';
  if (!text.trim()) throw new CocktailError("invalid_arguments", "The call is empty", { at: source, hint, exit: 2 });
  if (/^\s*\{\s*"/.test(text)) return parsed(exampleSchema, text, source, hint);
  const [, tool_name, input = "{}"] = /^(mcp__[\w.-]+|[A-Z][a-z]\w+(?=\s+\{\s*["}]))\s*(\{[^]*)?$/.exec(text.trim()) ??
    [];
  if (tool_name) return { tool_name, tool_input: parsed(z.record(z.string(), z.unknown()), input, source, hint) };
  const [, fileTool, file_path] = /^(Edit|Write|Read) +(.+)$/.exec(text.trim()) ?? [];
  return fileTool ? { tool_name: fileTool, tool_input: { file_path } } : text;
}

export function parseCall(text: string, source: string): ToolCall {
  return exampleCall(parseExample(text, source));
}

export function parseCondition(text: string | undefined): Condition | undefined {
  const hint = 'Give conditions as JSON, such as {"program": "npm", "subcommand": "install"}';
  return text === undefined ? undefined : parsed(ruleSchema.shape.when.unwrap(), text, "--when", hint);
}

export function parseFacts(pairs: readonly string[]): GivenFacts {
  const facts: GivenFacts = {};
  for (const pair of pairs) {
    const [, given, value] = /^(\w+)=(.+)$/.exec(pair) ?? [];
    const name = FACT_NAMES.find((name) => name === given);
    if (!name) {
      throw usageError(`Cannot read the fact "${pair}"`, `Write NAME=VALUE, with one of ${FACT_NAMES.join(", ")}`);
    }
    if (facts[name]) throw usageError(`The fact "${name}" is given twice`, "For a choice of values, use --when");
    facts[name] = value;
  }
  return facts;
}
