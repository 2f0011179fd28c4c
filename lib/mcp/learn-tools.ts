import { z } from "zod";
import { parseCall } from "../learn/derive/scenario.ts";
import { addNote, inboxOf } from "../learn/inbox.ts";
import { findWorkspace } from "../workspace/locate.ts";
import { ADDS, defineTool } from "./tool.ts";

export const noteFriction = defineTool({
  description: "Note a tool that misled you or cost time. With the call, a rule can be learned.",
  input: z.object({
    observation: z.string(),
    cost_mins: z.number().min(0).optional(),
    arm: z.string().optional(),
    call: z.string().optional().describe("What went wrong: a shell command, or JSON {tool_name, tool_input}"),
    safe: z.string().optional().describe("A call that worked, in the same form"),
  }),
  annotations: ADDS,
  async answer({ observation, cost_mins, arm, call, safe }, cwd) {
    const workspace = findWorkspace(cwd);
    await addNote(workspace, {
      text: observation,
      minutes: cost_mins && Math.round(cost_mins),
      arm,
      trapped: call ? [parseCall(call, "call")] : [],
      safe: safe ? [parseCall(safe, "safe")] : [],
    });
    const path = inboxOf(workspace);
    return { text: `Noted in ${path}. "cocktail scorecard --rsi" shows what can be learned from it.`, data: { path } };
  },
});
