// Lessons as version 0.2.0 stored them. It kept login names and the values of variables, and it took calls for fixes that
// did other work. The failed call is gone, so a fix stays only if its own words show that it is one.
import { withoutLogins } from "../sys/secrets/logins.ts";
import { type Blame, blamedWords, isAboutShell } from "../result/blame.ts";
import { onlyShows } from "../shell/effects.ts";
import { sameWords, withoutDashes } from "../shell/typed.ts";
import { ELIDED, type Lesson, withoutRepeatedGaps } from "./lesson.ts";
import { isDrastic, isRespelling, namesChange, onlyProvides, wordsToStart } from "./names.ts";

const FLAG = /^(?:--[a-z][a-z-]*|-[A-Za-z]|--)$/;
/** Unlike other values, the name of a source file or a short number is no secret. */
const FILE_OR_NUMBER = /^[\w./…-]+\.(?:py|[cm]?[jt]sx?|sh|rb|go|rs|json|ya?ml|toml|md|sql|txt)$|^\d{1,3}$|^\.$/;

export function upgraded({ fix, ...old }: Lesson): Lesson {
  const blame: Blame = JSON.parse(
    JSON.stringify(old.blame, (_, part) => typeof part === "string" ? withoutLogins(part) : part),
  );
  // Of a folder outside the project only the name was kept, and a home's name is a login.
  if (blame.package && withoutLogins(`~${blame.package.folder}`) === "~") blame.package.folder = "~";
  const lesson: Lesson = { ...old, blame };
  return typeof fix === "string" ? { ...lesson, ...checkedFix(withoutLogins(fix), blame) } : lesson;
}

function checkedFix(fix: string, blame: Blame): Pick<Lesson, "fix" | "fixOnlyForReading"> {
  const { kind, word, via, program, subcommand } = blame;
  const words = fix.split(/,? /);
  const hasRespelling = words.some((other) => isRespelling(kind === "skill" ? other.replace(/.*:/, "") : other, word));
  if (!isAboutShell(blame)) return hasRespelling || isRespelling(fix, program) ? { fix } : {};
  if (words.some((other) => other === "#" || (isDrastic(other) && !blamedWords(blame).includes(other)))) return {};
  if (kind === "program") {
    // It may have been started by a runner of up to two words, such as `uv run` or `python3 -m`.
    const start = wordsToStart(program, words.slice(0, 3));
    const isProvided = start > 0 && (onlyProvides(words[0] ?? "") || program.startsWith(`${words[0]}-`));
    return start === 1 || isProvided ? { fix: withoutValues(words, start, blame) } : {};
  }
  const scope = [...via, program, ...subcommand];
  if (!sameWords(words.slice(0, scope.length), scope) || kind === "operand") return {};
  if (hasRespelling) return { fix: withoutValues(words, scope.length, blame) };
  // The subcommand says that it only reads, or the new flag does, as `--show-current` in place of `--current`.
  const newFlag = words.find((other) => other.endsWith(`-${withoutDashes(word)}`));
  const verbs = [subcommand.at(-1), newFlag?.split("-")[2]];
  const onlyReads = (kind === "flag" || kind === "field") && !words.some(namesChange) &&
    verbs.some((verb = "") => onlyShows(verb));
  return onlyReads ? { fix: withoutValues(words, scope.length, blame, true), fixOnlyForReading: true } : {};
}

/** Beyond the words before `end`, any value may have come from a variable, and any flag may make the call do more. */
function withoutValues(words: readonly string[], end: number, { word, carrier }: Blame, keepsFlags = false): string {
  const isSafe = (other: string, index: number) => {
    const before = words[index - 1] ?? "";
    return index < end || other === carrier || isRespelling(other, word) || (keepsFlags && FLAG.test(other)) ||
      (before === carrier && /^[A-Za-z]+(?:,[A-Za-z]+)+$/.test(other)) ||
      (!before.startsWith("-") && FILE_OR_NUMBER.test(other));
  };
  return withoutRepeatedGaps(words.map((other, index) => isSafe(other, index) ? other : ELIDED)).join(" ");
}
