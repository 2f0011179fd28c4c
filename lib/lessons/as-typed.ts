// A call with its variables left as the agent typed them. The shell's reader puts in the values that a call sets, which
// a rule needs. But such a value may be a secret, so whatever is kept or shown comes from this reading.
import { commandLine, type ToolCall } from "../event/call.ts";

/** Stands for the `$` of a variable. It is from Unicode's private area, so every shell takes it for a plain letter. */
export const SEALED_DOLLAR = "\uE024";

/** The call itself if it has no variable. */
export function withVariablesSealed(call: ToolCall): ToolCall {
  const line = commandLine(call);
  const command = line?.replace(/\$(?=[\w{@*])/g, SEALED_DOLLAR);
  return command === line ? call : { ...call, input: { ...call.input, command } };
}

export function unsealed(text: string): string {
  return text.replaceAll(SEALED_DOLLAR, "$");
}
