// From an event to what is said. The hook, the proxy and the gateway all pass here.
import { commandLine } from "../event/call.ts";
import type { AgentEvent, StartEvent, ToolEvent, TurnEndEvent } from "../event/event.ts";
import { toolChangesFiles } from "../event/tool-files.ts";
import { GarbledCache } from "../rules/cache.ts";
import { addToJournal, type CallRow, type Firing, type Visit } from "../store/journal.ts";
import { afterAnswer } from "../store/postponed.ts";
import { emptySession, sessionIn, takeUnheard } from "../store/session.ts";
import { ifStoreAllows, type Store, storeForEvent, takeStoreNews } from "../store/store.ts";
import { tidy, TIDY_EVERY } from "../store/tidy.ts";
import type { CocktailError } from "../sys/errors.ts";
import { guardIsOffByEnvironment } from "../sys/home.ts";
import { reasonForFault } from "../sys/permissions.ts";
import { fingerprint } from "../sys/text.ts";
import type { Workspace } from "../workspace/locate.ts";
import { withApproval } from "./approval.ts";
import { briefingOf, MAX_LINES } from "./briefing.ts";
import type { Caller, Decision } from "./caller.ts";
import { type Assessment, Encounter, WAIT_MS } from "./encounter.ts";
import { type CallContext, callFingerprint, type Match, refuses, settle, type Verdict } from "./outcomes.ts";
import { countOverrides, noteFailure } from "./overrides.ts";
import type { FollowedStop } from "./stops.ts";
import { describeSwitch } from "./switches.ts";
import type { Tampering } from "./tampering.ts";
import { mayBeInTrialByHand } from "./trial-by-hand.ts";
import { settleTurn } from "./turn-end.ts";
import { type GuardState, type Loosening, looseningsSeen } from "./watch.ts";
import { blindDenies, noticesAbout, noticeText, undecidedDenies, wordsFor } from "./wording.ts";

/** A plugin and a settings file report the same start within this time. */
const START_ECHO_MS = 2000;

/** What to say about an event. At the end of a turn, a refusal sends the agent back to work. */
export async function passGate(workspace: Workspace, event: AgentEvent, caller: Caller): Promise<Decision> {
  const answer = () =>
    "call" in event
      ? answerCall(workspace, event, caller)
      : event.kind === "start"
      ? briefSession(workspace, event, caller)
      : answerTurnEnd(workspace, event, caller);
  try {
    return await answer();
  } catch (error) {
    if (!(error instanceof GarbledCache)) throw error;
    return await answer();
  }
}

async function answerTurnEnd(workspace: Workspace, event: TurnEndEvent, caller: Caller): Promise<Decision> {
  const began = caller.began ?? performance.now();
  const encounter = new Encounter(workspace, caller);
  if (encounter.isOff || guardIsOffByEnvironment()) return {};
  encounter.store.waitMs = WAIT_MS.beforeCall;
  const { firings, ...decision } = await settleTurn(encounter, event);
  const { store, occasions } = encounter;
  const visit = visitOf(encounter, began);
  afterAnswer(() => addToJournal(store, { kind: "turn_end", ...visit, firings, occasions }));
  return decision;
}

