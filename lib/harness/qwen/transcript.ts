import { basename, dirname, join } from "node:path";
import { isRecord, listOf, recordOf, textOf } from "../../sys/values.ts";
import { geminiText } from "../gemini/result.ts";
import { commandResult } from "../result.ts";
import { inHome } from "../home.ts";
import { callIn } from "../tools.ts";
import { transcriptsIn, transcriptsUnder } from "../transcript-files.ts";
import {
  countOf,
  type Row,
  type RowReader,
  sessionFiles,
  type Sink,
  timeOf,
  type TranscriptFile,
  type Transcripts,
  Waiting,
} from "../transcript.ts";
import { tools } from "./tools.ts";

const KINDS = new Set(["assistant", "system", "tool_result", "user"]);

const folder = () => inHome(".qwen/projects");

function withSubagents(path: string): TranscriptFile[] {
  const session = basename(path, ".jsonl");
  const subagents = transcriptsIn(join(dirname(path), "../subagents", session), 2);
  return sessionFiles(session, path, subagents);
}

function reader(sink: Sink): RowReader {
  const waiting = new Waiting(sink);
  const finish = ({ id, response }: Row, { status, errorType, resultDisplay }: Row, at: number) => {
    const call = waiting.get(String(id))?.call;
    if (!call) return;
    const { output, error } = recordOf(response);
    const shown = geminiText(call, textOf(error) ?? textOf(output) ?? "", error !== undefined);
    // What the user was shown of a command has none of the advice that hooks added for the model.
    const { type, output: own, exitCode } = recordOf(resultDisplay);
    const result = type === "shell_result" && typeof own === "string" && typeof exitCode === "number"
      ? { ...shown, ...commandResult(own, exitCode) }
      : shown;
    if (errorType === "execution_denied") result.outcome = "refused";
    else if (status === "cancelled" && !result.timedOut) result.outcome = "cancelled";
    waiting.finish(String(id), at, result);
  };
  return {
    read(row, line) {
      // A forked session starts with a copy of the old one's rows.
      if (typeof row.uuid === "string" && !sink.isNew(`${row.uuid} ${row.timestamp}`, true)) return true;
      const at = timeOf(row.timestamp);
      sink.tokens(countOf(recordOf(row.usageMetadata).totalTokenCount), at);
      waiting.facts.branch = textOf(row.gitBranch);
      for (const { functionCall, functionResponse } of listOf(recordOf(row.message).parts).map(recordOf)) {
        if (isRecord(functionResponse)) finish(functionResponse, recordOf(row.toolCallResult), at);
        if (!isRecord(functionCall)) continue;
        const call = callIn(tools, String(functionCall.name), functionCall.args);
        waiting.start(String(functionCall.id), { call, at, cwd: textOf(row.cwd) }, line);
      }
      return KINDS.has(String(row.type));
    },
    end: () => waiting.end(),
  };
}

export default {
  folder,
  list: (project) => transcriptsUnder(folder(), project, withSubagents, "chats"),
  claims: ({ message, provenance }) => provenance !== undefined || Array.isArray(recordOf(message).parts),
  withSubagents,
  reader,
} satisfies Transcripts;
