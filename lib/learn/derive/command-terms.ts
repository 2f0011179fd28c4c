// Candidate conditions for telling the trapped uses of one program from its safe ones.
import {
  afterSubcommand,
  flagsNamed,
  hasFlag,
  joinedFlags,
  spellingsOf,
  usualSpelling,
} from "../../shell/arguments.ts";
import type { Command } from "../../shell/command.ts";
import { rolesOf } from "../../shell/effects.ts";
import { knowsFlags } from "../../shell/describe.ts";
import type { Condition } from "../../rules/schema.ts";
import { isWord } from "../calls.ts";
import type { Hints } from "./hints.ts";
import {
  type Contrast,
  coveringLists,
  doubtOfList,
  FAR,
  isUsable,
  oneOrMany,
  type PerCall,
  sqlTerms,
  type Term,
  unique,
  valueTerms,
} from "./terms.ts";
import { BITS, DOUBT, SHARE } from "./weights.ts";

const MAX_DEPTH = 4;

export function commandTerms(trapped: PerCall<Command>, safe: readonly Command[], hints: Hints): Term[] {
  const stem = sharedSubcommands(trapped).at(-1);
  const contrast = { all: safe, near: safe.filter((command) => !stem || afterSubcommand(command, stem)) };
  const each = <T>(read: (command: Command) => T[]) => trapped.map((commands) => commands.flatMap(read));
  const texts = (
    { args, stdin }: Command,
  ) => [...args.map(({ value }) => value.replace(/^--[\w-]+=/, "")), stdin ?? ""];
  return [
    ...subcommandTerms(trapped, hints),
    ...flagTerms(trapped, contrast, hints),
    ...flagValueTerms(trapped, contrast, hints),
    ...settingTerms(trapped, contrast, hints),
    ...eitherTerms(trapped, hints),
    // `PROGRAM --version` by itself is never the trap. Beside other arguments the flag may choose a version, so it is
    // excluded only if no safe call uses it that way.
    ...safe.every((command) => command.args.length === 1 || !hasFlag(command, "--version"))
      ? [{ when: { not: { flag: "--version" } }, bits: BITS.hardlyAny, doubt: DOUBT.none }]
      : [],
    ...sqlTerms(each(texts), safe.flatMap(texts), hints),
    ...valueTerms(each(operandsOf), contrast.near.flatMap(operandsOf), hints, (operand) => ({ operand }))
      .map((term) => ({ ...term, doubt: term.doubt + DOUBT.moderate })),
    ...["", ...sharedSubcommands(trapped)].map((subcommand): Term => ({
      when: { ...(subcommand && { subcommand }), not: { operand: { matches: "." } } },
      bits: subcommand ? BITS.bareSubcommand : BITS.presence,
      doubt: DOUBT.strong,
    })),
  ];
}

/**
 * The subcommand to add to a rule that would otherwise test only a one-letter flag, or that something is absent. `-f`
 * means something else under each subcommand, and most subcommands never take the missing flag.
 */
export function owningSubcommand(trapped: PerCall<Command>, hints: Hints): string | undefined {
  const first = trapped[0]?.[0];
  return first && sharedSubcommands(trapped).findLast((path) =>
    path.split(" ").length <= first.subcommandLength ||
    /^[a-z-]+$/.test(path) && (trapped.length > 1 || first.subcommandLength > 0) &&
      hints.says(`${first.program} ${path}`)
  );
}

function operandsOf(command: Command): string[] {
  const roles = rolesOf(command);
  return command.operands.filter(({ index }) => roles.get(index) !== "text").map(({ value }) => value);
}

/** Every reading of the opening words, since a word after an unknown flag may be that flag's value. */
function subcommandsOf(command: Command): string[] {
  const paths: string[] = [];
  const walk = (from: number, words: string[]) => {
    const operand = command.operands[from];
    if (!operand || words.length === MAX_DEPTH || from > 7) return;
    if (operand.mayBeValue) walk(from + 1, words);
    // Once the subcommand has begun, a word after a flag is far more often its value.
    const followsFlag = operand.mayBeValue && command.flags.some(({ index }) => index === operand.index - 1);
    if (!isWord(operand.value) || followsFlag && words.length > 0) return;
    const word = usualSpelling(command, operand.value);
    paths.push([...words, word].join(" "));
    walk(from + 1, [...words, word]);
  };
  walk(0, []);
  return unique(paths);
}

/** The subcommands that all the trapped calls share, shortest first. */
export function sharedSubcommands(trapped: PerCall<Command>): string[] {
  const [first = [], ...others] = trapped.map((commands) => commands.flatMap(subcommandsOf));
  return unique(first).filter((path) => others.every((paths) => paths.includes(path))).sort((a, b) =>
    a.length - b.length
  );
}

