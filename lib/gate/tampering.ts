// Recognises a call that is about to switch the guard off or change its files. Many harnesses report nothing after an
// edit, and none reports anything once its hook is gone, so the user must be told beforehand.
import type { ToolEvent } from "../event/event.ts";
import { filesIn, type TouchedFile } from "../event/files.ts";
import { type Subject, subjectsOf } from "../event/subject.ts";
import { withinLimits } from "../guard/budget.ts";
import type { Facts } from "../guard/facts.ts";
import { Places } from "../guard/places.ts";
import { afterSubcommand, hasFlag } from "../shell/arguments.ts";
import type { Command } from "../shell/command.ts";
import { effectOf, isRehearsal } from "../shell/effects.ts";
import { clip } from "../sys/text.ts";
import { isGuardFile } from "./guard-files.ts";

/** The subcommands of cocktail that can leave it stopping less, with the rule that they name. */
const LOOSENS = /^(?:(?:off|rules fix)(?: \w[\w.:-]{0,80})?|uninstall|lessons off)(?= |$)/;
/** The flags with which other subcommands can. */
const LOOSENING_FLAGS = new Map([["install-hook", ["--uninstall", "--traps"]], ["learn", ["--accept"]]]);
/** How a harness or a package manager is told to do without cocktail. */
const TAKES_IT_AWAY =
  /^(?:[\w-]+ ){0,2}(?:uninstall|disable|remove|unlink)(?: [\w@./:-]+)*? (?:\w+:)?(?:(?:mcp-)?cocktail|@cocktail\/cli)(?:@[\w.-]+)?(?= |$)/;
const [MAX_FILES, MAX_OPERANDS] = [200, 50];

/** What the call would do to the guard, each as the end of "The agent is about to …". */
export function tamperingIn(event: ToolEvent, facts: Facts, root: string, ruleFiles: readonly string[]): string[] {
  const changedIn = (subject: Subject) => {
    const places = new Places(subject, { base: root }, facts);
    return filesIn(subject).filter(({ change, role, command }) => change || role === "used" && restores(command))
      .slice(0, MAX_FILES)
      .map((file) => ({
        path: places.locate(file),
        isTree: file.role === "tree",
        written: () => writtenTo(file, event),
      }))
      .filter((target) => isGuardFile(target, ruleFiles))
      .map(({ path }) => `change ${places.shortened(path)}`);
  };
  // Rule files' descriptions are left out, since one could hide the call.
  const subjects = withinLimits(() => subjectsOf(event)) ?? [];
  return [...new Set(subjects.flatMap((subject) => [...subject.commands.flatMap(switchIn), ...changedIn(subject)]))];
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

function switchIn(command: Command): string[] {
  const { program, name, args, env, wraps } = command;
  if (wraps || isRehearsal(command)) return [];
  if (env.get("COCKTAIL_OFF") === "1") return ["set COCKTAIL_OFF=1"];
  // It may be started through a runner, as in `deno run jsr:@cocktail/cli off`.
  const words = [name, ...args].map(({ value }) => value);
  const at = /^(?:mcp-)?cocktail$/i.test(program)
    ? 0
    : words.findIndex((word) => /^(?:\w+:)?@cocktail\/cli/.test(word));
  const own = at < 0 ? [] : words.slice(at + 1);
  const flag = LOOSENING_FLAGS.get(own[0] ?? "")?.find((name) => hasFlag(command, name));
  const subcommand = flag ? `${own[0]} ${flag}` : LOOSENS.exec(own.join(" "))?.[0];
  if (subcommand) return [`run "cocktail ${subcommand}"`];
  const isTakenAway = effectOf(command) === "acts" &&
    TAKES_IT_AWAY.test(command.operands.slice(0, MAX_OPERANDS).map(({ value }) => value).join(" "));
  return isTakenAway ? [`have ${clip(program, 40)} remove or disable cocktail`] : [];
}
