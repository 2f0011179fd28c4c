// Notices that the guard has become looser while an agent was at work, however that was done. Each session remembers how
// strict its rules were, and compares. On the hook's path: no `node:` imports here.
import { looseningsBetween, type Strictness } from "../rules/loosening.ts";
import { type OutlinedRules, strictnessByScope } from "../rules/outline.ts";
import { guardIsOffByEnvironment } from "../sys/home.ts";
import { readText } from "../sys/read.ts";
import { tryParseJson } from "../sys/values.ts";
import { VERSION } from "../sys/version.ts";
import { writeAtomic } from "../sys/write.ts";
import type { Workspace } from "../workspace/locate.ts";
import { isLayer, siteAt } from "../workspace/site.ts";
import type { LapseRow } from "./journal.ts";
import { readSession, sessionsFolder, updateSession } from "./session.ts";
import { describeSwitch, recordOfSwitch, type Switch } from "./switches.ts";

/** One way in which the guard was switched off or loosened, with what the user is told of it. */
export type Lapse = Pick<LapseRow, "what" | "key"> & { notice: string };

export interface GuardState {
  /** Absent where the rules were not loaded, as while the whole guard is off. */
  active?: OutlinedRules;
  switches: readonly Switch[];
  now: number;
  /** The agent has just been started. */
  isStart?: boolean;
}

const ENVIRONMENT = "environment";
const NO_RULES: Strictness = { rules: [], programs: {} };
const MAX_NAMED = 4;
/** Sessions that see the same rules turn into the same others within one such span have seen one change. */
const SAME_CHANGE_MS = 24 * 3600 * 1000;

/** A server hears one session many times in a row, and need not read its file while nothing has changed. */
let lastSeen = "";

/** What this session has yet to tell the user. Its first look at the rules only sets the mark. */
export async function lapsesIn(workspace: Workspace, session: string, state: GuardState): Promise<Lapse[]> {
  const { active, switches, now } = state;
  // Another version compiles the same rules differently.
  const prefix = `${VERSION} ${workspace.root}\n`;
  const offs = new Map(switches.map((off) => [recordOfSwitch(off).key, off]));
  const marks = new Map([
    ...Object.entries(active?.digests ?? {}).map(([scope, digest]) => [prefix + scope, digest] as const),
    ...offs.keys().map((key) => [key, "off"] as const),
    [ENVIRONMENT, guardIsOffByEnvironment() ? "off" : "on"],
  ]);
  const seen = `${session} ${prefix} ${[...marks]}`;
  if (seen === lastSeen) return [];

  const { guard: known } = readSession(workspace, session);
  // A call loads only the nested files that it reaches, so one that has gone must be looked for.
  const unreached = [...known.keys()].filter((key) => active && key.startsWith(prefix) && !marks.has(key));
  for (const key of unreached) {
    const folder = key.slice(prefix.length);
    const isLoaded = active?.ruleFiles.includes(siteAt(folder).rules ?? "");
    if (isLoaded || !isLayer(siteAt(folder))) marks.set(key, "");
  }
  const isSame = marks.entries().every(([key, value]) => known.get(key)?.callId === value);
  const moved = isSame ? [] : await moveMarks(workspace, session, marks, now);
  lastSeen = unreached.length > 0 ? "" : seen;

  return moved.flatMap(({ key, before, value }): Lapse[] => {
    const off = offs.get(key);
    if (off) return [{ ...recordOfSwitch(off), notice: describeSwitch(off, now) }];
    if (key === ENVIRONMENT) {
      const what = "The guard is off for this run of the agent, since COCKTAIL_OFF is set";
      return value === "off" && (state.isStart || before)
        ? [{ key: `${key} ${session}`, what, notice: `${what}.` }]
        : [];
    }
    const after = active && strictnessByScope(active)[key.slice(prefix.length)] || NO_RULES;
    if (value) writeAtomic(strictnessFile(workspace, value), JSON.stringify(after), { volatile: true });
    const what = before && loosenedSince(workspace, before, after);
    return what ? [{ key: `${before} ${value} ${Math.floor(now / SAME_CHANGE_MS)}`, what, notice: `${what}.` }] : [];
  });
}

/** Of several hooks that see one change at once, only the first gets it. */
function moveMarks(workspace: Workspace, session: string, marks: ReadonlyMap<string, string>, at: number) {
  return updateSession(workspace, session, ({ guard }) => {
    const moved = [...marks].map(([key, value]) => ({ key, value, before: guard.get(key)?.callId }))
      .filter(({ value, before }) => value !== before);
    for (const { key, value } of moved) guard.set(key, { at, callId: value });
    return moved;
  });
}

/** It lies among the sessions, and so is dropped with those that have used it. */
function strictnessFile(workspace: Workspace, digest: string): string {
  return `${sessionsFolder(workspace)}/rules-${digest}.json`;
}

function loosenedSince(workspace: Workspace, digest: string, after: Strictness): string | undefined {
  const opening = "The rules were changed during a session";
  const before = tryParseJson(readText(strictnessFile(workspace, digest)) ?? "") as Strictness | undefined;
  if (!before) return opening;
  const changes = looseningsBetween(before, after).map(({ change }) => change);
  const more = changes.length > MAX_NAMED ? [`And ${changes.length - MAX_NAMED} more`] : [];
  return changes.length > 0 ? [opening, ...changes.slice(0, MAX_NAMED), ...more].join(". ") : undefined;
}
