// Rules as the guard runs them: checked, analysed, and plain JSON, so that the hook can cache them.
import type { Usage } from "../arms/usage.ts";
import type { ToolCall } from "../event/call.ts";

export type Action = "warn" | "pause" | "deny";

export interface Regex {
  source: string;
  flags: string;
  /** A search takes at most about `factor * length ** exponent` steps. No bound is known when `exponent` is -1. */
  exponent: number;
  factor: number;
  /** Every match holds one of these, in lower case. Looking for them spares compiling the regex. */
  marks?: string[];
}

export interface TargetRegex extends Regex {
  /** The flags that it names, in its order. */
  mentions: string[];
  /** It names `|`, `&` or `;`, and so may be about several commands. */
  spansCommands: boolean;
  /** It names `&`, `;` or `||`, and so may be about more than one pipeline. */
  spansPipelines: boolean;
  /** The same without its negative lookarounds, if it has any. */
  positive?: Regex;
}

export interface ToolRegex extends Regex {
  /** The MCP servers that it names. */
  servers: string[];
}

export interface ValueCheck {
  equals?: string[];
  matches?: Regex;
  typed?: Regex;
  unquoted?: Regex;
}

export type Relation = "piped_to" | "preceded_by" | "followed_by" | "next";

/** What else a rule says of the command whose arguments it tests. */
export interface OfCommand {
  /** The subcommands, whose words are not operands. */
  after?: string[];
  /** It names the program. If that is a wrapper, the test may be about what it starts. */
  named?: true;
}

/** A test of one command of a shell call. */
export type CommandTest =
  | ({ is: "program" | "subcommand" | "wrapper" | "variable"; names: string[] } & OfCommand)
  | ({ is: "flag" | "env"; names: string[] } & ValueCheck & OfCommand)
  | ({ is: "operand" } & ValueCheck & OfCommand)
  | ({ is: "operand_count"; least: number; most?: number } & OfCommand)
  | ({ is: "stdin" | "word" | "line" | "backticks" } & ValueCheck & OfCommand)
  | { is: "syntax_error"; kind?: "unbalanced" }
  | { is: "status_used" | "fallback" };

/** A test of the call's situation, whose answer may not be known. */
export type FactTest =
  | { is: "harness" | "os" | "shell" | "exists" | "installed"; names: string[] }
  | { is: "branch" | "pushes_to" | "folder"; names: string[]; regex: Regex }
  | { is: "background" }
  | { is: "result"; failed?: boolean; matches?: Regex };

export interface PathTest {
  is: "path";
  globs: string[];
  regex: Regex;
  /** The globs up to their first wildcard. Whatever removes one of these removes what the glob matches. */
  stems: string[];
  /** What else the rule names of the same call. `programs` is how many. */
  beside?: { tool?: boolean; programs?: number; subcommand?: boolean };
}

export type Test =
  | CommandTest
  | { is: "fact"; fact: FactTest }
  | { is: "all" | "any"; of: Test[] }
  | { is: "not" | Relation; test: Test }
  /** `key` is the same for the same condition, in any rule and any run. */
  | { is: "earlier"; key: string; test: Test }
  /** Of a finished call, for `earlier`: it is known that the command succeeded, or else it cannot be known. */
  | { is: "succeeded"; surely: boolean }
  | { is: "tool"; names: string[] }
  /** With `orUnknown`, it also holds when the harness does not say which server a call goes to. */
  | { is: "server"; names: string[]; orUnknown: boolean }
  | { is: "arm"; id: string; usage: Usage; orUnknown: boolean }
  | ({ is: "argument"; names: string[] } & ValueCheck)
  | PathTest
  | { is: "sql"; regex: Regex };

/** Where a rule comes from. */
export interface Origin {
  layer: "project" | "nested" | "user" | "local";
  /** The file that holds it. For a preset's rule, the file that extends the preset. */
  file: string;
  /** The pack, as `extends` names it. */
  pack?: string;
  /** It is a preset's rule, with the action that the preset gave it. */
  builtIn: boolean;
  /** The last file that changed some of its fields. */
  changedIn?: string;
}

export interface Rule {
  id: string;
  action: Action;
  /** The message, with the safe way and the reference. */
  lesson: string;
  cooldownSeconds: number;
  ignoresReading: boolean;
  /** A quick way out: the call's text must hold a word of each list, or the rule cannot fire. */
  needles: string[][];
  tool?: ToolRegex;
  target?: TargetRegex;
  when?: Test;
  /** The calls that it passes, each from its folder and in the situation that `when` describes. */
  letsThrough?: { call: ToolCall; cwd?: string; when?: Test }[];
  /** Of a deny: the `programSources` of files that may not loosen it. Their descriptions can only make it fire. */
  foreignSources?: number[];
  /** Of a deny's `earlier` condition, tried as a rule: the deny's `foreignSources`, which cannot make a call meet it. */
  unheededSources?: number[];
  /** It is a deny on a whole MCP server, and so cannot fire where the harness does not say which server has a tool. */
  needsServer?: boolean;
  /** It has a `result` condition, and so is tried only on a finished call. */
  afterCall?: boolean;
  /** A quick way out: the output must match this, or the rule cannot fire. */
  output?: Regex;
  /** Its `earlier` conditions, which each finished call is tried on. */
  earlier?: { key: string; test: Test; needles: string[][] }[];
  /** Absent for a rule that no file holds, such as a proposal. */
  origin?: Origin;
  /** The folder that its globs count from. */
  base?: string;
  /** It holds only for calls that act in `base`. */
  nested?: boolean;
}
