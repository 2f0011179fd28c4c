// The names that a command has besides those that were typed, for a search that does without the descriptions.
import { BUILT_IN } from "../shell/describe.ts";
import type { Program, Programs } from "../shell/program.ts";
import { folded } from "./names.ts";
import type { Described } from "./program-sources.ts";

/** By a word that a line may hold, the names that some description gives it too. All are folded. */
export type OtherNames = Readonly<Record<string, string>>;

const known = new WeakMap<object, OtherNames>();

export function otherNamesIn({ programs, programSources = [] }: Described): OtherNames {
  // One file's description may replace a name that another's gives, and a deny is judged by both.
  const added = [programs ?? {}, ...programSources.map((source) => source.programs)];
  const table = known.get(programs ?? BUILT_IN) ?? tableOf([...BUILT_IN, ...added]);
  known.set(programs ?? BUILT_IN, table);
  return table;
}

function tableOf(tables: readonly Programs[]): OtherNames {
  const names = new Map<string, Set<string>>();
  const note = (typed: string, others: readonly string[]) => {
    // A line is cut into runs of letters, and the first run of a name stands for all of it.
    const [key = ""] = /\w+/.exec(folded(typed)) ?? [];
    names.set(key, new Set([...names.get(key) ?? [], ...others.map(folded)]).difference(new Set([key])));
  };
  const visit = ([name, { is, same = "", subcommands, with_flags, without_operands }]: [string, Program]) => {
    if (is) note(name, [is]);
    for (const group of same.split(" ").map((group) => group.split("="))) group.forEach((word) => note(word, group));
    Object.entries({ ...subcommands, ...with_flags }).forEach(visit);
    if (without_operands) visit([name, without_operands]);
  };
  tables.flatMap((programs) => Object.entries(programs)).forEach(visit);
  return Object.fromEntries(
    [...names].filter(([, { size }]) => size > 0).map(([key, all]) => [key, [...all].join(" ")]),
  );
}
