// Whether a line that rejects a word is the command's own complaint, or only text that the call shows: a log, a comment
// on an issue, or what a test printed. In doubt it is taken for shown text, since a false lesson misleads every session.
import { type Command, programName } from "../shell/command.ts";
import { downstreamOf, onlyShows, rolesOf } from "../shell/effects.ts";
import { listed } from "../shell/program.ts";
import { verbsOf } from "../shell/typed.ts";
import { type Evidence, linesKeptBy, onlyLooks, showsText } from "./authors.ts";
import { isProvenByStatus } from "./endings.ts";

/** A refusal that has no usage beside it stands this few lines from the start or the end of the output. */
const NEAR_AN_END = 2;
/** What a program prints after refusing a word: how to call it, or what it would have taken. */
const OFFERS_HELP =
  /usage|\bhelp\b|available|did you mean|similar|\btip:|\bhint:|\bvalid\b|possible|one of|choose from|(?:flags|options|commands):/i;
const NAMES_LOG = /(?:^--?|[./])(?:logs?|out)\b|^logs$/;

export interface SuspectLine {
  /** Which line of the output it is. */
  at: number;
  /** The program that the line names as its author. */
  speaker: string | undefined;
  /** The opening words of the usage line beside it: the program and its subcommand. */
  usage: string[];
}

/**
 * Exit 0 makes shown text very likely, but not certain: some programs and some harnesses report it for a command that
 * was refused.
 */
export function isQuoted(line: SuspectLine, command: Command, evidence: Evidence): boolean {
  const { at, usage } = line;
  const { commands, lines, status } = evidence;
  const isKnownToShow = onlyLooks(command);
  const shows = isKnownToShow || verbsOf(command).slice(0, 2).some(onlyShows);
  // A command that does work may report its progress first, and the refusal then ends its output.
  const isClosing = !shows && at >= lines.findLastIndex(Boolean) - NEAR_AN_END;
  const isInMiddle = at > NEAR_AN_END && usage.length === 0 && !isClosing;
  if (isProvenByStatus(command, evidence)) {
    return isInMiddle || isKnownToShow || (shows && !hasHelp(line, evidence)) || commands.some(showsText);
  }
  if (status !== "failed" && (wasPickedOut(line, command, shows, evidence) || showsOtherLog(command, evidence))) {
    return true;
  }
  const isOnlySource = commands.every((other) => other === command || other.joiner === "|" || other.description.moves);
  if (isOnlySource && shows && status !== "failed" && opensLongerText(line, command, evidence)) return true;
  return isOnlySource && usage.length === 0 &&
    (isKnownToShow ? at > 0 : shows && command.pipedTo.length > 0 && isInMiddle);
}

/** Whether the output can tell against none of the commands: all have passed, and `isQuoted` would hold for any line. */
export function isAllQuoted(call: Pick<Evidence, "commands" | "status">): boolean {
  const { commands } = call;
  return commands.every((command) => isProvenByStatus(command, call)) &&
    (commands.every(onlyLooks) || commands.some(showsText));
}

function hasHelp({ at, usage }: SuspectLine, { lines }: Evidence): boolean {
  return usage.length > 0 || lines.slice(at).some((text) => OFFERS_HELP.test(text));
}

/** A command that was refused has nothing to show, so only help or another complaint can follow its refusal. */
function opensLongerText(line: SuspectLine, command: Command, evidence: Evidence): boolean {
  const { lines, signs } = evidence;
  // A filter such as `wc` or `jq` adds lines of its own, and each turn of a loop may fare differently.
  const showsAsItIs = downstreamOf(command).every(({ program }) => listed("head tail cat tee less", program));
  const runsOnce = evidence.commands.filter(({ program }) => program === command.program).length === 1 &&
    !/\b(?:for|while)\b/.test(evidence.line);
  const goesOn = lines.some((text, at) => at > line.at && /\p{L}/u.test(text) && !signs.some((sign) => sign.at === at));
  return showsAsItIs && runsOnce && goesOn && !hasHelp(line, evidence);
}

/** Whether a filter may have taken the line from the middle of a longer text, so that its place says nothing. */
function wasPickedOut(
  { at, speaker, usage }: SuspectLine,
  command: Command,
  shows: boolean,
  evidence: Evidence,
): boolean {
  const { commands, lines } = evidence;
  // What only shows text and names itself in a complaint, as `cat` does, has not read that line somewhere.
  if (shows && programName(speaker ?? "") === command.program) return false;
  // A command that is searched through prints more than a refusal. A program that is missing cannot be such a search.
  const isAskedFor = commands.some((other) => other !== command && searchesFor(other, lines[at] ?? ""));
  const skipsStart = (filter: Command) => {
    const kept = linesKeptBy(filter);
    if (filter.program === "tail") return kept === undefined || lines.findLastIndex(Boolean) + 1 >= kept;
    if (filter.program === "sed") return !filter.operands.some(({ value }) => /^(?:1,|s\W)/.test(value));
    return listed("awk sort uniq tac", filter.program);
  };
  return isAskedFor || (shows && usage.length === 0 && downstreamOf(command).some(skipsStart));
}

/** Whether the command is a search, and the line has the words of one of its patterns. */
function searchesFor(command: Command, line: string): boolean {
  if (!command.description.searches || command.flags.some(({ name }) => name === "-v")) return false;
  const patterns = [...rolesOf(command)].flatMap(([at, role]) =>
    role === "mention" ? command.args[at]?.value ?? [] : []
  );
  return patterns.flatMap((pattern) => pattern.toLowerCase().split("|")).some((choice) =>
    choice.replace(/\\\w/g, " ").match(/[a-z]{3,}/g)?.every((word) => line.toLowerCase().includes(word))
  );
}

/** Whether another command prints a log, which is where such lines are found. */
function showsOtherLog(command: Command, { commands }: Evidence): boolean {
  const written = commands.flatMap(({ writes }) => writes);
  return commands.some((other) =>
    other !== command && showsText(other) && !downstreamOf(other).includes(command) &&
    other.args.some(({ value }) => NAMES_LOG.test(value) && !written.includes(value))
  );
}
