// What bash's syntax tree shows of how a command was typed: its mistakes, and what its quotes leave exposed.
import {
  type Command,
  parse,
  type ParsedScript,
  type Statement,
  type SyntaxNode,
  type Word,
  type WordPart,
} from "unbash";
import { flatMapped, listOf } from "../sys/values.ts";
import type { Script, ShellState } from "./command.ts";

const MAX_GROUPS = 16;
const UNBALANCED = /^unterminated|^expected '(?:done|fi|esac)' to close|^unexpected token '\)'/;

/** The script's tree, the text that its positions count in, and the first mistake that bash would find in it. */
export function parseScript(
  source: string,
  session: ShellState,
): { tree: ParsedScript; text: string } & Pick<Script, "syntaxError"> {
  let text = source.replaceAll("\r\n", "\n");
  let tree = parse(text);
  const mistake = tree.errors?.[0]?.message;
  // zsh takes `src/(a|b)` for a pattern, and goes on to the commands after it, where bash's parser would stop.
  for (let count = 0; tree.errors && count < MAX_GROUPS; count++) {
    const at = tree.errors[0]?.pos ?? text.length;
    const [group] = /^\([^()\n]*\)/.exec(text.slice(at)) ?? [];
    if (!group) break;
    session.reread(text.length);
    text = text.slice(0, at) + group.replace(/[()|]/g, "\\$&") + text.slice(at + group.length);
    tree = parse(text);
  }
  return {
    tree,
    text,
    syntaxError: mistake === undefined ? undefined : UNBALANCED.test(mistake) ? "unbalanced" : "other",
  };
}

export function unquotedOf({ parts, text }: Word): string {
  const exposed = (part: WordPart) =>
    /^(?:Literal|Glob|ExtendedGlob|BraceExpansion)$/.test(part.type) ? part.text : "_";
  const unquoted = parts?.map(exposed).join("") ?? text;
  return unquoted.includes("\\") ? unquoted.replace(/\\[^]/g, "_") : unquoted;
}

/**
 * The commands between backticks in double-quoted words and here-documents, where the author may have meant Markdown.
 * Backticks outside quotes are left out, since those are meant to run.
 */
export function backticksIn({ args, redirects }: Command): string[] {
  const parts = flatMapped(args, (arg) => arg.type === "Word" ? arg.parts ?? [] : []);
  const quoted = flatMapped(parts, (part): readonly WordPart[] => part.type === "DoubleQuoted" ? part.parts : []);
  const documents = flatMapped(redirects, (redirect) => redirect.type === "HereDoc" ? redirect.body.parts ?? [] : []);
  return [...quoted, ...documents].filter(({ type, text }) => type === "CommandExpansion" && text.startsWith("`"))
    .map(({ text }) => text.slice(1, -1));
}

type Substitution = Extract<SyntaxNode, { script: unknown }>;

/** The fields through which the nodes of words, expansions and arithmetic hold other nodes. The parser fills some lazily. */
const INNER_NODES = ("parts index operation operand pattern replacement offset length " +
  "expression left right test consequent alternate").split(" ");

/**
 * Every `$(…)`, `<(…)` and pair of backticks in these words or arithmetic expressions. Of nested substitutions, only
 * the outermost is given.
 */
export function substitutionsIn(nodes: readonly unknown[]): Substitution[] {
  return flatMapped(nodes, (node) => {
    if (typeof node !== "object" || node === null) return [];
    if ("script" in node) return [node as Substitution];
    return substitutionsIn(flatMapped(INNER_NODES, (key) => listOf(Reflect.get(node, key))));
  });
}

/** The position of the last `wait` that waits for every job started before it, or -1. */
export function waitIn(statements: readonly Statement[]): number {
  const isOneJob = statements.filter(({ background }) => background).length === 1;
  return statements.findLastIndex(({ command, background }) =>
    !background && command.type === "Command" && command.name?.value === "wait" &&
    (command.args.length === 0 || isOneJob)
  );
}
