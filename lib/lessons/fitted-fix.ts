// Adapts a lesson's fix to a later call. That call repeats the mistake, but may have other arguments and another
// purpose, so the stored fix is not always safe to show whole.
import { spellingsOf } from "../shell/arguments.ts";
import type { Command } from "../shell/command.ts";
import { listed } from "../shell/program.ts";
import { unsealed } from "./as-typed.ts";
import { type Blame, isAboutShell } from "../result/blame.ts";
import { RUNS_SCRIPT } from "./fix.ts";
import { ELIDED, type Lesson, withoutRepeatedGaps } from "./lesson.ts";
import { isRespelling, isShortening, wordsToStart } from "./names.ts";
import type { SeenCall } from "./seen-call.ts";
import { changesNothing, isDrasticCommand } from "./safety.ts";

/** Separates a flag from its value, and the items of a list. */
const SEPARATOR = /[=,]/;

/** The lesson, with its fix cut down or removed so that following it cannot make this call do more than was meant. */
export function fittedTo(call: SeenCall, lesson: Lesson): Lesson {
  const { blame, fix, fixOnlyForReading } = lesson;
  if (fix === undefined || !isAboutShell(blame)) return lesson;
  const read = call.asTyped;
  // Through a variable, a call may repeat the mistake where its typed words do not show it.
  const commands = read.repeats(blame) ? read.repeating(blame) : call.repeating(blame);
  const isHarmless = commands.every((command) => changesNothing(command, read));
  // A missing program's fix is a whole command, which may act even if this call only reads.
  if (isHarmless && blame.kind !== "program") return lesson;
  const choseCopy = blame.kind === "program" && (blame.program.includes("/") || blame.via.length > 0);
  const isUnfit = fixOnlyForReading || (choseCopy && commands.some(isDrasticCommand));
  return { ...lesson, fix: isUnfit ? undefined : withoutOtherArguments(fix, blame, commands) };
}

/**
 * Keeps the words that start the program, the corrected word, and the arguments that the new commands also have. Every
 * other argument becomes "…".
 */
function withoutOtherArguments(fix: string, blame: Blame, commands: readonly Command[]): string {
  const [line = "", ...folder] = fix.split(" # ");
  const words = line.split(" ");
  const start = wordsToStart(blame.program, words) || wordsToStart(blame.word, words);
  const own = commands.map(({ args }) => args.flatMap(({ value }) => unsealed(value).split(SEPARATOR)));
  const isKept = (part: string) =>
    own.every((parts) => parts.includes(part)) || commands.some((command) => corrects(part, blame, command));
  const given = words.slice(start).map((word) => {
    const [name = "", ...values] = word.split(SEPARATOR);
    if (!isKept(name)) return ELIDED;
    return values.every(isKept) ? word : word.replace(/([=,]).*/, `$1${ELIDED}`);
  });
  const fitted = [...words.slice(0, start), ...given];
  // Without a gap, the fix would read as advice to drop the call's other arguments.
  const shown = fitted.flatMap((word) => word.split(SEPARATOR));
  const hasMore = own.flat().some((part) => part !== blame.word && !shown.includes(part));
  const gap = hasMore && !shown.includes(ELIDED) ? [ELIDED] : [];
  return [withoutRepeatedGaps([...fitted, ...gap]).join(" "), ...folder].join(" # ");
}

function corrects(part: string, { kind, word }: Blame, command: Command): boolean {
  if (kind === "program") return false;
  return spellingsOf(command, part).some((spelling) => isRespelling(spelling, word)) ||
    (kind === "flag" ? part === "--" || isShortening(part, word) : listed(RUNS_SCRIPT, part));
}
