import { basename, dirname, join } from "node:path";
import { mcpCall } from "../../event/call.ts";
import type { ToolEvent, ToolResult } from "../../event/event.ts";
import { entriesOf, exists } from "../../sys/read.ts";
import { isRecord, recordOf, textOf } from "../../sys/values.ts";
import { inHome } from "../home.ts";
import { argumentsOf, callIn } from "../tools.ts";
import { fromHead } from "../transcript-files.ts";
import { countOf, type Row, type RowReader, type Sink, timeOf, type Transcripts, Waiting } from "../transcript.ts";
import { copilotText } from "./result.ts";
import { tools } from "./tools.ts";

const BOOKKEEPING = /^(?:abort$|(?:assistant|hook|permission|session|skill|subagent|system|tool|user)\.)/;
const HOOK_ADVICE = /\n\nTool "[^"]*" \w+\. Additional guidance from [^]*$/;

const folder = () => inHome(".copilot/session-state");
const fileAt = (path: string) => ({ path, session: basename(dirname(path)), subagent: false });

function resultOf({ success, result, error }: Row, { call }: ToolEvent): ToolResult {
  const { code, message } = recordOf(error);
  const text = (textOf(success === false ? message : recordOf(result).content) ?? "").replace(HOOK_ADVICE, "");
  if (code === "denied" || code === "rejected") return { outcome: "refused", output: text };
  return copilotText(call, text, success === false);
}

function reader(sink: Sink): RowReader {
  const waiting = new Waiting(sink);
  return {
    read({ type, data: given, timestamp }, line) {
      const data = recordOf(given);
      const [id, at] = [textOf(data.toolCallId) ?? `line ${line}`, timeOf(timestamp)];
      if (type === "session.start" || type === "session.resume" || type === "session.context_changed") {
        const { cwd, branch } = recordOf(data.context ?? data);
        waiting.cwd = textOf(cwd) ?? waiting.cwd;
        waiting.facts.branch = textOf(branch);
      } else if (type === "session.usage_record") {
        const { inputTokens, outputTokens } = recordOf(data.usage);
        sink.tokens(countOf(inputTokens) + countOf(outputTokens), at);
      } else if (type === "tool.execution_start") {
        const call = textOf(data.mcpToolName)
          ? mcpCall(textOf(data.mcpServerName), String(data.mcpToolName), argumentsOf(data.arguments))
          : callIn(tools, String(data.toolName), data.arguments);
        waiting.start(id, { call, at }, line);
      } else if (type === "tool.execution_complete") {
        const event = waiting.get(id);
        if (event) waiting.finish(id, at, resultOf(data, event));
      }
      return BOOKKEEPING.test(String(type));
    },
    end: () => waiting.end(),
  };
}

export default {
  folder,
  list: (project) =>
    entriesOf(folder()).map(({ name }) => join(folder(), name, "events.jsonl")).filter(exists).map((path) => ({
      ...fileAt(path),
      cwd: project && fromHead(path, ({ data }) => textOf(recordOf(recordOf(data).context).cwd)),
    })).filter(({ cwd }) => !project || project.isReachedFrom(cwd ?? "")),
  claims: ({ type, data }) => BOOKKEEPING.test(String(type)) && isRecord(data),
  // A subagent's calls are in its parent's file.
  withSubagents: (path) => [fileAt(path)],
  reader,
} satisfies Transcripts;
