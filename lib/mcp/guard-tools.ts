import { z } from "zod";
import { toolCall } from "../guard/call.ts";
import { judge } from "../guard/judge.ts";
import { answerHook } from "../harness/hook.ts";
import { textOf } from "../sys/values.ts";
import { findWorkspace } from "../workspace/locate.ts";
import { activeRules } from "../workspace/rules/cache.ts";
import { ADDS, defineTool, READS } from "./tool.ts";

export const checkGuardrail = defineTool({
  description: "Ask whether a tool call would spring a known trap, before making it.",
  input: z.object({
    tool_name: z.string().describe("Such as Bash or mcp__db__query"),
    tool_input: z.looseObject({}).describe("Its arguments; for Bash, {command}"),
  }),
  annotations: READS,
  async answer({ tool_name, tool_input }, cwd) {
    const { rules, problems } = await activeRules(findWorkspace(cwd));
    const { action, fired, undecided } = judge(rules, toolCall(tool_name, tool_input));
    const caveats = [
      ...problems.map(({ at, message }) => `${message} (${at})`),
      ...undecided.map(({ id }) => `Rule "${id}" ran out of time.`),
      ...(rules.length + problems.length ? [] : ["This workspace has no rules, so nothing was checked."]),
    ].slice(0, 5);
    const lessons = fired.length ? fired.map(({ lesson }) => lesson) : ["NO TRAPS DETECTED."];
    const traps = fired.map(({ id, action, lesson }) => ({ id, action, message: lesson }));
    return { text: [...lessons, ...caveats].join("\n\n"), data: { action, traps, rules: rules.length, caveats } };
  },
});

export const hook = defineTool({
  description: "For the harness's hook only. Agents use check_guardrail.",
  // Any payload is taken, as `check` takes any: an error here would show as a failed hook.
  input: z.looseObject({}),
  annotations: ADDS,
  // The harness reads the text as a hook's output, so there is no structured form.
  answer: async (payload) => ({ text: await answerHook(payload, { traps: textOf(payload.traps) }) }),
});
