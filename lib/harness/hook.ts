// The hook: a payload in, a reply out. It lets the call through on any fault of its own.
import type { Caller, Decision } from "../gate/caller.ts";
import { afterFault, passGate } from "../gate/gate.ts";
import { noticeText } from "../gate/wording.ts";
import { recordRun } from "../store/journal.ts";
import { afterAnswer } from "../store/postponed.ts";
import { type Store, storeForEvent, takeStoreNews } from "../store/store.ts";
import { guardIsOffByEnvironment } from "../sys/home.ts";
import { reasonForFault } from "../sys/permissions.ts";
import { printable } from "../sys/printable.ts";
import { isRecord, textOf, tryParseJson } from "../sys/values.ts";
import { chooseWorkspace, guardingWorkspace, type Workspace } from "../workspace/locate.ts";
import { atOneMoment } from "../workspace/moment.ts";
import { claude } from "./claude/mod.ts";
import { endsTurn, type ParsedPayload, type Payload, readPayload } from "./dialect.ts";
import { holdNotice, withHeldNotices } from "./held-notices.ts";
import type { HookOptions } from "./hook-options.ts";
import { blockingReply } from "./reply.ts";
import { type Hooked, WITH_HOOKS } from "./table.ts";

/** The reply to a payload that is still text. `read` may throw. */
export async function answerText(read: () => string, options: HookOptions): Promise<string> {
  try {
    // This also drops byte order marks, of which Cursor on Windows sends two.
    const text = read().trimStart();
    const payload = tryParseJson(text);
    if (isRecord(payload)) return await answerHook(payload, options);
    throw new SyntaxError(`The hook's payload is ${text ? "cut short, or is not a JSON object" : "empty"}.`);
  } catch (error) {
    return answerUnreadable(reasonForFault(error), options);
  }
}

/** The reply to print, or nothing. */
export async function answerHook(payload: Payload, options: HookOptions = {}): Promise<string> {
  const sender = senderOf(payload, options.harness);
  const reading = readPayload(sender.dialect, payload);
  if (!reading) return "";
  if (options.onlySubfolders) {
    const { hookAbove } = await import("./subfolders.ts");
    const above = hookAbove(Deno.env.get("CLAUDE_PROJECT_DIR") || reading.cwd || ".", options.harness ?? sender.name);
    if (!above) return "";
    options = { ...options, ...above };
  }
  const session = reading.caller.session ?? (Deno.env.get("CLAUDE_SESSION_ID") || "nosession");
  const caller = { ...reading.caller, session, source: sender.name, began: options.began };
  let workspace: Workspace | undefined;
  let store: Store | undefined;
  let decision: Decision;
  try {
    decision = await atOneMoment(() => {
      workspace = caller.stated ? chooseWorkspace(Deno.cwd(), options.traps) : workspaceOf(reading.cwd, options.traps);
      store = storeIfAny(workspace);
      return decide(workspace, reading, caller);
    });
  } catch (error) {
    decision = afterFault(error, workspace, session);
  }
  if (decision.question && !sender.dialect.canAsk?.(payload)) decision = { ...decision, question: undefined };
  // The gate may have waited already, and a harness drops a refusal that comes too late.
  if (store && decision.refusal) store.waitMs = 0;
  if (reading.showsLiveHook) afterAnswer(() => store && recordRun(store, sender.name));
  return replyText(sender, decision, reading.eventName, store);
}

/** The reply to input that is no payload at all. Its event is not known, so the user is told each time. */
function answerUnreadable(why: string, options: HookOptions): string {
  // It may well come from a project that has nothing to do with cocktail.
  if (options.onlySubfolders) return "";
  let workspace: Workspace | undefined;
  try {
    workspace = workspaceOf(undefined, options.traps);
  } catch {
    // Without a workspace the notice cannot be held, but it is still given.
  }
  return replyText(senderOf({}, options.harness), { notice: uncheckedNotice(why) }, "", storeIfAny(workspace));
}

function storeIfAny(workspace: Workspace | undefined): Store | undefined {
  try {
    return workspace && storeForEvent(workspace, 200);
  } catch {
    // The gate meets the same fault, and says so.
  }
}

function uncheckedNotice(why: string): string | undefined {
  return guardIsOffByEnvironment() ? undefined : noticeText([`A call was let through unchecked. ${why}`]);
}

function replyText(
  { name, dialect }: Hooked,
  decision: Decision,
  eventName: string,
  store: Store | undefined,
): string {
  let notice = textOf([decision.notice, noticeText(takeStoreNews())].filter(Boolean).join("\n"));
  if (store && dialect.showsNotice?.(decision, eventName)) notice = withHeldNotices(store, name, notice);
  else if (store && dialect.showsNotice && notice) holdNotice(store, name, notice);
  const replyTo = decision.refusal && endsTurn(eventName) ? dialect.sendBack ?? blockingReply : dialect.reply;
  const reply = replyTo({ ...decision, notice }, eventName);
  // The harness shows a rule's message on its terminal.
  return reply ? JSON.stringify(reply, (_, value) => typeof value === "string" ? printable(value) : value) : "";
}

/** The harness that the payload names; else the one that the entry names, unless another has loaded that entry. */
function senderOf(payload: Payload, entry: string | undefined): Hooked {
  const named = (name: unknown) => WITH_HOOKS.find((harness) => harness.name === name);
  const owner = named(entry);
  const possible = WITH_HOOKS.filter(({ name, dialect }) =>
    !owner || name === owner.name || dialect.loads?.includes(owner.name)
  );
  return named(payload.harness) ?? possible.find(({ dialect }) => dialect.claims?.(payload)) ?? owner ?? claude;
}

async function decide(workspace: Workspace, reading: ParsedPayload, caller: Caller): Promise<Decision> {
  const { events, isUnreadable } = reading;
  const why = `cocktail found no call that it can read in the payload from ${caller.source}.`;
  const decisions: Decision[] = isUnreadable ? [{ notice: uncheckedNotice(why) }] : [];
  for (const event of events) decisions.push(await passGate(workspace, event, caller));
  const all = (part: keyof Decision) => textOf(decisions.flatMap((decision) => decision[part] ?? []).join("\n\n"));
  // Of several calls in one payload, the person's yes to one must not let another past its refusal.
  const isAllAsked = decisions.every(({ refusal, question }) => !refusal || question);
  return {
    refusal: all("refusal"),
    question: isAllAsked ? all("question") : undefined,
    advice: all("advice"),
    notice: all("notice"),
  };
}

function workspaceOf(cwd: string | undefined, traps: string | undefined): Workspace {
  return guardingWorkspace([cwd, Deno.env.get("CLAUDE_PROJECT_DIR"), "."], traps);
}
