import { z } from "zod";

const tags = z.union([z.string().transform((tag) => [tag]), z.array(z.string())]);

export const armSchema = z.looseObject({
  id: z.string().min(1).describe("Names the arm in commands, rules and reports."),
  name: z.string().optional(),
  description: z.string().default(""),
  type: z.string().default("cli").describe("cli, mcp or gui. Any other value is probed as cli."),
  command: z.string().optional().describe("The executable's name or path."),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.coerce.string()).default({}),
  mcp_server: z.string().optional().describe("The name under which the harness registers this server."),
  tool_prefix: z.string().optional().describe("The start of this arm's tool names, such as mcp__db__."),
  capabilities: tags.default([]),
});

export const manifestSchema = z.looseObject({
  name: z.string().default("unnamed"),
  description: z.string().default(""),
  arms: z.array(armSchema).default([]),
  traps_file: z.string().optional().describe("The rule file, from the manifest's folder or the workspace root."),
  trial_defaults: z.looseObject({
    concurrency: z.string().default("serial"),
    scene_strategy: z.string().default("auto"),
    timeout_seconds: z.number().positive().default(300),
  }).prefault({}),
});

export type Arm = z.output<typeof armSchema>;
export type Manifest = z.output<typeof manifestSchema>;
