import { mcpCall, type ToolCall } from "../../event/call.ts";
import { isRecord, textOf } from "../../sys/values.ts";
import { callIn, type Tools } from "../tools.ts";

export const tools: Tools = {
  names: {
    run_shell_command: "Bash",
    write_file: "Write",
    replace: "Edit",
    read_file: "Read",
    read_many_files: "Read",
    glob: "Glob",
    grep_search: "Grep",
    search_file_content: "Grep",
    list_directory: "LS",
    web_fetch: "WebFetch",
    google_web_search: "WebSearch",
    activate_skill: "Skill",
  },
  background: { is_background: true },
  mcp: { prefix: "mcp_", separator: "_" },
};

/** `context` names an MCP call's server and tool. The name `mcp_SERVER_TOOL` alone can be split in several ways. */
export function geminiCall(tool: string, input: unknown, context?: unknown): ToolCall {
  const [server, name] = isRecord(context) ? [textOf(context.server_name), textOf(context.tool_name)] : [];
  return name ? { ...mcpCall(server, name, input), aliases: [tool] } : callIn(tools, tool, input);
}