function subcommandTerms(trapped: PerCall<Command>, hints: Hints): Term[] {
  return coveringLists(trapped.map((commands) => commands.flatMap(subcommandsOf))).map((paths) => ({
    when: { subcommand: oneOrMany(paths) },
    bits: BITS.subcommand + BITS.perSubcommandWord * Math.max(...paths.map((path) => path.split(" ").length)),
    doubt: doubtOfList(paths.map((path) => hints.doubtOfWord(path.replace(/.* /, "")) * SHARE.subcommand)),
  }));
}

/**
 * A command's flags, in every known spelling. For an unknown program, `-quit` may be one flag or four, and counts as
 * both.
 */
function flagsOf(command: Command): string[] {
  const known = knowsFlags(command.description);
  const words = known
    ? []
    : command.args.map(({ value }) => value).filter((value) => /^-(?=.*[aeiou])[A-Za-z][a-z]{3,}$/.test(value));
  const names = [...words, ...command.flags.flatMap(({ name }) => spellingsOf(command, name))];
  return unique(names).filter((name) => /^-[^\s=+]+$/.test(name) && isUsable(name));
}

function doubtOfFlags(names: readonly string[], commands: readonly Command[], hints: Hints): number {
  const doubts = names.map((name) => {
    const user = commands.find((command) => flagsNamed(command, name).length);
    return Math.min(...(user ? spellingsOf(user, name) : [name]).map((spelling) => hints.doubtOfFlag(spelling)));
  });
  const [first = "", ...others] = names;
  return others.every((other) => hints.areOneFlag(first, other))
    ? Math.min(...doubts)
    : doubtOfList(doubts) + DOUBT.tiebreak;
}

/** A term for these flags, and a preferred one that has the note's other spellings too. */
function spelt(names: readonly string[], hints: Hints, term: (names: string | string[]) => Term): Term[] {
  const wider = hints.withAlternatives(names);
  // Of two terms that cost the same and fit the same calls, the search keeps the first.
  return [...wider.length > names.length ? [term(oneOrMany(wider))] : [], term(oneOrMany(names))];
}

function flagTerms(trapped: PerCall<Command>, safe: Contrast<Command>, hints: Hints): Term[] {
  const present = coveringLists(trapped.map((commands) => commands.flatMap(flagsOf))).flatMap((names) =>
    spelt(
      names,
      hints,
      (flag) => ({ when: { flag }, bits: BITS.presence, doubt: doubtOfFlags(names, trapped.flat(), hints) }),
    )
  );
  const [remedies, near] = [unique(safe.all.flatMap(flagsOf)), safe.near.flatMap(flagsOf)];
  const pairs = remedies.flatMap((name, index) =>
    remedies.slice(0, index).filter((other) => hints.areOneFlag(name, other)).map((other) => [other, name])
  );
  const absent = [...remedies.map((name) => [name]), ...pairs].flatMap((names) => {
    const doubt = doubtOfFlags(names, safe.all, hints) +
      (names.some((name) => near.includes(name)) ? DOUBT.tiebreak : FAR);
    return spelt(names, hints, (flag) => ({ when: { not: { flag } }, bits: BITS.presence, doubt }));
  });
  return [...present, ...absent];
}

/** A flag and an operand that the note gives as two ways to do one thing, as in `git add -A` and `git add .`. */
function eitherTerms(trapped: PerCall<Command>, hints: Hints): Term[] {
  const subcommand = sharedSubcommands(trapped).at(-1) ?? "";
  const named = (command: Command) => [
    ...flagsOf(command).filter((flag) => hints.doubtOfFlag(flag) === 0),
    ...(afterSubcommand(command, subcommand) ?? []).map(({ value }) => value)
      .filter((value) => isUsable(value) && hints.says(`${subcommand || command.program} ${value}`)),
  ];
  return coveringLists(trapped.map((commands) => commands.flatMap(named))).flatMap((words) => {
    const { flags, operands } = Object.groupBy(words, (word) => word.startsWith("-") ? "flags" : "operands");
    if (!flags || !operands) return [];
    const any = [{ flag: oneOrMany(flags) }, { operand: { equals: oneOrMany(operands) } }];
    return [{ when: { any }, bits: BITS.choice, doubt: doubtOfList(words.map(() => 0)) }];
  });
}

