// The proxy's record, read as one more kind of transcript.
import { join } from "node:path";
import { mcpCall } from "../../event/call.ts";
import type { FinishedEvent, Outcome } from "../../event/event.ts";
import { countOf, MCP_TIMEOUT, type Recorded, type Row, type Sink } from "../../harness/transcript.ts";
import { userStateDir } from "../../sys/home.ts";
import { entriesOf, exists } from "../../sys/read.ts";
import { recordOf, textOf } from "../../sys/values.ts";
import { JOURNAL_NAME } from "../../gate/journal.ts";
import { maskedInput } from "../../gate/masked-event.ts";
import { stateDir, stateDirsToRead, type Workspace } from "../../workspace/locate.ts";

export type ProxiedCall = Recorded & { session?: string };

const OUTCOMES = new Map<unknown, Outcome>(
  (["ok", "failed", "refused", "cancelled"] as const).map((name) => [name, name]),
);
const CLOCK_SLACK_MS = 2000;

/** Where version 0.1.0 kept the proxy's calls. */
const FIRST_FORMAT_NAME = "calls.jsonl";

/** The journals that hold calls through the proxy: that of one workspace, or all. */
export function proxyRecords(workspace?: Pick<Workspace, "root">): { files: string[]; looked: string } {
  const folders = workspace
    ? stateDirsToRead(workspace.root)
    : entriesOf(userStateDir()).map(({ name }) => join(userStateDir(), name));
  const logs = folders.flatMap((folder) =>
    [FIRST_FORMAT_NAME, ...exists(join(folder, "ran-proxy")) ? [JOURNAL_NAME] : []].map((name) => join(folder, name))
  );
  return {
    files: logs.flatMap((log) => [`${log}.1`, log]).filter(exists),
    looked: workspace ? join(stateDir(workspace.root), JOURNAL_NAME) : userStateDir(),
  };
}

/** A proxied call's fields, from a row of the journal or of the first format. */
function callFields(row: Row): Row {
  if (row.kind === undefined) return row;
  const { call, result } = recordOf(row.event);
  return { at: row.at, ...recordOf(recordOf(call).mcp), input: recordOf(call).input, ...recordOf(result) };
}

const claims = (row: Row) =>
  typeof row.kind === "string" ? "source" in row : typeof row.tool === "string" && OUTCOMES.has(row.outcome);

export const proxyTranscripts = {
  claims,
  reader: (sink: Sink) => ({
    read(row: Row, line: number): boolean {
      const fields = callFields(row);
      const outcome = OUTCOMES.get(fields.outcome);
      if (!outcome || !claims(row)) return claims(row);
      const [ms, output] = [countOf(fields.ms), textOf(fields.output) ?? ""];
      const call = mcpCall(textOf(fields.server), String(fields.tool), fields.input);
      const timedOut = outcome === "failed" && MCP_TIMEOUT.test(output);
      const event = { call, at: countOf(fields.at) - ms, result: { outcome, output, ms, timedOut } };
      const proxied: ProxiedCall = { event, facts: { now: event.at }, line, session: textOf(row.session) };
      sink.call(proxied);
      return true;
    },
    end() {},
  }),
};

/** A call through the proxy is in the harness's transcript too. This finds the proxy's copy. */
export class ProxyCopies {
  readonly #byTool = new Map<string, Map<string, FinishedEvent[]>>();
  readonly #copies = new Set<FinishedEvent>();

  add(event: FinishedEvent): void {
    const tool = event.call.mcp?.tool ?? "";
    const byInput = this.#byTool.get(tool) ?? new Map<string, FinishedEvent[]>();
    // An older version masked less.
    const input = JSON.stringify(maskedInput(event.call.input));
    const alike = byInput.get(input) ?? [];
    alike.push(event);
    this.#byTool.set(tool, byInput.set(input, alike));
  }

  markCopyOf({ call, at = 0, result: { ms = 0 } }: FinishedEvent): void {
    const alike = call.mcp && this.#byTool.get(call.mcp.tool)?.get(JSON.stringify(maskedInput(call.input)));
    const index =
      alike?.findIndex(({ at: other = 0 }) => other >= at - CLOCK_SLACK_MS && other <= at + ms + CLOCK_SLACK_MS) ?? -1;
    if (alike && index >= 0) alike.splice(index, 1).forEach((copy) => this.#copies.add(copy));
  }

  isCopy(event: FinishedEvent): boolean {
    return this.#copies.has(event);
  }
}
