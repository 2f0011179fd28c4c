// Whether one command of a finished call succeeded. A harness tells only how the whole call ended.
import type { Subject } from "../event/subject.ts";
import type { Command } from "../shell/command.ts";
import type { Truth } from "./facts.ts";

/** How a program says that it has failed, where a pipe or a later command hides its status. */
const REPORTS_FAILURE =
  /^(?:error|fatal):|\bfailed with exit (?:code|status) [1-9]|\*\*\* .{0,200}\bError [1-9]|^Traceback \(/im;
const SEARCHED_CHARACTERS = 4000;

export function succeeded(command: Command | undefined, { commands, result }: Subject): Truth {
  // Where a harness does not say how a call ended, a rule that waited for its success would refuse for ever.
  const callFailed = result?.outcome === "failed" || result?.timedOut === true;
  if (!command) return !callFailed;
  const after = commands.slice(commands.indexOf(command) + 1).filter((other) => !isAround(command, other));
  const next = after.find(({ joiner }) => joiner !== "|" && joiner !== "");
  const hasRescue = next?.joiner === "||";
  const isStatusHidden = command.pipedTo.length > 0 || (next !== undefined && next.joiner !== "&&");
  if (!callFailed && !(isStatusHidden && REPORTS_FAILURE.test(result?.output.slice(-SEARCHED_CHARACTERS) ?? ""))) {
    return hasRescue ? undefined : true;
  }
  // In `migrate && test`, the failure may be that of either.
  const mayBeAnother = after.some((other) =>
    !["|", "||", ""].includes(other.joiner) && other.description.carries !== "arguments"
  );
  return mayBeAnother ? undefined : false;
}

/** A wrapper stands before the command that it starts, but has not finished by then. */
export function isAround(wrapper: Command, command: Command | undefined): boolean {
  return command?.parent !== undefined && (command.parent === wrapper || isAround(wrapper, command.parent));
}
