// Proposes a `target_check` for each server that has none.
import { type Arm, armOf, isServer } from "../arms/arm.ts";
import { launchOf } from "../arms/launch.ts";
import type { ServerEntry } from "../arms/server.ts";
import type { FinishedEvent } from "../event/event.ts";
import { reportsOutage } from "../result/read.ts";
import { builtInWordings } from "../rules/wordings.ts";
import { readingOf } from "./history.ts";
import { serversFor } from "../harness/configured-servers.ts";
import { editArms } from "../setup/manifest/edit-arms.ts";
import { builtInArms, isServerOf } from "../setup/manifest/recognise.ts";
import { changeFiles } from "../sys/change-plan.ts";
import { mapPooled } from "../sys/promises.ts";
import { redactValue, type Secrets } from "../sys/secrets/mod.ts";
import { canonicalJson } from "../sys/values.ts";
import type { Workspace } from "../workspace/locate.ts";
import { asHarnessHasIt } from "./as-harness.ts";
import { type ListedTool, needsLogin, workTimedOut } from "./evidence.ts";
import { AT_ONCE, type ExamineOptions } from "./examine.ts";
import { probeArm } from "./probe.ts";
import { isMarkedReadOnly, isSafeToRepeat, needsNoArguments } from "./safe-calls.ts";
import { statusOf } from "./status.ts";

interface Candidate {
  target_check: { name: string; arguments?: Record<string, unknown> };
  source: "preset" | "history" | "read_only";
  reason: string;
  /** The arm's capabilities with those of the preset's arm, where there is one. */
  capabilities?: string[];
  /** The server or a preset says that the call only reads, so it may be tried now. Any other call is only proposed. */
  mayTry: boolean;
}

export interface Suggestion extends Pick<Candidate, "reason" | "capabilities"> {
  arm: string;
  /** Null, with the `reason`, where no safe call is known. */
  target_check: Candidate["target_check"] | null;
  source: Candidate["source"] | null;
  /** Whether the call worked just now. Null if it was not made. */
  worked: boolean | null;
}

/** Each try starts the server again. */
const MAX_TRIES = 3;
const MAX_ARGUMENTS = 400;
/** A check runs often, so a call that took longer than this makes a poor one. */
const MAX_CALL_MS = 10_000;

export async function suggestChecks(
  workspace: Workspace,
  arms: readonly Arm[],
  { timeout, history, onProgress }: ExamineOptions,
): Promise<Suggestion[]> {
  const lacking = arms.filter((arm) => isServer(arm) && arm.probing.check.by === "call" && !arm.probing.check.call);
  onProgress?.(lacking.map(({ id }) => id));
  const { servers } = await serversFor(workspace, lacking);
  return await mapPooled(
    lacking,
    AT_ONCE,
    (arm) =>
      suggestFor(
        asHarnessHasIt(arm, workspace.root, servers).arm,
        workspace,
        servers,
        history?.calls.get(arm.id) ?? [],
        timeout,
      ),
  );
}

export async function writeChecks(workspace: Workspace, suggestions: readonly Suggestion[]): Promise<void> {
  const edits = suggestions.flatMap(({ arm, target_check, capabilities }) =>
    target_check ? [{ id: arm, fields: { ...capabilities && { capabilities }, target_check } }] : []
  );
  await changeFiles(workspace.root, (plan) => editArms(plan, workspace, edits));
}

