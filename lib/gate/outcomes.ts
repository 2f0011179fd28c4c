// What becomes of the traps that a call springs, given what the agent has been told. On the hook's path.
import { commandLine, type ToolCall } from "../event/call.ts";
import type { Rule } from "../guard/rule.ts";
import { fingerprint } from "../sys/text.ts";
import { canonicalJson } from "../sys/values.ts";
import type { FiringOutcome } from "./journal.ts";
import type { SessionState } from "./session.ts";

/** Something that can be said about a call: a rule, a lesson, or an arm that is down. */
export type Trap = Pick<Rule, "id" | "action" | "lesson" | "cooldownSeconds">;

export interface Sprung {
  trap: Trap;
  outcome: FiringOutcome;
}

export interface Occasion {
  agent: string;
  callId: string | undefined;
  /** The call's fingerprint. */
  same: string;
  now: number;
  /** Advice cannot be delivered at this moment, unless it goes along with a refusal. */
  holdsAdvice: boolean;
}

/** Two settings files, or a plugin beside one, report the same call within this time. */
const ECHO_MS = 10_000;

/** Decides each trap's outcome, and notes in the state what is now said. `echo`: this very call was seen before. */
export function settle(
  traps: readonly Trap[],
  { agent, callId, same, now, holdsAdvice }: Occasion,
  state: SessionState,
): { sprung: Sprung[]; echo: boolean } {
  const toldKey = ({ id }: Trap) => `${agent} ${id}`;
  const pausedKey = ({ id }: Trap) => `${agent} ${id} ${same}`;
  // A mark may lie in the future: a little when hooks run in parallel, and far when the clock was set back.
  const toldWithin = (trap: Trap, ms: number) => Math.abs(now - (state.told.get(toldKey(trap))?.at ?? Infinity)) < ms;
  const report = callId === undefined ? undefined : `${callId} ${same}`;
  const isEcho = (trap: Trap) =>
    report !== undefined && state.told.get(toldKey(trap))?.callId === report && toldWithin(trap, ECHO_MS);
  const outcomeOf = (trap: Trap): FiringOutcome => {
    if (trap.action === "deny") return "denied";
    const cooling = toldWithin(trap, trap.cooldownSeconds * 1000);
    if (trap.action === "warn") return cooling || isEcho(trap) ? "cooling" : "warned";
    const earlier = state.paused.get(pausedKey(trap));
    // Some providers give every call the same id, and a pause must still let a later repeat through.
    const isSameCall = callId !== undefined && earlier?.callId === callId && Math.abs(now - earlier.at) < ECHO_MS;
    if (earlier) return isSameCall ? "paused" : "overridden";
    return cooling ? "cooling" : "paused";
  };

  const all = traps.map((trap) => ({ trap, outcome: outcomeOf(trap) }));
  const sprung = holdsAdvice && !all.some(refuses) ? all.filter(({ trap }) => trap.action !== "warn") : all;
  const echo = sprung.length > 0 && sprung.every(({ trap }) => isEcho(trap));
  // A pause that comes with a deny is not used up, since repeating the call cannot get it through.
  const denied = traps.some(({ action }) => action === "deny");
  for (const { trap, outcome } of sprung) {
    if (outcome === "paused" && !denied && !state.paused.has(pausedKey(trap))) {
      state.paused.set(pausedKey(trap), { at: now, callId });
    }
    if (outcome !== "cooling" && outcome !== "overridden") state.told.set(toldKey(trap), { at: now, callId: report });
  }
  return { sprung, echo };
}

export function refuses({ outcome }: Pick<Sprung, "outcome">): boolean {
  return outcome === "paused" || outcome === "denied";
}

/** Equal for the same call. An agent that repeats one may reword its description and reorder its keys. */
export function callFingerprint(call: ToolCall): string {
  const { description: _, instruction: __, ...essential } = call.input;
  return fingerprint(commandLine(call)?.trim() ?? call.tool + canonicalJson(call.mcp ? call.input : essential));
}
