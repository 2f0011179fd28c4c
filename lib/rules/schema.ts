import * as z from "zod";
import { oneOrMore } from "../workspace/fields.ts";

type Names = string | string[];
type System = z.output<typeof system>;
type Scalar = string | number | boolean;

export interface ValueTest {
  equals?: Scalar | Scalar[];
  matches?: string;
  typed?: string;
  unquoted?: string;
}

export type NamedTest = Names | (ValueTest & { name: Names });

/** What a call must be like. Every key given must hold; a list of names is a choice of spellings. */
export interface Condition {
  tool?: Names;
  server?: Names;
  arm?: Names;
  program?: Names;
  subcommand?: Names;
  wrapper?: Names;
  flag?: NamedTest;
  env?: NamedTest;
  argument?: NamedTest;
  operand?: Names | ValueTest;
  stdin?: boolean | ValueTest;
  operand_count?: { at_least?: number; at_most?: number };
  word?: Names | ValueTest;
  line?: ValueTest;
  backticks?: boolean | ValueTest;
  variable?: Names;
  syntax_error?: boolean | "unbalanced";
  path?: Names;
  sql?: string;
  status_used?: boolean;
  fallback?: boolean;
  piped_to?: Condition;
  preceded_by?: Condition;
  followed_by?: Condition;
  next?: Condition;
  harness?: Names;
  os?: System | System[];
  shell?: Names;
  branch?: Names;
  pushes_to?: Names;
  folder?: Names;
  exists?: Names;
  installed?: Names;
  background?: boolean;
  earlier?: Condition;
  result?: { failed?: boolean; matches?: string };
  all?: Condition[];
  any?: Condition[];
  not?: Condition | Condition[];
}

const names = oneOrMore(z.string().trim().min(1));
const system = z.enum(["linux", "macos", "windows"]);
const regex = z.string().describe("A regular expression, in Python or JavaScript syntax. It ignores case.");
const valueTests = {
  equals: oneOrMore(z.union([z.string(), z.number(), z.boolean()])).optional().describe("The value, or one of these."),
  matches: regex.optional(),
  typed: regex.optional().describe("A regular expression for the value as it was typed, quotes included."),
  unquoted: regex.optional().describe("The same for what the shell may expand: quoted stretches and variables are _."),
};
const hasKeys = (value: object) => Object.keys(value).length > 0;
const valueTest = z.strictObject(valueTests).refine(hasKeys, "Give equals, matches, typed or unquoted");
const named = (name: typeof names) => z.union([name, z.strictObject({ name, ...valueTests })]);
const flagNames = oneOrMore(
  z.string().regex(/^-[^\s=]+$/, 'A flag starts with "-"; give its value under "equals"').min(1),
);

const nested: z.ZodType<Condition> = z.lazy(() => conditionSchema);
const conditionKeys = {
  tool: names.describe("A tool such as Edit, or an MCP tool's own name such as query."),
  server: names.describe("The MCP server's name in the harness."),
  arm: names.describe("An arm of the manifest: its MCP server, or its program."),
  program: names.describe("The program that a command starts, without its folder."),
  subcommand: names.describe('The first words after the program, such as "stash pop". Flags between them are passed.'),
  wrapper: names.describe("A program that the command runs inside, such as sudo or timeout."),
  flag: named(flagNames).describe("A flag is present, or has a value."),
  env: named(names).describe("The call sets a variable for the command."),
  argument: named(names).describe("A tool argument, at any depth, is present or has a value."),
  operand: z.union([names, valueTest]).describe("A word after the subcommand that is not a flag."),
  stdin: z.union([z.boolean(), valueTest]).describe("Something is piped or redirected into the command."),
  operand_count: z.strictObject({ at_least: z.int().min(0), at_most: z.int().min(0) }).partial()
    .refine(hasKeys, "Give at_least or at_most").describe("How many operands follow the subcommand, before any --."),
  word: z.union([names, valueTest]).describe("Any word of the command: its name, a flag, an operand or an assignment."),
  line: valueTest.describe("All of its arguments in their order, joined by spaces."),
  backticks: z.union([z.boolean(), valueTest]).describe(
    "The shell runs backticks in its quoted text or here-document.",
  ),
  variable: names.describe("Its script assigns this shell variable, or loops over it."),
  syntax_error: z.union([z.boolean(), z.literal("unbalanced")])
    .describe("bash cannot parse its script. unbalanced: nor can any other shell."),
  path: names.describe("A glob for a file that the call changes, matched against the end of its path."),
  sql: regex.describe("A regular expression for SQL that the call sends, on one line, without comments and strings."),
  status_used: z.boolean().describe("&&, ||, if or while acts on the command's exit status."),
  fallback: z.boolean().describe("Its failure is provided for, by || or by 2>/dev/null."),
  piped_to: nested.describe("The command that its output is piped to."),
  preceded_by: nested.describe("Some earlier command of the same call."),
  followed_by: nested.describe("Some later command of the same call."),
  next: nested.describe("The very next command of the same call."),
  harness: names.describe("The call comes from this harness, such as codex."),
  os: oneOrMore(system).describe("The system that the command runs on."),
  shell: names.describe("The shell that will run it, such as bash, zsh or powershell."),
  branch: names.describe("A glob for the branch that its repository is on, after any cd or checkout in the call."),
  pushes_to: names.describe("A glob for a branch that a git push changes, whether or not the command names it."),
  folder: names.describe("A glob for the folder that it runs in, from the folder of the rule's file."),
  exists: names.describe("A file that is in the command's folder, or above it within the project."),
  installed: names.describe("A program that is on the PATH."),
  background: z.boolean().describe("The command is not waited for: it has & or the harness's own switch."),
  earlier: nested.describe("A command that has succeeded earlier in the session, or comes before it in this call."),
  result: z.strictObject({ failed: z.boolean().optional(), matches: regex.optional() })
    .refine(hasKeys, "Give failed or matches").describe("How the call ended. Such a rule can only advise."),
  all: z.array(nested).min(1).describe("Each of these holds."),
  any: z.array(nested).min(1).describe("At least one of these holds."),
  not: oneOrMore(nested).describe("None of these holds."),
};
const conditionSchema: z.ZodType<Condition> = z.strictObject(conditionKeys).partial()
  .refine(hasKeys, "An empty condition would match every call").meta({ id: "condition" });

