// The proxy's record, read as one more kind of transcript.
import { dirname, join } from "node:path";
import { mcpCall } from "../../event/call.ts";
import type { FinishedEvent, Outcome } from "../../event/event.ts";
import { maskedInput } from "../../gate/masked-event.ts";
import { correctedResult } from "../../harness/result.ts";
import { countOf, type Lines, type Recorded, type Row, type Sink } from "../../harness/transcript.ts";
import { filesToImport } from "../../store/import.ts";
import { lastRun } from "../../store/journal.ts";
import { ifStoreAllows, Store, storeOf } from "../../store/store.ts";
import { userStateDir } from "../../sys/home.ts";
import { entriesOf, exists } from "../../sys/read.ts";
import { recordOf, textOf } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";

export type ProxiedCall = Recorded & { session?: string };

const OUTCOMES: readonly Outcome[] = ["ok", "failed", "refused", "cancelled"];
const CLOCK_SLACK_MS = 2000;

/** Only the row of a call through the proxy has this in its JSON. */
const KEPT_CALL = '"event":{';

/** The stores that hold calls through the proxy: that of one workspace, or all. */
export function proxyRecords(workspace?: Pick<Workspace, "root">): { files: string[]; looked: string } {
  const own = workspace && storeOf(workspace);
  // Opening the workspace's own store imports what its earlier folders hold.
  if (own) lastRun(own, "proxy");
  const stores = own ? [own] : entriesOf(userStateDir()).filter(({ isDirectory }) => isDirectory)
    .map(({ name }) => new Store(join(userStateDir(), name)));
  const hasCalls = ({ file }: Store) => ifStoreAllows(() => keptCalls(file).length) !== 0;
  return { files: stores.filter(hasCalls).map(({ file }) => file), looked: own?.file ?? userStateDir() };
}

function keptCalls(file: string): string[] {
  const store = new Store(dirname(file));
  // An older version's folder is left for its own project to import, which may have a store elsewhere.
  const rows = exists(file)
    ? store.query("SELECT json FROM events WHERE instr(json, ?) ORDER BY id", KEPT_CALL).map(({ json }) => String(json))
    : filesToImport([store.folder]).flatMap(({ read }) => [...read().events ?? []]).map(([, json]) => json);
  store.close();
  return rows.filter((json) => json.includes(KEPT_CALL));
}

export const proxyTranscripts = {
  *lines({ path }: { path: string }): Lines {
    yield keptCalls(path);
  },
  reader: (sink: Sink) => ({
    read(row: Row, line: number): boolean {
      const kept = recordOf(row.event);
      const [{ mcp, input }, result] = [recordOf(kept.call), recordOf(kept.result)];
      const outcome = OUTCOMES.find((name) => name === result.outcome);
      if (!outcome) return false;
      const { server, tool } = recordOf(mcp);
      const [call, ms] = [mcpCall(textOf(server), String(tool), input), countOf(result.ms)];
      const output = textOf(result.output) ?? "";
      const event = { call, at: countOf(row.at) - ms, result: correctedResult(call, { outcome, output, ms }) };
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
