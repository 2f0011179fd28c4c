// From an event to what is said. The hook, the proxy and the gateway all pass here.
// On the hook's path: no `node:` imports here.
import { commandLine } from "../event/call.ts";
import type { ToolEvent } from "../event/event.ts";
import { toolChangesFiles } from "../event/tool-files.ts";
import { messageOf } from "../sys/errors.ts";
import { guardIsOffByEnvironment } from "../sys/home.ts";
import { reasonForFault } from "../sys/permissions.ts";
import { fingerprint } from "../sys/text.ts";
import type { Workspace } from "../workspace/locate.ts";
import { briefingOf, MAX_LINES } from "./briefing.ts";
import type { Caller, Decision } from "./caller.ts";
import { type Assessment, Encounter } from "./encounter.ts";
import { addToJournal, type CallRow, type Firing, type Visit } from "./journal.ts";
import { callFingerprint, type Occasion, refuses, settle, type Sprung, type Trap } from "./outcomes.ts";
import { countOverrides, noteFailure } from "./overrides.ts";
import { emptySession, takeUnheard, updateSession } from "./session.ts";
import { describeSwitch } from "./switches.ts";
import { mayBeInTrialByHand } from "./trial-by-hand.ts";
import { type GuardState, type Lapse, lapsesIn } from "./watch.ts";
import { blindDenies, noticesAbout, noticeText, undecidedDenies, wordsFor } from "./wording.ts";

/** A plugin and a settings file report the same start within this time. */
const START_ECHO_MS = 2000;

/** What to say about a call: before it runs, or, if the event has a result, after it. */
export async function passGate(workspace: Workspace, event: ToolEvent, caller: Caller): Promise<Decision> {
  const began = caller.began ?? performance.now();
  const encounter = new Encounter(workspace, caller);
  if (encounter.isOff || guardIsOffByEnvironment()) return { notice: noticeText(await noteLapses(encounter)) };
  const { call, result } = event;
  const assessment = await (result ? encounter.after({ ...event, result }) : encounter.before(event));
  const { active, traps, undecided } = assessment;

  // A harness's own tools may carry whole files, which are not worth reading for the journal's sake.
  const isFileCall = !call.mcp && commandLine(call) === undefined && toolChangesFiles(call);
  const same = traps.length > 0 || !isFileCall ? callFingerprint(call) : undefined;
  const { sprung, echo, unheard } = await remember(workspace, caller, traps, [
    ...noticesAbout(active, undecided),
    ...blindDenies(active, call),
  ], {
    agent: caller.agent ?? "",
    callId: event.id,
    same: same ?? "",
    now: encounter.now,
    holdsAdvice: !result && caller.advisesAfter === true,
  });
  const news = echo ? [] : await keepScore(encounter, assessment, sprung, same ?? "");

  const tampering = result || sprung.some(refuses) ? [] : await encounter.tampering(assessment);
  const lapses = await noteLapses(encounter, { active }, tampering.map((deed) => lapseBy(deed, caller, event)));

  // Several layers may each hold the same deny.
  const outcomes = new Map<string, Firing["outcome"]>([
    ...undecided.map(({ id }) => [id, "undecided"] as const),
    ...sprung.toSorted((a, b) => Number(refuses(a)) - Number(refuses(b))).map(({ trap, outcome }) =>
      [trap.id, outcome] as const
    ),
  ]);
  const firings = [...outcomes].map(([rule, outcome]): Firing => ({ rule, outcome }));
  const row: CallRow = {
    kind: result ? "result" : "call",
    ...visitOf(encounter, began),
    tool: call.tool,
    id: event.id,
    same,
    firings: firings.length > 0 ? firings : undefined,
    outcome: assessment.outcome,
  };
  const { keeps } = caller;
  // A result is news even if all that it draws was said before the call. The report drops one that comes twice.
  if (!echo || result) {
    addToJournal(workspace, result && keeps ? () => ({ ...row, event: keeps({ ...event, result }) }) : row);
  }
  recordLessons(encounter);
  return { ...wordsFor(sprung), notice: noticeText([...lapses, ...undecidedDenies(undecided), ...news, ...unheard]) };
}

/**
 * What to tell an agent that is starting, or has lost its context.
 *
 * @param occasion The harness's word for which of those it is.
 */
