// Whether a past call that worked may be offered in place of one that failed. In doubt, it may not.
import { commandLine, type ToolCall } from "../event/call.ts";
import { commandsIn } from "../event/commands.ts";
import { onlyReads } from "../event/fields.ts";
import { withVariablesSealed } from "../gate/lessons/as-typed.ts";
import { isRespelling, isSameProgram } from "../gate/lessons/names.ts";
import { changesNothing, isUnsafeFix } from "../gate/lessons/safety.ts";
import { judge } from "../guard/judge.ts";
import type { Recorded } from "../harness/transcript.ts";
import type { ActiveRules } from "../rules/load.ts";
import { spellingsOf } from "../shell/arguments.ts";
import type { Command, Flag } from "../shell/command.ts";
import { canonicalJson } from "../sys/values.ts";

export type KnownRules = Pick<ActiveRules, "rules" | "programs" | "programSources">;

/** A call that a rule speaks against is no fix, though it ran. */
export function breaksAnyRule({ event, facts }: Pick<Recorded, "event" | "facts">, known: KnownRules): boolean {
  const { harness, os, shell, branch } = facts;
  return judge(known.rules, event, { harness, os, shell, branch }, known).fired.length > 0;
}

/**
 * For a failure whose error names no word. A call that changes nothing may have other flags or switches, as long as it
 * reads the same thing. Any other must be the same call, but for the spelling of a flag or of an argument's name.
 */
export function isSameJob(failed: ToolCall, worked: ToolCall): boolean {
  if (failed.tool !== worked.tool) return false;
  if (commandLine(failed) === undefined) return hasSameArguments(failed, worked);
  const [before, after] = [stepsOf(failed), stepsOf(worked)];
  return before.length > 0 && !isUnsafeFix(commandsIn(worked)) &&
    pairUp(before, after, (a, b) => doesTheSame(a.command, b.command, a.isHarmless && b.isHarmless));
}

function pairUp<T>(ours: readonly T[], theirs: readonly T[], match: (a: T, b: T) => boolean): boolean {
  return ours.length === theirs.length && ours.every((item, index) => match(item, theirs[index] as T));
}

/** The call's commands, without those that only trim what another prints. */
function stepsOf(given: ToolCall): { command: Command; isHarmless: boolean }[] {
  const call = withVariablesSealed(given);
  const whole = { line: commandLine(call) ?? "", commands: commandsIn(call) };
  return whole.commands.map((command) => ({ command, isHarmless: changesNothing(command, whole) }))
    .filter(({ command, isHarmless }) => !isHarmless || command.joiner !== "|");
}

function doesTheSame(a: Command, b: Command, areHarmless: boolean): boolean {
  const subjectOf = ({ operands, env, writes, stdin }: Command) =>
    JSON.stringify([operands.map(({ value }) => value), [...env], writes, stdin]);
  if (!isSameProgram(a.name.value, b.name.value) || subjectOf(a) !== subjectOf(b)) return false;
  if (areHarmless) return true;
  const valueOf = ({ value, valueIsCertain }: Flag) => valueIsCertain ? value?.value : undefined;
  return a.name.value === b.name.value && pairUp(
    a.flags,
    b.flags,
    (old, fresh) =>
      valueOf(old) === valueOf(fresh) && spellingsOf(b, fresh.name).some((name) => isRespelling(name, old.name)),
  );
}

function hasSameArguments(failed: ToolCall, worked: ToolCall): boolean {
  const isHarmless = onlyReads(failed);
  // To a tool that reads, a switch or a limit only says how much to show.
  const argumentsOf = ({ input }: ToolCall) =>
    Object.entries(input).filter(([name, value]) => !isHarmless || typeof value !== "boolean" && !isExtent(name))
      .map(([name, value]) => ({ name, value: canonicalJson(value) })).sort((a, b) => a.value.localeCompare(b.value));
  return pairUp(
    argumentsOf(failed),
    argumentsOf(worked),
    (a, b) => a.value === b.value && (isHarmless || isRespelling(a.name, b.name)),
  );
}

const isExtent = (name: string) => /limit|offset|depth|page|max/i.test(name);
