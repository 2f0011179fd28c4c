// The descriptions of programs that rule files add, and the ways in which a call reads without some of them.
import { mergePrograms, type Programs } from "../shell/program.ts";
import type { ToolCall } from "./call.ts";
import { programsLookedUp } from "./commands.ts";

/** What one rule file says under `programs`. */
export interface ProgramSource {
  programs: Programs;
  /** The file is a preset, and so part of cocktail. */
  builtIn: boolean;
}

export interface Described {
  /**
   * The descriptions of all rule files together. They add to the built-in ones.
   * The key is required, so that bare `Programs` cannot be passed for this by mistake.
   */
  programs: Programs | undefined;
  /** The same, file by file. */
  programSources?: readonly ProgramSource[];
}

export const NOTHING_DESCRIBED: Described = { programs: undefined };

const MAX_READINGS = 32;

/**
 * The descriptions under which the call may read differently, once any choice of these sources is left out. A source
 * that describes none of the call's programs changes nothing, so most calls have no such reading. Throws a RangeError
 * when there are too many.
 *
 * @param optional Positions in `programSources`.
 */
export function* otherReadings(
  call: ToolCall,
  described: Described,
  optional: readonly number[],
): Generator<Programs | undefined> {
  const { programs, programSources = [] } = described;
  const bearingOn = (reading: Programs | undefined) => {
    const names = programsLookedUp(call, reading);
    return optional.filter((at) =>
      names?.some((name) => Object.hasOwn(programSources[at]?.programs ?? {}, name)) ?? true
    );
  };
  const first = bearingOn(programs);
  // Leaving all of them out comes first, so that it is tried even if the limit is reached later.
  const waiting = first.length > 0 ? [optional, ...first.map((at) => [at])] : [];
  const seen = new Set<string>();
  for (const leftOut of waiting) {
    const key = leftOut.toSorted().join();
    if (seen.has(key)) continue;
    if (seen.add(key).size > MAX_READINGS) throw new RangeError("Too many files describe the call's programs");
    const reading = programsWithout(described, leftOut);
    yield reading;
    waiting.push(...bearingOn(reading).filter((at) => !leftOut.includes(at)).map((at) => [...leftOut, at]));
  }
}

/** @param leftOut Positions in `programSources`. */
export function programsWithout(
  { programs, programSources = [] }: Described,
  leftOut: readonly number[] = [],
): Programs | undefined {
  return leftOut.length === 0
    ? programs
    : mergePrograms(...programSources.map((source, at) => leftOut.includes(at) ? {} : source.programs));
}
