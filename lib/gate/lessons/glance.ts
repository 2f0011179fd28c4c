// Quick tests that parse nothing, and pass over most calls. On the hook's path: no `node:` imports here.
import { commandLine, type ToolCall } from "../../event/call.ts";
import type { ErrorFormat } from "../../rules/error-format.ts";
import { type Blame, isAboutShell, withoutDashes } from "./blame.ts";
import type { Lesson, Witness } from "./lesson.ts";

/** An error stands at the start or the end of a long output. */
const READ_FROM_EACH_END = 16_000;

/** Every built-in format needs one of these words, so most output is passed over with a single search. */
export const MAY_BLAME =
  /not (?:found|recogni|a |defined|supported|find|exist|know|contain|expected|installed|an option)|unknown|unrecogni|unexpected|unsupported|invalid|illegal|missing|to spawn|bad |incorrect|switch: |did not match|nonexistent|cannot be found|not allowed|extra inputs|too many|at most|no (?:such|task|rule|module|library|\w+ target|command|version is)|n't (?:find|know|expected|a |have a resource)|none of|not be found|replaced by "--/i;

export function endsOf(output: string): string {
  return output.length > 2 * READ_FROM_EACH_END
    ? `${output.slice(0, READ_FROM_EACH_END)}\n${output.slice(-READ_FROM_EACH_END)}`
    : output;
}

/** False if the output can blame no word. `own` are a workspace's own formats. */
export function mayBlame(output: string, own: readonly ErrorFormat[]): boolean {
  return own.length > 0 || MAY_BLAME.test(endsOf(output));
}

/** False if the call cannot be about this blame. */
export function mayConcern(call: ToolCall, line: string, blame: Blame): boolean {
  if (!isAboutShell(blame)) return call.tool === blame.program;
  return line.includes(programOf(blame)) && line.includes(needleOf(blame));
}

/** A lesson has `~` where a call may spell out a home folder, so only the end of a path is looked for. */
const lastNameIn = (path: string) => path.slice(path.lastIndexOf("/") + 1);
const programOf = ({ program }: Blame) => lastNameIn(program);
/** A flag's letter may stand in a cluster, away from the dash. */
const needleOf = ({ word }: Blame) => lastNameIn(word.slice(word.startsWith("-") ? 1 : 0));

/** The subcommands by which package managers install. */
export const INSTALLS = "install i ci add sync get upgrade update link tap";
const MAY_INSTALL = new RegExp(` (?:${INSTALLS.replaceAll(" ", "|")})\\b`);

export function mayInstall(line: string): boolean {
  return MAY_INSTALL.test(line);
}

export function awaitsFixFrom({ watching }: Lesson, { session, agent, now }: Witness): boolean {
  return watching?.session === session && watching.agent === agent && now <= watching.until;
}

/** The lessons that a finished call might disprove, or show the fix for. */
export function lessonsAtStake(lessons: readonly Lesson[], call: ToolCall, witness: Witness): Lesson[] {
  if (lessons.length === 0) return [];
  const line = commandLine(call) ?? "";
  const installs = mayInstall(line);
  const mayBring = ({ word, program, via }: Blame) =>
    via.length > 0 || line.includes(program) || line.includes(withoutDashes(word));
  return lessons.filter((lesson) =>
    awaitsFixFrom(lesson, witness) || mayConcern(call, line, lesson.blame) || (installs && mayBring(lesson.blame))
  );
}
