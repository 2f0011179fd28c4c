// The files that a command reads or changes, as far as its words and its description tell.
import { flagsNamed, hasFlag } from "./arguments.ts";
import { filesWrittenIn } from "./code.ts";
import { type Command, UNKNOWN, type Word, word } from "./command.ts";
import { allRolesOf, effectOf } from "./effects.ts";
import { withKnownStart } from "./folder.ts";
import { PATCHED_FILE } from "./patch.ts";
import { listed, type Program, type Role } from "./program.ts";

/** A file or folder that a command names. */
export interface NamedFile {
  /** As it was given. */
  path: string;
  /** The folder that a relative path starts from. `UNKNOWN` for a word that may not be a path at all. */
  folder: string;
  role: Exclude<Role, "text" | "mention">;
}

const LOOKS_LIKE_PATH = /^(?!\w+:\/\/)\S*(?:[/\\]|\.[A-Za-z])/;
/** In any program, these name a file to leave out or to read. */
const UNCHANGED_FILE_FLAGS = "--exclude --extend-exclude --ignore --ignore-path --ignore-pattern --config --input";
const NAMES_A_CHECK = /(?<![a-z])(?:tests?|verify|validate|scan)(?![a-z])|(?:check|lint)(?![a-z])/;
const NAMES_A_FIX = /fix|write|update|in-?place|^-[iuw]$/;
const FILE_IN_DIFF = /^\+\+\+ (?:b\/)?([^\t\r\n]+)/gm;
const BRACES = /\{([^{}]*,[^{}]*)\}/;
const MAX_EXPANSIONS = 64;

/** `commands` are all the commands of the call. One of them, such as `find`, may supply this one's files. */
export function filesOf(command: Command, commands: readonly Command[]): NamedFile[] {
  const { folder, shellFolder, description, reads, writes } = command;
  const roles = allRolesOf(command);
  const acts = effectOf(command) === "acts";
  const outputs = command.flags.flatMap(({ name, value }) => listed(description.output_flags, name) && value || []);
  const undescribed = onlyChecks(command) ? "used" : "changed";
  for (const { name, value, index } of command.flags) {
    if (listed(UNCHANGED_FILE_FLAGS, name) && value === command.args[index + 1]) roles.set(index + 1, "used");
  }
  const named = [
    ...command.operands.slice(command.subcommandLength).map((given) => ({ given, role: roles.get(given.index) })),
    ...outputs.map((given) => ({ given, role: "destination" as const })),
    ...editedBy(command).map((path) => ({ given: word(path), role: "changed" as const })),
  ].flatMap(({ given, role }): NamedFile[] => {
    if (role === "text" || role === "mention" || given.value === "") return [];
    return (listedFor(given, command, commands) ?? pathsIn(given)).map((path) => ({
      path,
      // `make test` in a folder does not change a file called `test` there.
      folder: role !== undefined || LOOKS_LIKE_PATH.test(path) ? folder : UNKNOWN,
      role: acts ? role ?? undescribed : "read",
    }));
  });
  // A destination that is a folder receives each source under its own name.
  const destination = named.find(({ role }) => role === "destination");
  const received = named.filter(({ role }) => role === "read" || role === "tree").flatMap(({ path }): NamedFile[] =>
    destination ? [{ path: `${destination.path}/${path.split(/[\\/]/).at(-1)}`, folder, role: "destination" }] : []
  );
  return [
    ...named,
    ...received,
    ...writes.map((path): NamedFile => ({ path, folder: shellFolder, role: "changed" })),
    ...(reads ? [{ path: reads, folder: shellFolder, role: "read" as const }] : []),
  ];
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

function editedBy({ description: { edits }, args, stdin = "", code = [] }: Command): string[] {
  if (!edits) return [];
  if (edits === "of") return args.flatMap(({ value }) => /^of=(.+)/.exec(value)?.[1] ?? []);
  if (edits === "code") return code.flatMap(filesWrittenIn);
  const texts = [...args.map(({ value }) => value), stdin];
  return texts.flatMap((text) => [...text.matchAll(PATCHED_FILE), ...text.matchAll(FILE_IN_DIFF)]).map((
    [, path = ""],
  ) => path);
}