async function suggestFor(
  arm: Arm,
  { root }: Workspace,
  servers: readonly ServerEntry[],
  calls: readonly FinishedEvent[],
  timeout: number | undefined,
): Promise<Suggestion> {
  const listing = await probeArm(arm, root, servers, timeout);
  const launch = launchOf(arm, root, servers);
  const { tools } = listing;
  const presets = builtInArms().filter(({ written }) =>
    launch?.server && written.server_match && isServerOf(written, launch.server)
  );
  const candidates = [
    ...presets.flatMap((preset) => fromPreset(preset, arm, tools)),
    ...tools && launch ? fromHistory(calls, tools, launch.secrets) : [],
    ...fromAnnotations(tools ?? []),
  ];
  for (const { mayTry, ...candidate } of needsLogin(listing) ? [] : candidates.slice(0, MAX_TRIES)) {
    if (!mayTry || !tools) return { arm: arm.id, ...candidate, worked: null };
    const target_check = { arguments: {}, proves_capabilities: [], ...candidate.target_check };
    const evidence = await probeArm(armOf({ ...arm.written, target_check }, root), root, servers, timeout);
    const worked = statusOf(evidence) === "OPERATIONAL";
    // A call that fails because the backend is down is a good check. Moving on to one that passes without the backend
    // would make a broken arm look healthy.
    const showsRealFault = !evidence.checkAtFault &&
      (candidate.source === "preset" || reportsOutage(evidence.words, builtInWordings()) || workTimedOut(evidence));
    if (worked || showsRealFault) return { arm: arm.id, ...candidate, worked };
  }
  const reason = !tools
    ? `Its tools could not be listed: ${listing.words}`
    : candidates.length
    ? "None of the safe calls that were tried worked."
    : "No call of it is known to only read. Write a target_check yourself, or try again once an agent has used it.";
  return { arm: arm.id, target_check: null, source: null, reason, worked: null };
}

/**
 * The preset's check, unless the server lists its tools and that one is missing. A server that could not list any may
 * only be waiting for its backend.
 */
function fromPreset(
  { name, capabilities, written: { target_check } }: Arm,
  arm: Arm,
  tools: ListedTool[] | undefined,
): Candidate[] {
  if (!target_check || tools?.every((tool) => tool.name !== target_check.name)) return [];
  return [{
    target_check,
    source: "preset",
    reason: `The check that cocktail has for ${name}.`,
    capabilities: [...new Set([...arm.capabilities, ...capabilities])],
    mayTry: true,
  }];
}

/** Calls that worked the last time that they were made: the commonest first, and then the simplest. */
function fromHistory(calls: readonly FinishedEvent[], tools: ListedTool[], secrets: Secrets): Candidate[] {
  const groups = Map.groupBy(calls, ({ call }) => `${call.mcp?.tool} ${canonicalJson(call.input)}`);
  return [...groups].sort(([a, one], [b, other]) => other.length - one.length || a.length - b.length).flatMap(
    ([text, same]) => {
      const worked = same.filter((event) => readingOf(event).outcome === "ok");
      const last = same.findLast((event) => !readingOf(event).isOutage());
      const tool = tools.find(({ name }) => name === last?.call.mcp?.tool);
      if (!tool || !last || !worked.includes(last) || (last.result.ms ?? 0) > MAX_CALL_MS) return [];
      const { input } = last.call;
      // The arguments go into the manifest, which is committed, so they must hold no secret. Nor may they hold `${`,
      // which would be read as a variable.
      const canBeKept = text.length <= MAX_ARGUMENTS && !text.includes("${") &&
        canonicalJson(redactValue(input, secrets.scrub)) === canonicalJson(input);
      if (!canBeKept || !isSafeToRepeat(tool, input)) return [];
      const mayTry = isMarkedReadOnly(tool);
      const how = mayTry
        ? "the server marks the tool read-only"
        : "it looks read-only, though the server does not say so";
      const reason = `It has worked ${
        worked.length === 1 ? "once" : `${worked.length} times`
      } in this project, and ${how}.`;
      return [{ target_check: { name: String(tool.name), arguments: input }, source: "history", reason, mayTry }];
    },
  );
}

/**
 * Read-only tools that need no arguments. Those that list something come first, since they must reach the backend, and
 * those that may not need it, such as `version`, last. Tools that may show secrets or wait long are left out.
 */
function fromAnnotations(tools: ListedTool[]): Candidate[] {
  const rank = (name: string) =>
    Number(/list|status|health|who|(?:^|[_-])me$/i.test(name)) -
    Number(/version|help|about|doc|echo|time|ping|image/i.test(name));
  return tools.filter((tool) => isMarkedReadOnly(tool) && needsNoArguments(tool)).map(({ name }) => String(name))
    .filter((name) => !/env|secret|token|credential|password|long|wait|watch/i.test(name))
    .sort((a, b) => rank(b) - rank(a))
    .map((name) => ({
      target_check: { name },
      source: "read_only",
      reason: "The server marks it read-only, and it needs no arguments. Check that it really asks the backend.",
      mayTry: true,
    }));
}
