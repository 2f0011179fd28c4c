import { toolCall } from "../../guard/call.ts";
import { textOf } from "../../sys/values.ts";
import type { Harness } from "../harness.ts";

export const claude: Harness = {
  name: "claude",
  title: "Claude Code",
  config: () => import("./config.ts"),
  dialect: {
    claims: () => true,
    read(payload) {
      // `name` and `input` are mcp-cocktail's other spellings.
      const tool = textOf(payload.tool_name) ?? textOf(payload.name);
      if (!tool || (payload.hook_event_name ?? "PreToolUse") !== "PreToolUse") return undefined;
      return {
        call: toolCall(tool, payload.tool_input ?? payload.input),
        cwd: textOf(payload.cwd),
        session: textOf(payload.session_id) ?? textOf(Deno.env.get("CLAUDE_SESSION_ID")) ?? "nosession",
        agent: textOf(payload.agent_id),
        callId: textOf(payload.tool_use_id),
        fromHarness: "hook_event_name" in payload,
      };
    },
    // Never "allow": that would skip the user's own permission prompt.
    reply({ refusal, advice, notice }) {
      const output = refusal
        ? { permissionDecision: "deny", permissionDecisionReason: refusal }
        : advice && { additionalContext: advice };
      if (!output && !notice) return undefined;
      return {
        hookSpecificOutput: output ? { hookEventName: "PreToolUse", ...output } : undefined,
        systemMessage: notice,
      };
    },
  },
};
