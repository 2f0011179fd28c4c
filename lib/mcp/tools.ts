import { checkGuardrail, hook } from "./guard-tools.ts";
import { noteFriction } from "./learn-tools.ts";
import type { Tool } from "./tool.ts";

export const TOOLS: Readonly<Record<string, Tool>> = {
  check_guardrail: checkGuardrail,
  hook,
  note_friction: noteFriction,
};