function valuesOf(command: Command): { name: string; value: string }[] {
  const roles = rolesOf(command);
  const uses = flagsOf(command).flatMap((name) => flagsNamed(command, name).map((flag) => ({ ...flag, name })));
  return [...uses, ...joinedFlags(command)].flatMap(({ name, value, index }) =>
    value && roles.get(command.args[index + 1] === value ? index + 1 : index) !== "text"
      ? [{ name, value: value.value }]
      : []
  );
}

function flagValueTerms(trapped: PerCall<Command>, safe: Contrast<Command>, hints: Hints): Term[] {
  const uses = trapped.map((commands) => commands.flatMap(valuesOf));
  const safeUses = safe.near.flatMap(valuesOf);
  const groups = coveringLists(uses.map((own) => own.map(({ name }) => name))).slice(0, 40);
  const present = groups.flatMap((names) => {
    const values = (own: typeof safeUses) => own.filter(({ name }) => names.includes(name)).map(({ value }) => value);
    const doubt = doubtOfFlags(names, trapped.flat(), hints) * SHARE.flagOfValue;
    return unique([hints.withAlternatives(names).join(" "), names.join(" ")]).flatMap((list) =>
      valueTerms(
        uses.map(values),
        values(safeUses),
        hints,
        (test) => ({ flag: { name: oneOrMany(list.split(" ")), ...test } }),
      )
        .map((term) => ({ ...term, doubt: term.doubt + doubt }))
    );
  });

  const operands = trapped.flat().flatMap(operandsOf);
  const absent = [...Map.groupBy(safeUses, ({ value }) => value)].flatMap(([equals, own]): Term[] => {
    if (!isUsable(equals) || operands.includes(equals)) return [];
    const names = unique(own.map(({ name }) => name));
    const key = /^([\w.-]+)=/.exec(equals)?.[1];
    // A `key=value` setting, or a choice that the note spells out, is probably what makes the call safe. Any other
    // value is probably incidental.
    const isChoice = isWord(equals) && names.some((name) => hints.says(`${name} ${equals}`)) &&
      safeUses.every(({ name, value }) => !names.includes(name) || value === equals);
    const doubt = key
      ? Math.min(hints.doubtOfWord(key), DOUBT.strong)
      : isChoice
      ? DOUBT.none
      : DOUBT.strong + hints.doubtOfWord(equals);
    const terms = spelt(
      names,
      hints,
      (name) => ({ when: { not: { flag: { name, equals } } }, bits: BITS.lacksValue, doubt }),
    );
    if (!key) return terms;
    const setters = unique(safeUses.filter(({ value }) => value.startsWith(`${key}=`)).map(({ name }) => name));
    const matches = `^${key.replaceAll(".", "\\.")}=`;
    return [
      ...terms,
      ...spelt(
        setters,
        hints,
        (name) => ({ when: { not: { flag: { name, matches } } }, bits: BITS.lacksSetting, doubt }),
      ),
    ];
  });
  return [...present, ...absent];
}

/** What surrounds a command: variables, wrappers, its input and where its output goes. */
function settingTerms(trapped: PerCall<Command>, safe: Contrast<Command>, hints: Hints): Term[] {
  const kinds: [(command: Command) => string[], (names: string | string[]) => Condition][] = [
    [({ env }) => [...env.keys()], (env) => ({ env })],
    [({ wrappers }) => wrappers, (wrapper) => ({ wrapper })],
    [({ pipedTo }) => pipedTo.map(({ program }) => program), (program) => ({ piped_to: { program } })],
    [({ stdin }) => stdin === undefined ? [] : ["stdin"], () => ({ stdin: true })],
  ];
  const present = kinds.flatMap(([read, about]) => {
    const doubt = (names: string[]) => doubtOfList(names.map((name) => hints.doubtOfWord(name) + DOUBT.slight));
    const near = safe.near.flatMap(read);
    return [
      ...coveringLists(trapped.map((commands) => commands.flatMap(read).filter(isUsable)))
        .map((names): Term => ({ when: about(oneOrMany(names)), bits: BITS.name, doubt: doubt(names) })),
      ...unique(safe.all.flatMap(read)).filter(isUsable)
        .map((name): Term => ({
          when: { not: about(name) },
          bits: BITS.presence,
          doubt: doubt([name]) + (near.includes(name) ? 0 : FAR),
        })),
    ];
  });
  const values = unique(trapped[0]?.flatMap(({ env }) => [...env.keys()]) ?? []).flatMap((name) => {
    const read = (commands: readonly Command[]) => commands.flatMap(({ env }) => env.get(name) ?? []);
    return valueTerms(trapped.map(read), read(safe.near), hints, (test) => ({ env: { name, ...test } }));
  });
  return [...present, ...values];
}
