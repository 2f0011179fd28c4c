// Recognises a call that is about to switch the guard off or loosen it, so that the person can be asked. Many harnesses
// report nothing once their hook is gone, so that must be done beforehand.
import type { ToolEvent } from "../event/event.ts";
import { filesIn, type TouchedFile } from "../event/files.ts";
import { subjectsOf } from "../event/subject.ts";
import { withinLimits } from "../guard/budget.ts";
import type { Facts } from "../guard/facts.ts";
import { Places } from "../guard/places.ts";
import type { Rule } from "../guard/rule.ts";
import type { ActiveRules } from "../rules/load.ts";
import { afterSubcommand, hasFlag } from "../shell/arguments.ts";
import type { Command } from "../shell/command.ts";
import { effectOf, isRehearsal } from "../shell/effects.ts";
import { clip, plainText } from "../sys/text.ts";
import { kindOf } from "../workspace/unchanged.ts";
import { guardFileText, type GuardPart, partInGuard } from "./guard-files.ts";
import type { Match } from "./outcomes.ts";

/** Stands where a rule's id would, so that the person can switch these questions off. */
export const LOOSENS_GUARD = "loosens-the-guard";

export interface Tampering {
  /** The end of "The agent is about to …". */
  change: string;
  /** `tell`: the call only may reach one of the guard's files, as a formatter does that is given a wildcard. */
  verdict: "tell" | "ask" | "deny";
}

/** The subcommands of cocktail that can leave it stopping less, with the rule that they name. */
const LOOSENS = /^(?:(?:off|rules fix|rules remove)(?: \w[\w.:-]{0,80})?|uninstall|lessons off)(?= |$)/;
/** The flags with which other subcommands can. */
const LOOSENING_FLAGS = { "install-hook": ["--uninstall", "--traps", "--matcher"], "rules add": ["--replace"] };
/** How a harness or a package manager is told to do without cocktail. */
const TAKES_IT_AWAY =
  /^(?:[\w-]+ ){0,2}(?:uninstall|disable|remove|unlink)(?: [\w@./:-]+)*? (?:\w+:)?(?:(?:mcp-)?cocktail|@cocktail\/cli)(?:@[\w.-]+)?(?= |$)/;
const [MAX_FILES, MAX_OPERANDS] = [200, 50];

/** What the call would do to the guard. */
export async function tamperingIn(
  event: ToolEvent,
  facts: Facts,
  root: string,
  active: ActiveRules,
): Promise<Tampering[]> {
  const found: Tampering[] = [];
  // Rule files' descriptions are left out, since one could hide the call.
  for (const subject of withinLimits(() => subjectsOf(event)) ?? []) {
    for (const command of subject.commands) {
      const tampering = switchIn(command, active.rules);
      if (tampering && !isRehearsal(command)) found.push(tampering);
    }
    const places = new Places(subject, { base: root }, facts);
    const changed = filesIn(subject).filter(({ change, role, command }) =>
      change || role === "used" && restores(command)
    );
    for (const file of changed.slice(0, MAX_FILES)) {
      const [path, isTree] = [places.locate(file), file.role === "tree"];
      const part = partInGuard({ path, isTree, written: () => writtenTo(file, event) }, active);
      if (!part || await isHarmless(part, path, file, active.rules)) continue;
      const isAimed = !path.includes("*") || file.change?.lines().added !== undefined;
      found.push({ change: `change ${places.shortened(path)}`, verdict: isAimed ? "ask" : "tell" });
    }
  }
  return [...new Map(found.map((tampering) => [tampering.change, tampering])).values()];
}

export function matchesOf(found: readonly Tampering[]): Match[] {
  return found.flatMap(({ change, verdict }): Match[] => {
    if (verdict === "tell") return [];
    const [id, lesson] = verdict === "ask"
      ? [LOOSENS_GUARD, `The agent wants to ${change}, which can switch off or loosen the guard.`]
      : ["approves-itself", `Only the user may ${change}, and they must do it themselves.`];
    return [{ id, action: verdict, lesson, cooldownSeconds: 0 }];
  });
}

