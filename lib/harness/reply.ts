// The replies that several harnesses share.
import type { Decision } from "../gate/caller.ts";

/**
 * Claude Code's reply, which others follow. It never says "allow", which would skip the user's own permission prompt,
 * and it has no other keys, for which Codex would drop it.
 */
export function hookSpecificReply({ refusal, advice, notice }: Decision, hookEventName: string): object | undefined {
  const output = refusal
    ? { permissionDecision: "deny", permissionDecisionReason: refusal }
    : advice && { additionalContext: advice };
  if (!output && !notice) return undefined;
  return { hookSpecificOutput: output ? { hookEventName, ...output } : undefined, systemMessage: notice };
}

/** For a harness without command hooks, where cocktail's own module reads the reply. */
export function moduleReply({ refusal, advice, notice }: Decision): object | undefined {
  return refusal || advice || notice ? { refusal, advice, notice } : undefined;
}

/** Must hold no line break: hook entries print it with `echo`, which would turn `\n` into a real one. */
export const PASS_ON = "Pass this on to the user, who cannot see it: ";

/** For a harness that cannot show the user a notice: the agent is asked to. */
export function withNoticeForAgent({ refusal, advice, notice }: Decision): Decision {
  const request = notice && PASS_ON + notice;
  return { refusal, advice: [advice, request].filter(Boolean).join("\n\n") || undefined };
}
