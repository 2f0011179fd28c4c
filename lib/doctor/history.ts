// What real work has shown of each arm: the calls that agents have made in this project, and the attempts of trials.
import { type Arm, isServer } from "../arms/arm.ts";
import { usesArm } from "../arms/usage.ts";
import type { FinishedEvent } from "../event/event.ts";
import { namesOf } from "../event/names.ts";
import { stateShownBy } from "../gate/call-evidence.ts";
import { type HealthReading, isObservation, type Observation, readHealth } from "../gate/health.ts";
import { pastEvents } from "../learn/mine/past-events.ts";
import type { OnProgress } from "../learn/mine/replay.ts";
import { storeOf } from "../store/store.ts";
import { readText } from "../sys/read.ts";
import { recordOf, tryParseJson } from "../sys/values.ts";
import { type Reading, readResult } from "../result/read.ts";
import { builtInWordings } from "../rules/wordings.ts";
import type { Workspace } from "../workspace/locate.ts";

export const HISTORY_DAYS = 30;

export interface History {
  /** How many transcripts were read. With none, a server without calls is not known to be unused. */
  transcripts: number;
  /** The calls that reached each arm's server, oldest first. */
  calls: Map<string, FinishedEvent[]>;
}

export interface ServerUse {
  calls: number;
  failures: number;
  /** An ISO date. */
  last_call: string | null;
}

export async function readHistory(
  workspace: Workspace,
  arms: readonly Arm[],
  onProgress?: OnProgress,
): Promise<History> {
  const servers = arms.filter(isServer);
  if (servers.length === 0) return { transcripts: 0, calls: new Map() };
  const { events, reading } = await pastEvents(workspace, {
    keep: ({ call, result }) =>
      call.mcp !== undefined && result.outcome !== "refused" && result.outcome !== "cancelled",
    since: Date.now() - HISTORY_DAYS * 86_400_000,
    onProgress,
  });
  const byTool = [...Map.groupBy(events.map(({ event }) => event), ({ call }) => call.tool).values()];
  const callsTo = ({ usage }: Arm) =>
    byTool.filter(([first]) => first && usesArm(usage, namesOf(first.call), [])).flat().sort((a, b) =>
      (a.at ?? 0) - (b.at ?? 0)
    );
  return { transcripts: reading.transcripts, calls: new Map(servers.map((arm) => [arm.id, callsTo(arm)])) };
}

export function readingOf(event: FinishedEvent): Reading {
  return readResult(event, { wordings: builtInWordings() });
}

export function useOf({ id }: Arm, history: History | undefined): ServerUse | null {
  const calls = history?.transcripts ? history.calls.get(id) : undefined;
  if (!calls) return null;
  const last = calls.at(-1)?.at;
  return {
    calls: calls.length,
    failures: calls.filter((event) => readingOf(event).outcome === "failed").length,
    last_call: last ? new Date(last).toISOString() : null,
  };
}

/** The newest real call that says anything about the arm, from the transcripts or as the hook saw it. */
export function lastCallTo(
  { id, usage }: Arm,
  workspace: Workspace,
  history: History | undefined,
): HealthReading | undefined {
  const hooked = readHealth(storeOf(workspace)).arms.find((arm) => arm.id === id)?.seen;
  const recorded = (history?.calls.get(id) ?? []).flatMap((event): HealthReading[] => {
    const state = stateShownBy(usage, readingOf(event));
    return state && event.at ? [{ state, by: "call", at: event.at }] : [];
  });
  return [...recorded, ...hooked?.by === "call" ? [hooked] : []].sort((a, b) => a.at - b.at).at(-1);
}

/** cocktail's own, and those that mcp-cocktail, its adapters and cocktail 0.1.0 write in the project. */
export function readObservations(root: string): Observation[] {
  const own = readHealth(storeOf({ root })).observations;
  try {
    const { observations } = recordOf(tryParseJson(readText(`${root}/.agents/health-observations.json`) ?? ""));
    return [...Object.values(observations ?? []).filter(isObservation), ...own];
  } catch {
    // An observation only ever makes a status more cautious, so a file that cannot be read counts as empty.
    return own;
  }
}
