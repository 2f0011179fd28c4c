// How each command of a shell call ended. A harness reports only one exit status, which a pipe or a `;` makes that of the
// last command. For the others, the output has to tell.
import { type Command, programName } from "../shell/command.ts";
import { effectOf } from "../shell/effects.ts";
import { listed } from "../shell/program.ts";
import { verbsOf } from "../shell/typed.ts";
import { meaning, type Sign } from "./wording.ts";

export type Ending = "passed" | "failed" | "unknown";

/** All that is known of a finished shell call. */
export interface Evidence {
  line: string;
  commands: readonly Command[];
  /** What the harness says of the whole call. */
  status: Ending;
  /** The output's lines, and those of them that have a wording. */
  lines: readonly string[];
  signs: readonly Sign[];
}

const SHOWS_TEXT = "cat head tail sed awk grep rg bat curl ssh";
/** These keep the end of their input, where a tool sums up. */
const KEEPS_THE_END = "tail tee cat";
const TEST_RUNNER = /test|spec|jest|mocha|bats|phpunit/;

const isFailedCheck = meaning("tests failed", "test run failed", "check failed", "task failed");
const isPassedCheck = meaning("tests passed", "check passed");
const isAboutTests = meaning("tests failed", "test run failed", "tests passed");

/**
 * A command has no entry if it has not ended. `hasFailure` also holds when it is not clear which command failed.
 *
 * @param blamed The commands that have a word which the output rejects.
 */
