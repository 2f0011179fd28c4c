// Conditions on what a call acts on, whichever program or tool it uses: files, and SQL.
import { filesOf } from "../../event/files.ts";
import { bareSql, looksLikeSql } from "../../shell/code.ts";
import type { Command } from "../../shell/command.ts";
import { carriesItsInput, effectOf, rolesOf } from "../../shell/effects.ts";
import { leavesItsFiles, type NamedFile } from "../../shell/files.ts";
import { composed } from "../../sys/text.ts";
import { listOf } from "../../sys/values.ts";
import { beneath, isAbsolute, takesIn } from "../places.ts";
import { type Beside, ofCall, type PathGlobs, type Testing } from "./entry.ts";
import { flawOfGlob, flawsOfEach } from "./flaws.ts";

interface PathTest extends PathGlobs {
  globs: string[];
  beside: Pick<Beside, "tool" | "programs" | "subcommand">;
}

export const EFFECTS = {
  path: ofCall({
    description: "A glob for a file that the call changes, matched against the end of its path.",
    schema: ({ names }) => names,
    compile: (written, { pathGlobs, beside: { tool, programs, subcommand } }): PathTest => {
      const globs = [...listOf(written)];
      return { globs, ...pathGlobs(globs), beside: { tool, programs, subcommand } };
    },
    holds: (test, command, testing) => filesMeant(test, command, testing).some((file) => touches(test, file, testing)),
    wording: ({ globs }) => `change to ${globs.join(" or ")}`,
    flaws: ({ globs }) => flawsOfEach("path", globs, flawOfGlob),
    relativeGlobs: ({ globs }) => globs,
  }),

  sql: ofCall({
    description: "A regular expression for SQL that the call sends, on one line, without comments and strings.",
    schema: ({ regex }) => regex,
    compile: (pattern, { regex }) => ({ matches: regex(pattern) }),
    holds: ({ matches }, command, testing) =>
      textsToRun(command, testing).filter(looksLikeSql).some((sql) => testing.budget.search(matches, bareSql(sql))),
    wording: ({ matches }) => `SQL matching ${matches.source}`,
  }),
};

/**
 * The files that the call changes. Beside the name of a program or a tool that changes none, as in "pytest on
 * tests/e2e", `path` can only mean the files that it is given.
 */
function filesMeant({ beside }: PathTest, command: Command | undefined, testing: Testing): NamedFile[] {
  const files = filesOf(testing.subject, command);
  if (!testing.ignoresReading) return files;
  const isLeft = ({ role }: NamedFile) => role === "read" || role === "used";
  const meansGiven = command
    ? beside.programs && (beside.subcommand || command.subcommandLength === 0) && leavesItsFiles(command, files)
    : beside.tool;
  return files.flatMap((file): NamedFile[] => {
    if (!isLeft(file)) return [file];
    // In a list such as cat, echo and tee, a program that only reads stands for its redirections.
    if (!meansGiven || file.role === "read" && command && beside.programs !== 1) return [];
    // A folder stands for the files in it, as a destination does. A test runner also takes `FILE::TEST` and `FILE:LINE`.
    return [{ ...file, path: file.path.replace(/::.*|(?::\d+)+$/, ""), role: "destination" }];
  });
}

function touches({ globs, regex, stems }: PathTest, file: NamedFile, { places, budget }: Testing): boolean {
  const { base } = places;
  const full = places.locate(file);
  const way = beneath(base, full);
  const spellings = [
    // The folders above the project are no part of a path in it, unless the glob is absolute too.
    ...way === undefined ? [full] : [`/${way}`, ...globs.some(isAbsolute) ? [full] : []],
    ...(/^[~$]|^\.\.[\\/]/.test(file.path) ? [file.path.replaceAll("\\", "/")] : []),
    ...globs.flatMap((glob) => places.spelledLike(glob, full) ?? []),
  ];
  if (spellings.some((path) => budget.search(regex, composed(path)))) return true;
  if (file.role !== "tree" && file.role !== "destination") return false;
  const folder = composed(full).replace(/\/\*$/, "");
  return stems.some((stem) =>
    folder.endsWith(`/${stem}`) || (file.role === "tree" && takesIn(folder, `${composed(base)}/${stem}`))
  );
}

/** What the call hands over to be run. */
function textsToRun(command: Command | undefined, { subject }: Testing): string[] {
  if (!command) {
    return subject.fields.flatMap(({ role, value }) => role === "data" && typeof value === "string" ? [value] : []);
  }
  if (effectOf(command) !== "acts") return [];
  const roles = rolesOf(command);
  const args = command.args.filter((_, index) => !roles.has(index));
  const input = command.stdin && !carriesItsInput(command) ? [command.stdin] : [];
  return [...args.map(({ value }) => value.replace(/^--[\w-]+=/, "")), ...input];
}
