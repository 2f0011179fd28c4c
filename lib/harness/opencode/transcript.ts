import { mcpCall, type ToolCall } from "../../event/call.ts";
import type { ToolResult } from "../../event/event.ts";
import { isRecord, listOf, recordOf, textOf } from "../../sys/values.ts";
import { inHome } from "../home.ts";
import { timedOutResult } from "../result.ts";
import { callIn } from "../tools.ts";
import { countOf, type Row, type RowReader, type Sink, type Transcripts, Waiting } from "../transcript.ts";
import { opencodeOutput } from "./result.ts";
import { tools } from "./tools.ts";
import { listSessions, sessionLines } from "./transcript-database.ts";

const PARTS = new Set(
  "agent compaction file patch reasoning retry session snapshot step-finish step-start subtask text tool".split(" "),
);
const REFUSAL = /^(?:Error: )?(?:The user (?:rejected permission|has specified a rule|dismissed)|Permission denied by)/;
const CANCELLED = /^(?:Tool execution (?:aborted|interrupted)|Cancelled$)/;

function resultOf(call: ToolCall, { status, output, content, error, metadata }: Row): ToolResult {
  if (status === "error") {
    const output = textOf(recordOf(error).message ?? error) ?? "";
    if (recordOf(metadata).timeout === true) return timedOutResult(output);
    return { outcome: REFUSAL.test(output) ? "refused" : CANCELLED.test(output) ? "cancelled" : "failed", output };
  }
  if (status !== "completed") return { outcome: "unfinished", output: "" };
  // Only the first block is the tool's output. Version 2 adds the exit code, and a plugin's advice, as further blocks.
  return opencodeOutput(call, { output, content: listOf(content)[0], metadata, isError: recordOf(metadata).error });
}

/** Version 2 calls MCP tools from a script. Its calls are reported in its place, and the last gets its one output. */
function callsOf({ tool, name, state: given }: Row): { call: ToolCall; result: ToolResult }[] {
  const state = recordOf(given);
  const call = callIn(tools, String(tool ?? name), state.input);
  const result = resultOf(call, state);
  const inner = listOf(recordOf(state.metadata).toolCalls).map(recordOf);
  if (inner.length === 0) return [{ call, result }];
  return inner.map(({ tool, input, status }, index) => {
    const [, server, own = String(tool)] = /^(.+?)\.(.+)$/.exec(String(tool)) ?? [];
    const error = index === inner.length - 1 ? result.output : "";
    const call = mcpCall(server, own, input);
    return { call, result: resultOf(call, { status, error, output: error }) };
  });
}

function tokensIn({ input, output, reasoning, cache }: Row): number {
  return [input, output, reasoning, ...Object.values(recordOf(cache))].reduce<number>(
    (sum, part) => sum + countOf(part),
    0,
  );
}

function reader(sink: Sink): RowReader {
  const waiting = new Waiting(sink);
  let latest = 0;
  return {
    // A row is one part of a message in version 1, and a whole message in version 2.
    read(row, line) {
      if (row.type === "session") waiting.cwd = textOf(row.directory);
      for (const part of listOf(row.content ?? row).map(recordOf).filter(({ type }) => type === "tool")) {
        const { start, created, end, completed } = recordOf(part.time ?? recordOf(part.state).time);
        latest = countOf(start ?? created);
        // A forked session starts with a copy of the old one's calls.
        const id = String(part.callID ?? part.id);
        if (!sink.isNew(`${id} ${latest}`, true)) continue;
        for (const { call, result } of callsOf(part)) {
          waiting.start(id, { call, at: latest }, line);
          waiting.finish(id, countOf(end ?? completed), result);
        }
      }
      if (isRecord(row.tokens)) sink.tokens(tokensIn(row.tokens), latest);
      return Array.isArray(row.content) || PARTS.has(String(row.type));
    },
    end() {},
  };
}

/** The transcripts of OpenCode, or of a client that was made from it. */
export function openCodeTranscripts(name: string): Transcripts {
  const folder = () => inHome(`.local/share/${name}/${name}.db`);
  return {
    folder,
    list: (project) => listSessions(folder(), project),
    claims: () => false,
    withSubagents: listSessions,
    lines: sessionLines,
    reader,
  };
}

export default openCodeTranscripts("opencode");
