// Makes a check fail when an early command of its pipeline fails: by itself, `broken | head` exits 0. `pipefail` would
// not do. Not every /bin/sh has it, and it would also fail a working command whose output `head` cut short.
import { basename } from "node:path";
import { parse, type SyntaxNode } from "unbash";
import type { RunResult } from "../sys/process.ts";

/**
 * Programs that exit 0 whatever their input. A pipeline that ends in any other, such as `grep -q`, is left alone, since
 * that program's exit status is the intended result.
 */
const FILTERS = ["head", "tail", "cat", "tee", "wc", "sort", "uniq", "cut", "tr", "sed", "awk", "jq"];
const MARK = "cocktail-stage-exit=";
const REPORT = new RegExp(`${MARK}(\\d+)\n`, "g");
const SIGPIPE = 141;

/** The same command line, in which each command that feeds a filter reports its failure on stderr. */
export function withStageReports(line: string): string {
  if (Deno.build.os === "windows") return line;
  return feedersIn(parse(line).commands.at(-1)?.command).reduceRight(
    (text, { pos, end }) =>
      `${text.slice(0, pos)}{ ( ${text.slice(pos, end)} ) || echo ${MARK}$? >&2; }${text.slice(end)}`,
    line,
  );
}

/** Takes those reports out of the output, and makes the first real failure the exit status. */
export function withStageStatus(result: RunResult): RunResult {
  const cutShort = /\bEPIPE\b|broken ?pipe/i.test(result.stderr);
  const failed = [...result.stderr.matchAll(REPORT)].map(([, code]) => Number(code))
    .find((code) => code !== SIGPIPE && !cutShort);
  return { ...result, code: failed ?? result.code, stderr: result.stderr.replace(REPORT, "") };
}

function feedersIn(node: SyntaxNode | undefined): readonly { pos: number; end: number }[] {
  if (node?.type === "AndOr") return node.operators.includes("||") ? [] : node.commands.flatMap(feedersIn);
  if (node?.type !== "Pipeline" || node.prefixes.length) return [];
  const last = node.commands.at(-1);
  if (last?.type !== "Command") return [];
  const program = basename(last.name?.value ?? "");
  const setsExitStatus = program === "jq" &&
    last.suffix.some((word) => word.type === "Word" && /^-[a-z]*e|^--exit-status$/.test(word.value));
  return FILTERS.includes(program) && !setsExitStatus ? node.commands.slice(0, -1) : [];
}
