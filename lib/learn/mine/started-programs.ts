// Which programs a shell call starts. Reading shell syntax is most of a call's cost, and most calls need no more.
import { commandLine, type ToolCall } from "../../event/call.ts";
import type { Command } from "../../shell/command.ts";
import { principals } from "../calls.ts";

export interface StartedPrograms {
  /** In lower case, wrappers included. */
  programs: readonly string[];
  /** Those that the line is run for. */
  principals: readonly string[];
}

const MAX_REMEMBERED = 4000;
const MAX_KEY = 400;
const PLAIN_LINE = /^[\w ./:=@,+~*&|;-]*$/;
/** A path, a file name or a number. */
const OPERAND = / (?!-)[\w:@,+~*-]*[\d./][\w./:@,+~*-]*(?![^ &|;])/g;
const NO_PROGRAMS: StartedPrograms = { programs: [], principals: [] };

const remembered = new Map<string, StartedPrograms>();

/** Lines that differ only in their operands start the same programs, so `read` is asked about the first alone. */
export function programsStartedBy(call: ToolCall, read: () => readonly Command[]): StartedPrograms {
  const line = commandLine(call);
  if (line === undefined) return NO_PROGRAMS;
  const exact = `${call.tool}\n${line}`;
  const shape = line.length < MAX_KEY && PLAIN_LINE.test(line) ? exact.replace(OPERAND, " \0") : exact;
  const known = line.length < MAX_KEY && (remembered.get(shape) ?? remembered.get(exact));
  if (known) return known;
  const commands = read();
  const outline = {
    programs: commands.map(({ program }) => program.toLowerCase()),
    principals: principals(commands).map(({ program }) => program),
  };
  // In `sudo ./a` or `cd x && ./a`, what looks like an operand is a program.
  const isGeneral = commands.every(({ wraps, name }) => !wraps && !/[\d./]/.test(name.value));
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  if (line.length < MAX_KEY) remembered.set(isGeneral ? shape : exact, outline);
  return outline;
}
