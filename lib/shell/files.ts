// The files that a command reads or changes, as far as its words and its description tell.
import { flagsNamed, hasFlag, isTextFlag } from "./arguments.ts";
import { type Change, type ChangedLines, linesOf, unseenChange } from "./change.ts";
import { filesWrittenIn } from "./code.ts";
import { type Command, UNKNOWN, type Word, word } from "./command.ts";
import { allRolesOf, effectOf } from "./effects.ts";
import { withKnownStart } from "./folder.ts";
import { readPatch } from "./patch.ts";
import { listed, type Program, type Role } from "./program.ts";
import { linesOfSedScript } from "./sed.ts";

/** A file or folder that a command or a tool names. */
export interface NamedFile {
  /** As it was given. */
  path: string;
  /** The folder that a relative path starts from. `UNKNOWN` for a word that may not be a path at all. */
  folder: string;
  role: Exclude<Role, "text" | "mention">;
  /** Absent for a file that is only read or used. */
  change?: Change;
}

const LOOKS_LIKE_PATH = /^(?!\w+:\/\/)\S*(?:[/\\]|\.[A-Za-z])/;
/** In any program, these name a file to leave out or to read. */
const UNCHANGED_FILE_FLAGS = "--exclude --extend-exclude --ignore --ignore-path --ignore-pattern --config --input";
const NAMES_A_CHECK = /(?<![a-z])(?:tests?|verify|validate|scan)(?![a-z])|(?:check|lint)(?![a-z])/;
const NAMES_A_FIX = /fix|write|update|in-?place|^-[iuw]$/;
/** A variable or a substitution, whose value only running the call may show. */
const EXPANSION = /\$[\w({]/;
const BRACES = /\{([^{}]*,[^{}]*)\}/;
const MAX_EXPANSIONS = 64;

/** `commands` are all the commands of the call. One of them, such as `find`, may supply this one's files. */
export function filesOfCommand(command: Command, commands: readonly Command[]): NamedFile[] {
  const { folder, shellFolder, description, reads, writes } = command;
  const roles = allRolesOf(command);
  const acts = effectOf(command) === "acts";
  const outputs = command.flags.flatMap(({ name, value }) => listed(description.output_flags, name) && value || []);
  const undescribed = onlyChecks(command) ? "used" : "changed";
  for (const { name, value, index } of command.flags) {
    if (listed(UNCHANGED_FILE_FLAGS, name) && value === command.args[index + 1]) roles.set(index + 1, "used");
  }
  const own = changeToOperands(command, roles);
  const unseen = unseenChange("unknown");
  const named = [
    ...command.operands.slice(command.subcommandLength)
      .map((given) => ({ given, role: roles.get(given.index), change: own })),
    ...outputs.map((given) => ({ given, role: "destination" as const, change: unseen })),
    ...editedBy(command).map(({ path, change = unseen }) => ({ given: word(path), role: "changed" as const, change })),
  ].flatMap(({ given, role: described, change }): NamedFile[] => {
    if (described === "text" || described === "mention" || given.value === "") return [];
    const role = acts ? described ?? undescribed : "read";
    const isFile = described !== undefined || description.prints === "files";
    return (listedFor(given, command, commands) ?? pathsIn(given)).map((path) => ({
      path,
      // `make test` in a folder does not change a file called `test` there.
      folder: isFile || LOOKS_LIKE_PATH.test(path) ? folder : UNKNOWN,
      role,
      change: role === "read" || role === "used" ? undefined : role === "destination" ? unseen : change,
    }));
  });
  // A destination that is a folder receives each source under its own name.
  const destination = named.find(({ role }) => role === "destination");
  const received = named.filter(({ role }) => role === "read" || role === "tree").flatMap(({ path }) =>
    destination ? [{ ...destination, path: `${destination.path}/${path.split(/[\\/]/).at(-1)}`, folder }] : []
  );
  return [
    ...named,
    ...received,
    ...writes.map((path): NamedFile => ({
      path,
      folder: shellFolder,
      role: "changed",
      change: redirection(command, path),
    })),
    ...(reads ? [{ path: reads, folder: shellFolder, role: "read" as const }] : []),
  ];
}

function changeToOperands(command: Command, roles: ReadonlyMap<number, Role>): Change {
  const { description: { change: kind = "unknown", edits, carries }, args, stdin } = command;
  const wordsWith = (role: Role) => args.filter((_, index) => roles.get(index) === role).map(({ value }) => value);
  if (edits === "sed") {
    const scripts = command.flags.flatMap(({ name, value }) => isTextFlag(command, name) && value?.value || []);
    return { kind, lines: () => linesOfSedScript((scripts.length > 0 ? scripts : wordsWith("mention")).join("\n")) };
  }
  if (kind === "unknown" || kind === "delete" || carries !== "input") return unseenChange(kind);
  // PowerShell's `Set-Content` may be given its text as an argument.
  const text = () => stdin || flagsNamed(command, "-Value")[0]?.value?.value || wordsWith("text").join("\n");
  return { kind, lines: () => linesWritten(kind, text()) };
}

function redirection({ operators, output }: Command, path: string): Change {
  const operator = String(operators?.[path]);
  const kind = operator.endsWith(">>") ? "edit" : "write";
  // What a command prints does not go to the file that takes its errors.
  return { kind, lines: () => linesWritten(kind, /^[2-9]/.test(operator) ? "" : output) };
}

/** The lines of a text that replaces a file or, with `edit`, is appended to it. Empty text means "not known". */
function linesWritten(kind: Change["kind"], text = ""): ChangedLines {
  return {
    ...text && { added: linesOf(text) },
    ...kind === "edit" && { removed: [] },
    ...EXPANSION.test(text) && { isPartial: true },
  };
}

/**
 * Whether a command never changes the files that it is given. True of `pytest`. False of `eslint` and `black --check`,
 * because adding or removing a flag would make them write.
 */
export function leavesItsFiles(command: Command, files: readonly NamedFile[]): boolean {
  const changes = (role: Role | undefined) => role === "changed" || role === "tree" || role === "destination";
  const affectsFiles = ([flags, { effect, operands, flag_roles = {} }]: [string, Program]) =>
    effect === "acts" || [operands, ...Object.values(flag_roles)].some(changes) ||
    (effect ?? operands) !== undefined && hasFlag(command, flags);
  return !files.some(({ path, role }) => changes(role) && !command.writes.includes(path)) &&
    !Object.entries(command.description.with_flags ?? {}).some(affectsFiles);
}

/** Whether a program's name, or that of its task, says that it is a check: `xmllint`, `mise run test:unit`. */
function onlyChecks({ program, operands, flags }: Command): boolean {
  const tasks = operands.slice(0, 2).map(({ value }) => value).filter((text) => !LOOKS_LIKE_PATH.test(text));
  const names = [program, ...tasks];
  return names.some((name) => NAMES_A_CHECK.test(name)) &&
    ![...names, ...flags.map(({ name }) => name)].some((name) => NAMES_A_FIX.test(name));
}

/** The paths that one word stands for, as `src/{a,b}` does for two. */
function pathsIn(given: Word): string[] {
  const paths = [withKnownStart(given)];
  if (!BRACES.test(given.unquoted ?? "")) return paths;
  for (let at = 0; at < paths.length && paths.length < MAX_EXPANSIONS;) {
    const path = paths[at] ?? "";
    const choices = BRACES.exec(path)?.[1]?.split(",", MAX_EXPANSIONS);
    if (choices) paths.splice(at, 1, ...choices.map((choice) => path.replace(BRACES, () => choice)));
    else at++;
  }
  return paths;
}

/** What a placeholder stands for after `find DIR -exec` or `find DIR | xargs`: some file under that folder. */
function listedFor({ value }: Word, command: Command, commands: readonly Command[]): string[] | undefined {
  const { parent } = command;
  if (!parent || (value !== "{}" && value !== UNKNOWN)) return undefined;
  const lister = parent.description.prints === "paths" ? parent : commands[commands.indexOf(parent) - 1];
  if (lister?.description.prints !== "paths" || (lister !== parent && !lister.pipedTo.includes(parent))) {
    return undefined;
  }
  const roles = allRolesOf(lister);
  const places = lister.operands.slice(lister.subcommandLength).filter(({ index, value }) =>
    roles.get(index) !== "mention" && (value.includes("/") || !lister.flags.some((flag) => flag.index === index - 1))
  );
  const excludes = lister.args.some(({ value }) => listed("! -not -prune", value));
  const name = !excludes && flagsNamed(lister, "-name")[0]?.value?.value || "…";
  return (places.length > 0 ? places.map(({ value }) => value) : ["."]).map((place) => `${place}/…/${name}`);
}

/** The files that a command is told to change by something other than its operands. */
function editedBy(
  { description: { edits }, args, stdin = "", code = [] }: Command,
): { path: string; change?: Change }[] {
  const words = args.map(({ value }) => value);
  if (edits === "patch") return [...words, stdin].flatMap(readPatch);
  if (edits === "code") return code.flatMap(filesWrittenIn).map((path) => ({ path }));
  return edits === "of" ? words.filter((text) => /^of=./.test(text)).map((text) => ({ path: text.slice(3) })) : [];
}