export function endingsOf(
  evidence: Evidence,
  blamed: readonly Command[],
): { ofCommand: Map<Command, Ending>; hasFailure: boolean } {
  const { commands, status, signs } = evidence;
  const awaited = commands.filter(({ background }) => !background);
  const ofCommand = new Map(awaited.map((command): [Command, Ending] => [
    command,
    isProvenByStatus(command, evidence) ? "passed" : "unknown",
  ]));
  const open = () => awaited.filter((command) => !command.wraps && ofCommand.get(command) === "unknown");
  const mark = (marked: readonly Command[], ending: Ending) =>
    marked.forEach((command) => ofCommand.set(command, ending));
  let hasFailure = blamed.length > 0;

  // The surest evidence comes first. A passing test may well print "error:", so a plain error counts last.
  const suspects = open();
  mark(awaited.filter((command) => blamed.some((other) => other === command || isAround(other, command))), "failed");
  for (const sign of distinct(signs.filter(isFailedCheck))) {
    const authors = authorsOfCheck(sign, suspects, commands);
    hasFailure ||= authors.length > 0;
    if (areAlike(authors)) mark(authors, "failed");
  }
  for (
    const sign of hasFailure && !ofCommand.values().some((ending) => ending === "failed")
      ? []
      : distinct(signs.filter(isPassedCheck))
  ) {
    const authors = authorsOfCheck(sign, suspects, commands);
    if (areAlike(authors)) {
      mark(authors.filter((command) => open().includes(command) && showsItsEnd(command, commands)), "passed");
    }
  }
  for (const sign of distinct(signs.filter(meaning("error", "shell error")))) {
    const authors = authorsOfError(sign, open(), evidence);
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

/** Whether the exit status shows that the command passed, whatever the output quotes. */
export function isProvenByStatus({ passesWithCall }: Command, { status }: Evidence): boolean {
  return status === "passed" && passesWithCall;
}

/** A wrapper stands before the command that it starts, but has not finished by then. */
export function isAround(wrapper: Command, command: Command | undefined): boolean {
  return command?.parent !== undefined && (command.parent === wrapper || isAround(wrapper, command.parent));
}

export function runsTests(command: Command): boolean {
  const words = [command.program, ...verbsOf(command).slice(0, 2)];
  return effectOf(command) === "acts" && words.some((word) => !/[/.]/.test(word) && TEST_RUNNER.test(word));
}

/** Whether it prints a file, a page or a log, which may quote any error. */
export function showsText({ program, joiner, args, writes }: Command): boolean {
  return joiner !== "|" && writes.length === 0 &&
    (listed(SHOWS_TEXT, program) || args.some(({ value }) => /^(?:logs|--log)\b/.test(value)));
}

/** The call has failed. In `a && b && c`, those before the culprit have passed, and those after it never started. */
function placeFailure(commands: readonly Command[], ofCommand: Map<Command, Ending>): void {
  const chain = commands.filter(({ passesWithCall, wraps }) => passesWithCall && !wraps);
  const culprit = chain.findIndex((command) => ofCommand.get(command) === "failed");
  if (culprit < 0) {
    // Whichever one failed, the last has not passed.
    const last = chain.findLast((command) => !isScaffolding(command));
    // In `a || b`, both have failed.
    const alternatives = commands.slice(commands.findLastIndex(({ joiner }) => joiner !== "||"));
    for (const command of last ? [last] : alternatives) ofCommand.set(command, "failed");
    return;
  }
  for (const [at, command] of chain.entries()) {
    if (at < culprit) ofCommand.set(command, "passed");
    else if (ofCommand.get(command) === "unknown" && chain.slice(culprit + 1, at + 1).some(followsAnd)) {
      ofCommand.delete(command);
    }
  }
}

const followsAnd = ({ joiner, parent }: Command): boolean =>
  joiner === "&&" || parent !== undefined && followsAnd(parent);

/** `cd`, `echo` and the like all but never fail. */
function isScaffolding({ program, description }: Command): boolean {
  return description.moves !== undefined || description.carries === "arguments" ||
    program === "" || listed("export set unset sleep true", program);
}

/** The commands that most likely printed a checker's verdict. A script or a task may have run any checker. */
function authorsOfCheck(sign: Sign, suspects: readonly Command[], all: readonly Command[]): Command[] {
  const acting = suspects.filter((command) =>
    effectOf(command) === "acts" && !isScaffolding(command) && !showsText(command)
  );
  const named = suspects.filter(({ program }) => sign.wording.programs?.includes(program));
  // In `npm test > log; tail log`, the text that is shown is the command's own.
  const possible = named.length > 0 ? named : acting.filter(({ writes }) => writes.length > 0 || !all.some(showsText));
  const byName = meaning("task failed")(sign)
    ? possible
    : narrowed(possible, (command) => runsTests(command) === isAboutTests(sign));
  // `mkdir` and the like say nothing about code.
  return narrowed(byName, ({ pipedTo, writes }) => pipedTo.length + writes.length > 0);
}

function authorsOfError(sign: Sign, suspects: readonly Command[], { commands, lines, line }: Evidence): Command[] {
  const { speaker, wording, at } = sign;
  const named = suspects.filter(({ program }) => program === programName(speaker ?? ""));
  if (speaker && named.length > 0) return named;
  // A shell's own complaint ends in the word of the call that it is about.
  const lastWord = lines[at]?.split(" ").at(-1) ?? "";
  const having = suspects.filter(({ args }) => args.some(({ value }) => value === lastWord));
  if (wording.means === "shell error" && (having.length > 0 || line.includes(lastWord))) {
    return having.length > 0 ? having : [...suspects];
  }
  if (commands.some(showsText)) return [];
  return suspects.filter((command) =>
    !isScaffolding(command) && (command.joiner !== "|" || effectOf(command) === "acts")
  );
}

/** Whether nothing after the command may have cut off or filtered out a failure. */
function showsItsEnd(command: Command, all: readonly Command[]): boolean {
  const viewers = command.writes.length > 0 ? all.filter(showsText) : command.pipedTo;
  return viewers.every((viewer) =>
    listed(KEEPS_THE_END, viewer.program) && showsItsEnd({ ...viewer, writes: [] }, all)
  );
}

/** Runs of one tool, as in `pytest a; pytest b`, share a verdict, since nothing tells their output apart. */
function areAlike(commands: readonly Command[]): boolean {
  return new Set(commands.map((command) => `${command.program} ${runsTests(command) || verbsOf(command).slice(0, 2)}`))
    .size === 1;
}

function narrowed(commands: Command[], wanted: (command: Command) => boolean): Command[] {
  return commands.some(wanted) ? commands.filter(wanted) : commands;
}

/** A compiler prints the same wording hundreds of times. */
function distinct(signs: readonly Sign[]): Sign[] {
  return signs.filter((sign, at) =>
    signs.findIndex(({ wording, speaker }) => wording === sign.wording && speaker === sign.speaker) === at
  );
}