export async function briefSession(
  workspace: Workspace,
  caller: Caller,
  occasion = "",
): Promise<Decision> {
  const began = caller.began ?? performance.now();
  const encounter = new Encounter(workspace, caller);
  const { now, lessons, switches } = encounter;
  const lapses = caller.agent ? [] : await noteLapses(encounter, { isStart: true });
  const notice = caller.agent ? undefined : noticeText([...lapses, ...switches.map((off) => describeSwitch(off, now))]);
  if (encounter.isOff || guardIsOffByEnvironment() || mayBeInTrialByHand(workspace, now)) return { notice };
  const advice = briefingOf([
    ...await encounter.healthLines(),
    ...await lessons.briefingLines(MAX_LINES, (id) => encounter.isOn(id)),
  ]);
  recordLessons(encounter);
  if (!advice) return { notice };

  const key = `${caller.agent ?? ""} ${occasion}`;
  const mark = { at: now, callId: fingerprint(advice) };
  const isEcho = await updateSession(workspace, caller.session, ({ briefed }) => {
    const last = briefed.get(key);
    briefed.set(key, mark);
    return last?.callId === mark.callId && Math.abs(now - last.at) < START_ECHO_MS;
  }).catch(() => false);
  if (isEcho) return { notice: noticeText(lapses) };
  addToJournal(workspace, { kind: "briefing", ...visitOf(encounter, began), characters: advice.length });
  return { advice, notice };
}

/** The decision when the guard itself has failed: the call goes through, and the user hears why once in a session. */
export async function afterFault(error: unknown, workspace: Workspace | undefined, session: string): Promise<Decision> {
  const notices = [`The guard failed, and let the call through. ${reasonForFault(error)}`];
  const unheard = workspace &&
    await updateSession(workspace, session, (state) => takeUnheard(state, notices, Date.now())).catch(() => notices);
  return { notice: noticeText(unheard ?? notices) };
}

/** Puts in the journal how the guard has been loosened, or is about to be, and gives what the user is to be told. */
async function noteLapses(
  { workspace, caller: { source, session, agent }, switches, now }: Encounter,
  state: Pick<GuardState, "active" | "isStart"> = {},
  foreseen: readonly Lapse[] = [],
): Promise<string[]> {
  // Each call of the gateway's command is a session of its own, with nothing to compare.
  if (source === "gateway") return [];
  // Without a place to save what it saw, a session cannot compare. The decision stands all the same.
  const seen = await lapsesIn(workspace, session, { ...state, switches, now }).catch(() => []);
  const lapses = [...foreseen, ...seen];
  for (const { what, key } of lapses) {
    addToJournal(workspace, { kind: "lapse", at: now, source, session, agent, what, key });
  }
  return lapses.map(({ notice }) => notice);
}

function lapseBy(deed: string, { session }: Caller, { id = crypto.randomUUID() }: ToolEvent): Lapse {
  return {
    what: `An agent's call was to ${deed}`,
    key: `${session} ${id} ${deed}`,
    notice: `The agent is about to ${deed}, which can switch off or loosen the guard.`,
  };
}

/** Settles the traps and notices against what the session has heard. A call with neither takes no lock. */
async function remember(
  workspace: Workspace,
  { session }: Caller,
  traps: readonly Trap[],
  notices: readonly string[],
  occasion: Occasion,
): Promise<{ sprung: Sprung[]; echo: boolean; unheard: string[] }> {
  if (traps.length + notices.length === 0) return { sprung: [], echo: false, unheard: [] };
  try {
    return await updateSession(workspace, session, (state) => ({
      ...settle(traps, occasion, state),
      unheard: takeUnheard(state, notices, occasion.now),
    }));
  } catch (error) {
    // A pause that cannot be remembered would refuse for ever.
    const softened = traps.map((trap): Trap => trap.action === "pause" ? { ...trap, action: "warn" } : trap);
    const why = `Pauses only warn, since cocktail cannot save its state. ${messageOf(error)}`;
    const pauses = traps.some(({ action }) => action === "pause");
    return { ...settle(softened, occasion, emptySession()), unheard: [...notices, ...pauses ? [why] : []] };
  }
}

/** Counts what the pauses have cost, for the lessons and the presets behind them. Gives news for the user. */
async function keepScore(
  { state, lessons, now }: Encounter,
  { event, active, fired, outcome }: Assessment,
  sprung: readonly Sprung[],
  same: string,
): Promise<string[]> {
  try {
    if (outcome === "failed") await noteFailure(state, same);
    const paused = sprung.filter(({ outcome }) => outcome === "paused").map(({ trap }) => trap.id);
    if (paused.length > 0) await lessons.notePauses(paused, event, active);
    return await countOverrides(state, fired, sprung, same, now);
  } catch {
    // The decision stands without its record.
    return [];
  }
}

function recordLessons({ workspace, caller: { source, session }, lessons, now }: Encounter): void {
  for (const change of lessons.changes) {
    addToJournal(workspace, { kind: "lesson", at: now, source, session, ...change });
  }
}

function visitOf({ caller: { source, session, agent }, now }: Encounter, began: number): Visit {
  return { at: now, source, session, agent, ms: Math.round((performance.now() - began) * 10) / 10 };
}
