// A rule's `target_matcher`, tried on what a call would do and not on what it merely says.
import type { Subject } from "../event/subject.ts";
import type { Regex, TargetRegex } from "./regex.ts";
import type { Rule } from "./rule.ts";
import { looksLikeCode, looksLikeSql } from "../shell/code.ts";
import type { Command } from "../shell/command.ts";
import { effectOf, rolesOf } from "../shell/effects.ts";
import type { Budget } from "./budget.ts";
import { singlesOut } from "./names.ts";
import { asWritten, codeView, plain, respelt, type View, wholeLines } from "./views.ts";

/** What it costs to write one word out in each of a command's spellings. */
const STEPS_PER_WORD = 50;

export class Target {
  constructor(private regex: TargetRegex, private rule: Rule, private budget: Budget) {}

  matchesCommand(command: Command): boolean {
    if (this.#passesOver(command)) return false;
    this.budget.spend(STEPS_PER_WORD * (command.lead.length + command.args.length));
    const written = asWritten(command);
    if (this.#found(written)) return true;
    // What a negative lookaround excuses must not come back through a spelling that leaves it out.
    const { positive } = this.regex;
    if (positive && this.#found(written, positive)) return false;
    if (this.#found(asWritten(command, { quoted: true }))) return true;
    for (const view of respelt(command, this.regex)) if (this.#found(view)) return true;
    return !positive && this.#endsAPath(command);
  }

  /** In `\.env$` the author means the end of a file's name, wherever in the command that stands. */
  #endsAPath(command: Command): boolean {
    if (effectOf(command) !== "acts") return false;
    const roles = rolesOf(command);
    // The program stays in front, so that `^` still means the start of the command.
    return command.operands.some(({ value, index }) =>
      !roles.has(index) && value.includes(".") && !/[\s(]/.test(value) &&
      this.#found(plain(`${command.program} "" ${value}`))
    );
  }

  /** For a regex about several commands, such as `curl.*\| *sh`. */
  matchesWholeLine(commands: readonly Command[]): boolean {
    if (!this.regex.spansCommands || commands.length < 2) return false;
    if (commands.every((command) => this.#passesOver(command))) return false;
    const stretches: Command[][] = [];
    for (const command of commands) {
      const isApart = !this.regex.spansPipelines && /^[;&]|\|\|/.test(command.joiner);
      if (isApart || stretches.length === 0) stretches.push([]);
      stretches.at(-1)?.push(command);
    }
    // Only a match across an operator is news: each command was tried by itself, with more care.
    return stretches.some((stretch) => wholeLines(stretch).some((view) => this.#found(view, this.regex, /[|&;]\s*\S/)));
  }

  matchesFields({ fields, names, call }: Subject): boolean {
    const readsProse = singlesOut(this.rule.tool, names, this.budget);
    const views = fields.flatMap(({ value, role }) => {
      if (typeof value === "object" || role === "content" || (role === "prose" && !readsProse)) return [];
      const text = String(value).trim();
      if (role === "path") return [plain(text), plain(text.replaceAll("\\", "/"))];
      return call.mcp && (looksLikeSql(text) || looksLikeCode(text)) ? [codeView(text)] : [plain(text)];
    });
    const { positive } = this.regex;
    // With a negative lookaround, any one argument could lack what another has.
    return positive && views.length > 1
      ? views.some((view) => this.#found(view)) &&
        views.every((view) => this.#found(view) || !this.#found(view, positive))
      : views.some((view) => this.#found(view));
  }

  #passesOver(command: Command): boolean {
    if (!this.rule.ignoresReading || command.writes.length > 0) return false;
    const effect = effectOf(command);
    return effect === "reads" ||
      (effect === "rehearses" && !/dry|help|whatif|version|-v\b/i.test(this.regex.mentions.join()));
  }

  #found({ text, spans }: View, regex: Regex = this.regex, mustHold?: RegExp): boolean {
    return this.budget.search(regex, text, (index, match) => {
      this.budget.spend(spans.length + match.length);
      const start = index + Math.max(0, match.search(/[^\s"']/));
      const severalWords = /\S\s+\S/.test(match);
      return (mustHold?.test(match) ?? true) &&
        !spans.some(({ start: from, end, kind }) =>
          from <= start && start < end &&
          (kind === "mention" || (kind === "read" ? this.rule.ignoresReading : severalWords))
        );
    });
  }
}
