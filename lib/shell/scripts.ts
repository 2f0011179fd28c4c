// Which of the project's scripts or tasks a command runs, and in which packages, as its runner's description tells.
import { flatMapped, once } from "../sys/values.ts";
import { type Arguments, flagsNamed, parseArguments } from "./arguments.ts";
import { type Command, type Operand, type ScriptRun, word } from "./command.ts";
import { listed, type Program, type ScriptPlace } from "./program.ts";

/** A setting such as `CI=1`, or a number such as that of `make -j 4`. */
const NO_NAME = /^[\w.-]+=|^\d*$/;

/**
 * A command's `scripts` and `otherOperands`.
 *
 * @param parsed All of its arguments, those of a program that it may start included.
 */
export function readScripts(
  program: string,
  described: Program,
  parsed: Arguments,
): Pick<Command, "scripts" | "otherOperands"> {
  const scripts = scriptsIn(parsed);
  const [first] = scripts;
  if (!first) return {};
  const [head, ...rest] = parsed.operands;
  const runs = (...words: string[]) =>
    scriptsIn(parseArguments(program, described, words.map(word)))[0]?.typed === first.typed;
  if (!head || !described.subcommands?.run) return { scripts };
  const otherOperands = once(() => {
    if (!runs(first.typed) || !runs("run", first.typed)) return undefined;
    const isLong = parsed.subcommandLength === 1 && rest[0]?.value === first.typed;
    return isLong ? rest : [{ ...head, ...word("run") }, ...parsed.operands];
  });
  return { scripts, otherOperands };
}

/**
 * The packages that a command, or a runner around it, picks with a flag such as `pnpm --filter`. Each is as it was
 * typed: a name, a path or a pattern. With none, it works on its `folder`.
 */
export function packagesChosenFor(command: Command): string[] {
  const own = command.scripts?.flatMap(({ packages }) => packages) ?? [];
  const outer = command.parent ? packagesChosenFor(command.parent) : [];
  return [...new Set([...own, ...valuesOf(command, command.description.package_flags), ...outer])];
}

function scriptsIn(parsed: Arguments): ScriptRun[] {
  const { scripts: place, package_flags, flag_roles = {} } = parsed.description;
  if (!place) return [];
  // Where the flags are not known, their values are among the operands.
  const valued = usesOf(parsed, [package_flags, ...Object.keys(flag_roles)].join(" "));
  const isFlagValue = ({ index }: Operand) => valued.some(({ value }) => value === parsed.args[index]);
  const dashes = parsed.args.findIndex(({ value }) => value === "--");
  const operands = parsed.operands.slice(parsed.subcommandLength).filter((operand) =>
    !isFlagValue(operand) && !NO_NAME.test(operand.value) &&
    // After `--` come a script's own arguments, unless no script has been named yet.
    (dashes < 0 || operand.index < dashes || operand.index === dashes + 1 && place.from === "operand")
  );
  const [named] = place.package === "before" ? operands.splice(0, 1) : [];
  const packages = [...valuesOf(parsed, package_flags), ...named ? [named.value] : []];
  const after = place.package === "after" && operands[1] ? [operands[1].value] : [];
  return namesIn(parsed, operands, place).map((typed) => {
    const { name, owner } = splitName(typed, place);
    return { name, typed, packages: [...packages, ...after, ...owner ? [owner] : []] };
  });
}

function namesIn(parsed: Arguments, operands: readonly Operand[], place: ScriptPlace): string[] {
  const { from, name, except, flags, joiner } = place;
  if (from === "subcommand") return name ? [name] : [];
  const words = operands.map(({ value }) => value);
  if (from === "flags") {
    // In `nox -s lint test`, the flag takes every word up to the next flag.
    return usesOf(parsed, flags).flatMap(({ index, value }) => {
      const rest = parsed.args.slice(index + 1);
      const end = rest.findIndex((arg) => arg.value.startsWith("-"));
      return value ? [...new Set([value, ...end < 0 ? rest : rest.slice(0, end)])] : [];
    }).flatMap(({ value }) => value.split(","));
  }
  if (place.optional_run && words[0] === "run") return words.slice(1, 2);
  // Where the flags are not known, a word after one may be its value or the script.
  const certain = operands.findIndex(({ mayBeValue }) => !mayBeValue);
  const first = words.slice(0, certain < 0 ? undefined : certain + 1);
  if (first.some((text) => listed(except, text))) return [];
  return from === "operands" ? words : [...first, ...words.filter((_, at) => joiner && words[at - 1] === joiner)];
}

/** `:core:test` is the task `test` of `:core`, and `release[1.0]` is `release` with an argument. */
function splitName(typed: string, { package_until_first: first, package_until_last: last }: ScriptPlace) {
  const whole = typed.replace(/\[.*\]$/, "");
  const separator = first ?? last ?? "";
  const at = first ? whole.indexOf(first) : last ? whole.lastIndexOf(last) : -1;
  return at < 0 ? { name: whole } : { name: whole.slice(at + separator.length), owner: whole.slice(0, at) };
}

function usesOf(parsed: Arguments, flags = "") {
  return [...new Set(flatMapped(flags.split(" ").filter(Boolean), (name) => flagsNamed(parsed, name)))];
}

function valuesOf(parsed: Arguments, flags: string | undefined): string[] {
  return usesOf(parsed, flags).flatMap(({ value }) => value?.value.split(/,(?![^{]*\})/) ?? []);
}
