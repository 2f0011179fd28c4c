// The commands of a shell call. However many parts of cocktail ask for them, the call is parsed once.
import type { Command } from "../shell/command.ts";
import { withoutVersion } from "../shell/describe.ts";
import { entryOf, type Programs } from "../shell/program.ts";
import { readLine } from "../shell/read.ts";
import { commandLine, type ToolCall } from "./call.ts";

interface Reading {
  programs: Programs | undefined;
  commands: Command[];
}

const MAX_READINGS_KEPT = 4;
/** The latest call's readings. Everything that asks about one call does so before the next call comes. */
let latest: { line: string; tool: string; readings: Reading[] } | undefined;

/**
 * Every program that a shell call would start, in order. Other calls have none. Throws a RangeError for a call that is
 * too large or too deeply nested to read. The result may be shared, and must not be changed.
 *
 * @param programs Descriptions that rule files add to the built-in ones.
 */
export function commandsOf(call: ToolCall, programs?: Programs): Command[] {
  return readingOf(call, programs)?.commands ?? [];
}

/** The commands of a call, or none if it is too large to read. */
export function commandsIn(call: ToolCall): Command[] {
  try {
    return commandsOf(call).filter(({ program }) => program !== "");
  } catch (error) {
    if (error instanceof RangeError) return [];
    throw error;
  }
}

/** The programs whose descriptions decide how the call is read. Undefined for a call that is too large to read. */
export function programsLookedUp(call: ToolCall, programs: Programs | undefined): string[] | undefined {
  try {
    return namesLookedUp(commandsOf(call, programs));
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The programs whose descriptions were looked up. Any other description would have made no difference. */
function namesLookedUp(commands: readonly Command[]): string[] {
  const names = commands.flatMap(({ program, description: { is = "" } }) => [program, withoutVersion(program), is]);
  return [...new Set(names.map((name) => name.toLowerCase()))];
}

function readingOf(call: ToolCall, programs: Programs | undefined): Reading | undefined {
  const line = commandLine(call);
  if (line === undefined) return undefined;
  if (latest?.line !== line || latest.tool !== call.tool) latest = { line, tool: call.tool, readings: [] };
  const kept = latest.readings.find((reading) =>
    reading.programs === programs ||
    namesLookedUp(reading.commands).every((name) => entryOf(reading.programs, name) === entryOf(programs, name))
  );
  if (kept) return kept;
  const commands = readLine(line, call.tool === "PowerShell" ? "powershell" : "bash", programs);
  const reading = { programs, commands };
  latest.readings = [reading, ...latest.readings].slice(0, MAX_READINGS_KEPT);
  return reading;
}
