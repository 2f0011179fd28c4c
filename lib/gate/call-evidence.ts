// What a real call says about the arm that it used. On the hook's path: no `node:` imports here.
import { type Usage, usesArm } from "../arms/usage.ts";
import type { ToolCall } from "../event/call.ts";
import { commandsIn } from "../event/commands.ts";
import type { FinishedEvent } from "../event/event.ts";
import { namesOf } from "../event/names.ts";
import type { Command } from "../shell/command.ts";

/** How programs and their libraries say that what is behind them cannot be reached. */
const DEAD_BACKEND = new RegExp(
  [
    String.raw`\bE(?:CONNREFUSED|CONNRESET|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN|TIMEDOUT)\b`,
    String.raw`\bconnection (?:was )?(?:refused|reset|closed|terminated|lost|timed out)`,
    String.raw`\b(?:could not|couldn't|cannot|can't|unable to|failed to) (?:connect|reach|resolve host|translate host)`,
    String.raw`\bconnection to .{1,120} failed: No such file`,
    String.raw`\bis the \w+(?: daemon)? running\b|\b(?:server|daemon|service|backend|database) is (?:not running|down)`,
    String
      .raw`\b(?:not|no [\w ]{1,30}) connected\b|\btransport (?:is )?closed|\bserver closed the connection|\bno route to host`,
    String.raw`\bservice unavailable|\bbad gateway|\bgateway time-?out|\bsocket hang up|\bfetch failed`,
  ].join("|"),
  "i",
);
/** Nothing gets done without the backend, so its complaint comes early. Later on, such words are data or a test's log. */
const OPENING = 1000;

export function soundsDead(output: string): boolean {
  return DEAD_BACKEND.test(output.slice(0, OPENING));
}

/** An answer that opens as an error does, in words or in JSON. A list of issues or log lines may well hold one later. */
const OPENS_AS_ERROR =
  /^[^\w[]*(?:(?:\w+ ){0,2}\w*(?:error|exception|failed)\b|unable|could|can[n']|not connected|connect|(?:success|ok)"?: ?false|status"?: ?"error)/i;

/** Many servers catch their backend's failure, and hand it back as an ordinary answer. */
export function isOutageInDisguise(answer: string): boolean {
  return answer.length < OPENING && OPENS_AS_ERROR.test(answer) && soundsDead(answer);
}

/** Whether the call asks work of the arm. To ask for its version or its help is no work. */
export function putsToWork(usage: Usage, call: ToolCall): boolean {
  return call.mcp ? usesArm(usage, namesOf(call), []) : workOf(usage, call).own.length > 0;
}

/** Undefined when the call did not use the arm, or its result says nothing about it, as with a typo in a query. */
export function stateShownBy(usage: Usage, { call, result }: FinishedEvent): "works" | "down" | undefined {
  const { own, all } = workOf(usage, call);
  if (call.mcp ? !putsToWork(usage, call) : own.length === 0) return undefined;
  // In `psql … | head` or `psql …; ls`, the outcome is another command's.
  const decides = call.mcp || own.some((command) => decidesOutcome(command, all));
  const { output } = result;
  const outcome = call.mcp && result.outcome === "ok" && isOutageInDisguise(output) ? "failed" : result.outcome;
  const isDead = soundsDead(output);
  if (outcome === "ok" && decides) return isDead && output.length < OPENING ? undefined : "works";
  if (outcome !== "ok" && outcome !== "failed" && outcome !== "unknown") return undefined;
  if (own.some((command) => isMissing(command, output))) return "down";
  // A browser or an HTTP client that cannot reach the address it was given is working.
  if (!isDead || /https?:\/\//.test(JSON.stringify(call.input)) || /\bnet::ERR_/.test(output)) return undefined;
  const isAlone = all.every((command) => own.includes(command) || command.wraps || command.program === "cd");
  // Among other commands, or without an exit status, only a complaint that bears the arm's name is its own.
  const isNamed = own.some(({ program }) => new RegExp(`(?:^|\\s)${RegExp.escape(program)}: `).test(output));
  return isNamed || (outcome === "failed" && isAlone) ? "down" : undefined;
}

function isMissing({ name }: Command, output: string): boolean {
  const typed = RegExp.escape(name.value);
  return new RegExp(`: ${typed}: (?:command )?not found|command not found: ${typed}$`, "m").test(
    output.slice(0, OPENING),
  );
}

/** The commands of a shell call, and those that are the arm's. */
function workOf(usage: Usage, call: ToolCall): { own: Command[]; all: Command[] } {
  const all = commandsIn(call);
  const asksOnly = ({ args }: Command) =>
    args.some(({ value }) => /^(?:--help|--version|-V|help|version)$/.test(value));
  return { all, own: all.filter((command) => usesArm(usage, namesOf(call), [command]) && !asksOnly(command)) };
}

function decidesOutcome(command: Command, all: readonly Command[]): boolean {
  const later = all.slice(all.indexOf(command) + 1);
  return command.pipedTo.length === 0 && command.joiner !== "||" && later.every(({ joiner }) => joiner === "&&");
}
