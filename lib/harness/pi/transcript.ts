import { basename } from "node:path";
import { listOf, recordOf, textOf } from "../../sys/values.ts";
import { inHome } from "../home.ts";
import { callIn } from "../tools.ts";
import { fromHead, transcriptsIn } from "../transcript-files.ts";
import { countOf, type Row, type RowReader, type Sink, timeOf, type Transcripts, Waiting } from "../transcript.ts";
import { piResult } from "./result.ts";
import { tools } from "./tools.ts";

const BOOKKEEPING = new Set(
  ("branch_summary compaction custom custom_message label model_change session session_info " +
    "thinking_level_change").split(" "),
);

const folder = () => inHome(".pi/agent/sessions");

function describe(path: string) {
  const { id, cwd } = fromHead(path, (row) => row.type === "session" ? row : undefined) ?? {};
  return { path, session: textOf(id) ?? basename(path, ".jsonl"), subagent: false, cwd: textOf(cwd) };
}

function reader(sink: Sink): RowReader {
  const waiting = new Waiting(sink);
  const start = (id: string, { name, arguments: given }: Row, at: number, line: number) =>
    waiting.start(id, { call: callIn(tools, String(name), given), at }, line);
  const finish = (id: string, message: Row, at: number) => {
    const event = waiting.get(id);
    if (event) waiting.finish(id, at, piResult(message, event));
  };
  return {
    read(row, line) {
      if (row.type === "session") waiting.cwd = textOf(row.cwd);
      if (row.type !== "message") return BOOKKEEPING.has(String(row.type));
      // A forked session starts with a copy of the old one's rows.
      if (!sink.isNew(`${row.id ?? line} ${row.timestamp}`, true)) return true;
      const [message, at] = [recordOf(row.message), timeOf(row.timestamp)];
      sink.tokens(countOf(recordOf(message.usage).totalTokens), at);
      for (const block of listOf(message.content).map(recordOf)) {
        if (block.type === "toolCall") start(String(block.id), block, at, line);
      }
      if (message.role !== "toolResult") return true;
      // A script's inner calls are reported in its place. The transcript keeps their errors, and no other output.
      const nested = listOf(recordOf(message.nestedCalls).calls).map(recordOf);
      for (const call of nested) {
        start(String(call.id), call, at - countOf(call.durationMs), line);
        finish(String(call.id), { isError: call.status === "error", content: call.error }, at);
      }
      if (nested.length) waiting.forget(String(message.toolCallId));
      // An extension's advice comes as a further block, after the line that tells how the command ended.
      const isShell = message.toolName === "bash";
      finish(String(message.toolCallId), isShell ? { ...message, content: listOf(message.content)[0] } : message, at);
      return true;
    },
    end: () => waiting.end(),
  };
}

export default {
  folder,
  list: (project) =>
    transcriptsIn(folder(), 1).map(describe).filter(({ cwd }) => !project || project.contains(cwd ?? "")),
  claims: ({ type, version }) => type === "session" && typeof version === "number",
  withSubagents: (path) => [describe(path)],
  reader,
} satisfies Transcripts;
