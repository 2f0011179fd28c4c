// How each command of a shell call ended. A harness reports only one exit status, which a pipe or a `;` makes that of the
// last command. For the others, the output has to tell.
import type { Command } from "../shell/command.ts";
import { followsPassOf } from "../shell/flow.ts";
import { verbsOf } from "../shell/typed.ts";
import {
  authorsOfCheck,
  authorsOfError,
  type Ending,
  type Evidence,
  isScaffolding,
  runsTests,
  showsItsEnd,
  showsText,
  speaksAs,
} from "./authors.ts";
import { meaning, type Sign } from "./wording.ts";

const isFailedCheck = meaning("tests failed", "test run failed", "check failed", "task failed");
const isPassedCheck = meaning("tests passed", "check passed");

export interface Endings {
  /** A command has no entry if it has not ended. */
  ofCommand: Map<Command, Ending>;
  /** It also holds when it is not clear which command failed. */
  hasFailure: boolean;
}

/** @param blamed The commands that have a word which the output rejects. */
export function endingsOf(
  evidence: Evidence,
  blamed: readonly Command[],
): Endings {
  const { commands, status, signs } = evidence;
  const awaited = commands.filter(({ background }) => !background);
  const ofCommand = new Map(awaited.map((command): [Command, Ending] => [
    command,
    isProvenByStatus(command, evidence) ? "passed" : "unknown",
  ]));
  const open = () => awaited.filter((command) => !command.wraps && ofCommand.get(command) === "unknown");
  const mark = (marked: readonly Command[], ending: Ending) =>
    marked.forEach((command) => ofCommand.set(command, ending));
  const verdicts = verdictsOn(open(), evidence);
  let hasFailure = blamed.length > 0 || verdicts.hasFailure;

  // A rejected word outweighs any verdict. A passing test may well print "error:", so a plain error is heeded
  // only for a command on which there is no verdict.
  for (const [command, ending] of verdicts.ofCommand) ofCommand.set(command, ending);
  mark(awaited.filter((command) => blamed.some((other) => other === command || isAround(other, command))), "failed");
  for (const sign of distinct(signs.filter(meaning("error", "shell error")))) {
    const authors = authorsOfError(sign, open().filter((command) => !verdicts.ofCommand.has(command)), evidence);
    hasFailure ||= authors.length > 0;
    // In a failed call, any command may have printed a bare "error:". And where the harness never reports a status, a
    // command that always prints one could never be shown to have passed.
    const isSure = status === "passed" || sign.speaker || sign.wording.means === "shell error";
    if (authors.length === 1 && isSure) mark(authors, "failed");
  }
  if (status === "failed") placeFailure(awaited, ofCommand);

  // A wrapper stands before what it starts, so going backwards settles the inner ones first.
  for (const wrapper of awaited.filter(({ wraps }) => wraps).toReversed()) {
    const inner = awaited.filter(({ parent }) => parent === wrapper).map((command) => ofCommand.get(command));
    if (ofCommand.get(wrapper) !== "unknown" || inner.length === 0) continue;
    if (inner.includes("failed")) ofCommand.set(wrapper, "failed");
    else if (inner.every((ending) => ending === inner[0])) {
      inner[0] ? ofCommand.set(wrapper, inner[0]) : ofCommand.delete(wrapper);
    }
  }
  return { ofCommand, hasFailure };
}

/** What test runners, linters and build tools say of these commands. A command on which they disagree is `unknown`. */
function verdictsOn(suspects: readonly Command[], evidence: Evidence): Endings {
  const { commands, signs } = evidence;
  const ofCommand = new Map<Command, Ending>();
  const passes = distinct(signs.filter(isPassedCheck)).map((sign) => ({
    sign,
    authors: authorsOfCheck(sign, suspects, evidence),
  }));
  const passesOf = (command: Command) =>
    passes.filter(({ authors }) => authors.includes(command)).map(({ sign }) => sign);
  let [hasFailure, isUnplaced] = [false, false];
  for (const sign of distinct(signs.filter(isFailedCheck))) {
    const authors = authorsOfCheck(sign, suspects, evidence).filter((command) => {
      const own = passesOf(command);
      // A test runner that reports a pass has only logged what looks like a compiler's error.
      if (
        meaning("check failed")(sign) && own.some((pass) => meaning("tests passed")(pass) && speaksAs(command, pass))
      ) return false;
      // Beside a pass, the failure may be in a log that the call shows too.
      const mayBeQuoted = own.length > 0 && command.writes.length === 0 && commands.some(showsText);
      if (mayBeQuoted) ofCommand.set(command, "unknown");
      return !mayBeQuoted;
    });
    hasFailure ||= authors.length > 0;
    if (areAlike(authors)) authors.forEach((command) => ofCommand.set(command, "failed"));
    else isUnplaced ||= authors.length > 0;
  }
  for (const { authors } of passes) {
    for (const command of authors.filter((command) => !ofCommand.has(command))) {
      ofCommand.set(command, !isUnplaced && areAlike(authors) && showsItsEnd(command, evidence) ? "passed" : "unknown");
    }
  }
  return { ofCommand, hasFailure };
}

/** Whether the exit status shows that the command passed, whatever the output quotes. */
export function isProvenByStatus({ passesWithCall }: Command, { status }: Pick<Evidence, "status">): boolean {
  return status === "passed" && passesWithCall;
}

/** A wrapper stands before the command that it starts, but has not finished by then. */
export function isAround(wrapper: Command, command: Command | undefined): boolean {
  return command?.parent !== undefined && (command.parent === wrapper || isAround(wrapper, command.parent));
}

/** The call has failed. In `a && b && c`, those before the culprit have passed, and those after it never started. */
function placeFailure(commands: readonly Command[], ofCommand: Map<Command, Ending>): void {
  const chain = commands.filter(({ passesWithCall, wraps }) => passesWithCall && !wraps);
  const culprit = chain.findIndex((command) => ofCommand.get(command) === "failed");
  const failed = chain[culprit];
  if (!failed) {
    // Whichever one failed, the last has not passed.
    const last = chain.findLast((command) => !isScaffolding(command));
    // In `a || b`, both have failed.
    const alternatives = commands.slice(commands.findLastIndex(({ joiner }) => joiner !== "||"));
    for (const command of last ? [last] : alternatives) ofCommand.set(command, "failed");
    return;
  }
  for (const [at, command] of chain.entries()) {
    if (followsPassOf(command, failed)) ofCommand.set(command, "passed");
    else if (ofCommand.get(command) === "unknown" && chain.slice(culprit + 1, at + 1).some(followsAnd)) {
      ofCommand.delete(command);
    }
  }
}

const followsAnd = ({ joiner, parent }: Command): boolean =>
  joiner === "&&" || parent !== undefined && followsAnd(parent);

/** Runs of one tool, as in `pytest a; pytest b`, share a verdict, since nothing tells their output apart. */
function areAlike(commands: readonly Command[]): boolean {
  return new Set(commands.map((command) => `${command.program} ${runsTests(command) || verbsOf(command).slice(0, 2)}`))
    .size === 1;
}

/** A compiler prints the same wording hundreds of times. */
function distinct(signs: readonly Sign[]): Sign[] {
  return signs.filter((sign, at) =>
    signs.findIndex(({ wording, speaker }) => wording === sign.wording && speaker === sign.speaker) === at
  );
}
