// @ts-types="@modelcontextprotocol/sdk/types"
import type { ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import type { z } from "zod";

export interface Answer {
  /** What the model reads. */
  text: string;
  /** The same, for a program. */
  data?: object;
}

export interface Tool<Input extends z.ZodType = z.ZodType> {
  /** Every agent pays for each word of this in its context. */
  description: string;
  input: Input;
  annotations: ToolAnnotations;
  /** Makes a refusal of valid arguments a JSON-RPC error with this code, in place of a tool error. */
  refusalCode?: number;
  answer(input: z.output<Input>, cwd: string): Answer | Promise<Answer>;
}

export function defineTool<Input extends z.ZodType>(tool: Tool<Input>): Tool {
  return tool as unknown as Tool;
}

export const READS = { readOnlyHint: true, openWorldHint: false };
export const ADDS = { destructiveHint: false, openWorldHint: false };