export const CONDITION_KEYS: readonly string[] = [
  ...Object.keys(conditionKeys),
  "name",
  "failed",
  "at_least",
  "at_most",
  ...Object.keys(valueTests),
];

const texts = z.union([z.string(), z.array(z.string())]);
const situation = {
  facts: z.strictObject({
    harness: z.string(),
    os: system,
    shell: z.string(),
    branch: z.string(),
    folder: z.string().describe("Where the call starts, from the folder of the rule's file."),
    exists: texts.describe("All the files that exist."),
    installed: texts.describe("All the programs that are installed."),
    background: z.boolean(),
    earlier: texts.describe("The commands that have succeeded in the session."),
    now: z.union([z.string(), z.number()]),
  }).partial().optional().describe("What is known of the call's situation. Nothing else is."),
  result: z.strictObject({ failed: z.boolean(), output: z.string() }).partial().optional().describe("How it ended."),
};

export const exampleSchema = z.union([
  z.string().describe("A shell command."),
  z.object({
    arm: z.string().optional().describe("The arm whose MCP server has this tool."),
    tool_name: z.string(),
    tool_input: z.record(z.string(), z.unknown()).default({}),
    ...situation,
  }),
  z.strictObject({ command: z.string().describe("A shell command."), ...situation }),
]);

export const ruleSchema = z.looseObject({
  id: z.string().min(1).describe("Names the rule, and keys its cooldown."),
  message: z.string().min(1).describe("The lesson that the agent is told."),
  instead: z.string().optional().describe("The safe way to do it."),
  action: z.enum(["warn", "pause", "deny"]).default("warn")
    .describe("warn: advice with the result. pause: refuse once. deny: always refuse."),
  pattern: z.enum(["P1", "P2", "P3", "P4", "P5"]).optional().describe("The shape of the failure."),
  enabled: z.boolean().default(true),
  when: nested.optional().describe("What the call must be like."),
  tool_matcher: regex.optional().describe("A regular expression for the tool's name."),
  target_matcher: regex.optional().describe("A regular expression for a command, a path or an MCP argument."),
  lets_through: z.array(exampleSchema).optional().describe("Calls that it passes, exactly as they are written."),
  read_only_ignore: z.boolean().default(true).describe("Stay quiet on calls that only read, ask for help or rehearse."),
  cooldown_seconds: z.coerce.number().default(0).describe("How long an agent that was told is left alone."),
  examples: z.strictObject({
    fire: z.array(exampleSchema).default([]).describe("Calls on which the rule must fire."),
    silent: z.array(exampleSchema).default([]).describe("Calls on which it must not."),
  }).prefault({}),
  evidence: z.string().optional().describe("How the trap is known."),
  home_url: z.string().optional().describe("Where to read more."),
});

/** A rule as it is written in a file. */
export type RuleInput = z.input<typeof ruleSchema>;
export type RuleDefinition = z.output<typeof ruleSchema>;
export type Example = z.output<typeof exampleSchema>;
