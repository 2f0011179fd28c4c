// On the hook's path.
import type { Decision } from "../../gate/caller.ts";
import { hookSpecificReply } from "../reply.ts";

/** Copilot CLI shows such a line to the user, and takes it out before it reads the reply. */
export function progressLine(message: string): object {
  return { type: "progress", message };
}

export function copilotReply({ refusal, advice, notice }: Decision, eventName: string): object[] {
  // Which of the two shapes it heeds depends on the event and on the file that holds the hook.
  const reply = hookSpecificReply({ refusal, advice }, eventName);
  const own = refusal
    ? { permissionDecision: "deny", permissionDecisionReason: refusal }
    : { additionalContext: advice };
  return [...notice ? [progressLine(notice)] : [], ...reply ? [{ ...own, ...reply }] : []];
}