/** What to say about a call: before it runs, or, if the event has a result, after it. */
async function answerCall(workspace: Workspace, event: ToolEvent, caller: Caller): Promise<Decision> {
  const began = caller.began ?? performance.now();
  const encounter = new Encounter(workspace, caller);
  const { store } = encounter;
  if (event.result) store.waitMs = WAIT_MS.afterCall;
  if (encounter.isOff || guardIsOffByEnvironment()) {
    return { notice: noticeText([...await noteLoosenings(encounter), ...takeStoreNews()]) };
  }
  const { call, result } = event;
  const assessment = await (result ? encounter.after({ ...event, result }) : encounter.before(event));
  const { active, matches, undecided } = assessment;

  // A harness's own tools may carry whole files, which are not worth reading for the journal's sake.
  const isFileCall = !call.mcp && commandLine(call) === undefined && toolChangesFiles(call);
  const same = matches.length > 0 || !isFileCall ? callFingerprint(call) : undefined;
  const { verdicts: settled, echo, unheard } = remember(store, caller, matches, [
    ...noticesAbout(active, undecided),
    ...blindDenies(active, call),
  ], {
    agent: caller.agent ?? "",
    callId: event.id,
    same: same ?? "",
    now: encounter.now,
    holdsAdvice: !result && caller.advisesAfter === true,
  });
  const { verdicts, code } = withApproval(store, settled, event, encounter.now);
  const news = echo ? [] : countPauses(encounter, assessment, verdicts, same ?? "");

  // A call that is put to the person on their screen runs without coming here again.
  const mayRun = !result && (code !== undefined || !verdicts.some(refuses));
  if (mayRun) encounter.sessionWork.beforeCall(event, active, encounter.facts);

  const tampering = mayRun && assessment.tampering || [];
  const loosenings = await noteLoosenings(
    encounter,
    { active },
    tampering.map((change) => looseningBy(change, caller, event, code !== undefined)),
  );

  // Several layers may each hold the same deny.
  const outcomes = new Map<string, Firing["outcome"]>([
    ...undecided.map(({ id }) => [id, "undecided"] as const),
    ...verdicts.toSorted((a, b) => Number(refuses(a)) - Number(refuses(b))).map(({ match, outcome }) =>
      [match.id, outcome] as const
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
    occasions: encounter.occasions,
    outcome: assessment.outcome,
  };
  const { keeps } = caller;
  // A result is news even if all that it draws was said before the call. The report drops one that comes twice.
  if (!echo || result) {
    const withWords = await keeperOfWords(row, encounter, assessment);
    afterAnswer(() => {
      const number = addToJournal(store, { ...withWords?.() ?? row, event: result && keeps?.({ ...event, result }) });
      if (number !== undefined && number % TIDY_EVERY === 0 && !verdicts.some(refuses)) tidy(store);
    });
  }
  recordLessons(encounter);
  // A store that cannot be used cannot remember that the user was told, so a call that draws nothing stays silent.
  const faults = matches.length > 0 || encounter.lessons.changes.length > 0 ? faultNotices(store) : [];
  const notices = [...takeStoreNews(), ...faults, ...loosenings, ...undecidedDenies(undecided), ...news, ...unheard];
  return { ...wordsFor(verdicts, code), notice: noticeText(notices) };
}

/** Undefined for nearly every call: one that no rule stops or observes, and that follows no stop. */
async function keeperOfWords(
  row: CallRow,
  encounter: Encounter,
  assessment: Assessment,
): Promise<(() => CallRow) | undefined> {
  const records = encounter.store.records<FollowedStop[]>("followedStops");
  const key = fingerprint(`${row.source} ${row.session} ${row.agent}`);
  const isStop = row.firings?.some((firing) => refuses(firing) || firing.outcome === "observed");
  if (!isStop && (row.kind === "result" || !encounter.store.withoutWaiting(() => records.get(key)))) return undefined;
  const { withWords } = await import("./stops.ts");
  return () => {
    try {
      return withWords(row, encounter, assessment, { records, key });
    } catch {
      // The decision stands without the call's words.
      return row;
    }
  };
}

/** What to tell an agent that is starting, or has lost its context. */
async function briefSession(workspace: Workspace, { reason }: StartEvent, caller: Caller): Promise<Decision> {
  const began = caller.began ?? performance.now();
  const encounter = new Encounter(workspace, caller);
  const { store, now } = encounter;
  store.waitMs = WAIT_MS.beforeCall;
  await encounter.prepareShell();
  if (reason === "resume") return {};
  const loosenings = caller.agent ? [] : await noteLoosenings(encounter, { isStart: true });
  const switches = caller.agent ? [] : encounter.switches.map((off) => describeSwitch(off, now));
  const noticeWith = (more: string[]) =>
    noticeText([...takeStoreNews(), ...faultNotices(store), ...loosenings, ...more]);
  if (encounter.isOff || guardIsOffByEnvironment() || mayBeInTrialByHand(workspace, now)) {
    return { notice: noticeWith(switches) };
  }
  const advice = briefingOf([
    ...encounter.healthLines(),
    ...await encounter.lessonLines(MAX_LINES),
  ]);
  recordLessons(encounter);

  const { briefed } = sessionIn(store, caller.session);
  const key = `${caller.agent ?? ""} ${reason}`;
  const mark = { at: now, callId: fingerprint(advice ?? "") };
  const isEcho = ifStoreAllows(() =>
    store.transaction(() => {
      const last = briefed.get(key);
      briefed.set(key, mark);
      return last?.callId === mark.callId && Math.abs(now - last.at) < START_ECHO_MS;
    })
  );
  if (isEcho) return { notice: noticeWith(advice ? [] : switches) };
  const visit = visitOf(encounter, began);
  afterAnswer(() => {
    addToJournal(store, { kind: "start", ...visit, characters: advice?.length });
    tidy(store);
  });
  return { advice, notice: noticeWith(switches) };
}

/** The decision when the guard itself has failed: the call goes through, and the user hears why once in a session. */
export function afterFault(error: unknown, workspace: Workspace | undefined, session: string): Decision {
  const notices = [`The guard failed, and let the call through. ${reasonForFault(error)}`];
  try {
    const store = workspace && storeForEvent(workspace, WAIT_MS.unjudged);
    const unheard = store?.transaction(() => takeUnheard(sessionIn(store, session), notices, Date.now()));
    return { notice: noticeText(unheard ?? notices) };
  } catch {
    // The same fault may well keep it from the store.
    return { notice: noticeText(notices) };
  }
}

/** A store that was only busy for a moment is no news. */
function faultNotices({ fault }: Store): string[] {
  return fault?.code === "store_unavailable" ? [noticeOfFault(fault)] : [];
}

function noticeOfFault({ message, at }: CocktailError): string {
  return `Pauses only warn and nothing is learned, since cocktail cannot save its state. ${message} (${at})`;
}

/** Puts in the journal how the guard has been loosened, or is about to be, and gives what the user is to be told. */
async function noteLoosenings(
  { workspace, store, caller: { source, session, agent }, switches, now }: Encounter,
  state: Pick<GuardState, "active" | "isStart"> = {},
  foreseen: readonly Loosening[] = [],
): Promise<string[]> {
  // Each call of the gateway's command is a session of its own, with nothing to compare.
  if (source === "gateway") return [];
  // Without a place to save what it saw, a session cannot compare. The decision stands all the same.
  const seen = await looseningsSeen(store, workspace, session, { ...state, switches, now }).catch(() => []);
  const loosenings = [...foreseen, ...seen];
  for (const { what, key } of loosenings) {
    afterAnswer(() => addToJournal(store, { kind: "loosening", at: now, source, session, agent, what, key }));
  }
  return loosenings.flatMap(({ notice }) => notice ?? []);
}

function looseningBy(
  { change, verdict }: Tampering,
  { session }: Caller,
  { id = crypto.randomUUID() }: ToolEvent,
  isAsked: boolean,
): Loosening {
  return {
    what: `An agent's call was to ${change}`,
    key: `${session} ${id} ${change}`,
    notice: isAsked && verdict === "ask"
      ? undefined
      : `The agent is about to ${change}, which can switch off or loosen the guard.`,
  };
}

/** Settles the matches and notices against what the session has heard. A call with neither takes no lock. */
function remember(
  store: Store,
  { session }: Caller,
  matches: readonly Match[],
  notices: readonly string[],
  context: CallContext,
): { verdicts: Verdict[]; echo: boolean; unheard: string[] } {
  if (matches.length + notices.length === 0) return { verdicts: [], echo: false, unheard: [] };
  const state = sessionIn(store, session);
  const remembered = ifStoreAllows(() =>
    store.transaction(() => ({ ...settle(matches, context, state), unheard: takeUnheard(state, notices, context.now) }))
  );
  if (remembered) return remembered;
  // A pause that cannot be remembered would refuse for ever.
  const softened = matches.map((match): Match => match.action === "pause" ? { ...match, action: "warn" } : match);
  const settled = settle(softened, context, emptySession());
  const letsPauseThrough = matches.some(({ action }) => action === "pause") && !settled.verdicts.some(refuses);
  return { ...settled, unheard: [...notices, ...letsPauseThrough && store.fault ? [noticeOfFault(store.fault)] : []] };
}

/** Counts what the pauses have cost, for the lessons and the presets behind them. Gives news for the user. */
function countPauses(
  { store, lessons, now }: Encounter,
  { event, active, fired, outcome }: Assessment,
  verdicts: readonly Verdict[],
  same: string,
): string[] {
  try {
    if (outcome === "failed") noteFailure(store, same);
    const paused = verdicts.filter(({ outcome }) => outcome === "paused").map(({ match }) => match.id);
    if (paused.length > 0) lessons.notePauses(paused, event, active);
    return countOverrides(store, fired, verdicts, same, now);
  } catch {
    // The decision stands without its record.
    return [];
  }
}

function recordLessons({ store, caller: { source, session }, lessons, now }: Encounter): void {
  for (const change of lessons.changes) {
    afterAnswer(() => addToJournal(store, { kind: "lesson", at: now, source, session, ...change }));
  }
}

function visitOf({ caller: { source, session, agent }, now }: Encounter, began: number): Visit {
  return { at: now, source, session, agent, ms: Math.round((performance.now() - began) * 10) / 10 };
}