/** Whether the call shows the file's new text, and the guard is as strict with that as it is now. */
async function isHarmless(
  part: GuardPart,
  path: string,
  { change, source, command }: TouchedFile,
  rules: readonly Rule[],
): Promise<boolean> {
  if (part === "switch" || path.includes("*") || kindOf(path) === "folder") return false;
  const before = guardFileText(path);
  // Each change is judged from the disk, so that of a command counts only if it does not build on an earlier one.
  const isShown = !source && (!command || change?.kind === "write" && !change.lines().isPartial);
  const after = isShown ? change?.apply?.(() => plainText(before), () => undefined) : undefined;
  // A new file among the saved rules mostly adds one. If it loosens another, the session's next event shows that.
  if (after === undefined) return part === "saved rule" && kindOf(path) === "absent";
  const { keepsEntries, onlyAddsRules } = await import("./guard-edits.ts");
  return part === "settings" ? keepsEntries(before, after) : onlyAddsRules(before, after, rules);
}

/** The lines that a call adds to a file. Where it does not show them in full, anything in the call may end up there. */
function writtenTo({ change }: TouchedFile, { call }: ToolEvent): string {
  const { added, isPartial } = change?.lines() ?? {};
  const whole = JSON.stringify(call.input);
  // Gemini CLI's switch is a line within its block `hooksConfig`, and an edit may leave the block's name as it is.
  const mayEditBlock = added?.length && whole.includes("hooksConfig");
  return added && !isPartial && !mayEditBlock ? added.join("\n") : whole;
}

/** Whether git puts a file back as a commit had it. That is no change to a `path` rule, but it can take a rule away. */
function restores(command: Command | undefined): boolean {
  if (command?.program !== "git" || afterSubcommand(command, "stash show")) return false;
  if (afterSubcommand(command, "restore")) return !hasFlag(command, "--staged") || hasFlag(command, "--worktree");
  return ["checkout", "stash"].some((name) => afterSubcommand(command, name));
}

function switchIn(command: Command, rules: readonly Rule[]): Tampering | undefined {
  const { program, name, args, env, wraps } = command;
  if (wraps) return undefined;
  // It may be started through a runner, as in `deno run jsr:@cocktail/cli off`.
  const words = [name, ...args].map(({ value }) => value);
  const at = /^(?:mcp-)?cocktail$/i.test(program)
    ? 0
    : words.findIndex((word) => /^(?:\w+:)?@cocktail\/cli/.test(word));
  const own = at < 0 ? [] : words.slice(at + 1);
  if (own[0] === "approve") return { change: 'run "cocktail approve"', verdict: "deny" };
  if (env.get("COCKTAIL_OFF") === "1") return { change: "set COCKTAIL_OFF=1", verdict: "ask" };
  const subcommand = own.length > 0 && looseningSubcommand(own, command, rules);
  if (subcommand) return { change: `run "cocktail ${subcommand}"`, verdict: "ask" };
  const operands = command.operands.slice(0, MAX_OPERANDS).map(({ value }) => value).join(" ");
  const isTakenAway = operands.includes("cocktail") && TAKES_IT_AWAY.test(operands) && effectOf(command) === "acts";
  return isTakenAway ? { change: `have ${clip(program, 40)} remove or disable cocktail`, verdict: "ask" } : undefined;
}

/** @param own The words that cocktail is given. */
function looseningSubcommand(own: string[], command: Command, rules: readonly Rule[]): string | undefined {
  const line = own.join(" ");
  for (const [subcommand, flags] of Object.entries(LOOSENING_FLAGS)) {
    const flag = line.startsWith(`${subcommand} `) && flags.find((name) => hasFlag(command, name));
    if (flag) return `${subcommand} ${flag}`;
  }
  // Accepting a proposal adds a rule, unless it mends one that is there.
  if (own[0] === "learn" && hasFlag(command, "--accept")) {
    return rules.some(({ id }) => own.includes(id) || own.includes(`--accept=${id}`)) ? "learn --accept" : undefined;
  }
  if (line.startsWith("rules add") && hasFlag(command, "--replace")) return "rules add --replace";
  const onlyTightens = line.startsWith("rules fix") && !/ --(?:silent|when|action(?![ =]deny\b))\b/.test(line);
  return onlyTightens ? undefined : LOOSENS.exec(line)?.[0];
}
