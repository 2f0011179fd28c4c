// What a rule asks for that no call can give. The rule stays in force for whatever else it says, and the user is told.
import { folded, HARNESS_NAMES, shareAName } from "../event/names.ts";
import { programName } from "../shell/command.ts";
import { REHEARSAL_FLAGS } from "../shell/effects.ts";
import { listed } from "../shell/program.ts";
import { didYouMeanClause } from "../sys/nearest.ts";
import { canonicalJson } from "../sys/values.ts";
import { testsIn } from "./compile.ts";
import type { FactTest, Regex, Rule, Test } from "./compiled.ts";
import type { Inputs } from "./inputs.ts";
import type { RuleSet } from "./parse.ts";

const SHELLS = "bash zsh sh dash ksh mksh ash fish nu csh tcsh powershell cmd".split(" ");
const FILE_TOOLS = "Edit MultiEdit NotebookEdit Write Read";
/** The keys that only a shell command can meet. */
const OF_COMMANDS = "program subcommand wrapper flag env operand operand_count word line stdin backticks variable";
/** The arguments of the harnesses' tools that run a shell command. */
const SHELL_ARGUMENTS = "command description timeout workdir cwd directory justification shell";
/** What is left when a name is copied out of a sentence or out of Markdown. */
const PUNCTUATION = /^[`'"(]+|(?<=\w)[.,;:!?`'")]+$/g;
/** The signs of a regular expression, where a name or a glob is expected. */
const REGEX_SIGNS = /^\^|\$$|(?:^|(?<!\*)\*)\\\.|\w\|\w|\s\|\s/;
/** A wildcard, an alternative, an anchor or a comma, where one name is expected. */
const PATTERN_SIGNS = /[\w:][*|]|[*|]\w|^\*$|\.\*|\s\|\s|\w, ?\w|^\^\w|\w\$$|\{.*,/;
/** What stands before a branch's own name. Debian's packagers have real branches such as `upstream/latest`. */
const BEFORE_BRANCH =
  /^(?:refs\/heads\/|(?:refs\/)?remotes\/[^/]+\/|origin[/ ]|upstream\/(?=(?:main|master|develop|dev|trunk)$))(?=.)/;
/** Each escape, a POSIX class such as `[:space:]`, and the slashes of `/^regex$/i`. */
const REGEX_MARKS = /\\(?:[xu]\{|[^])|\[:[a-z]+:\](?=.*\])|^\/\^|\$\/[gim]*$|(?<=^\/.+)\/(?:i|gi?)$/g;
const KNOWN_ESCAPE = /^\\(?:[bBdDwWsSfnrtvcxuk]|[^A-Za-z])$/;
/** In JSON, `\b`, `\f`, `\n`, `\r` and `\t` are single characters. */
const JSON_ESCAPES = { "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t" };

/** One sentence for each part of the rule that can never match. */
export function deadConditionsOf({ definition, rule }: RuleSet["entries"][number]): string[] {
  const tests = testsIn(rule.when);
  const examples = JSON.stringify(definition.examples.fire);
  const regexes = [rule.tool, rule.target, ...tests.flatMap(regexesOf)].filter((regex) => regex !== undefined);
  return [
    ...tests.flatMap(deadValuesOf),
    ...regexes.flatMap((regex) => foreignSyntaxIn(regex) ?? []),
    ...tests.flatMap((test) => {
      const together = test.is === "all" ? conjunctsOf(test) : [];
      return contradictionIn(together) ?? unlikelyPairIn(together, examples) ?? [];
    }),
    ...rehearsalNeededBy(rule),
    ...tests.flatMap((test) => unlikelyValuesOf(test, examples)),
    ...rule.tool && /[ ,]/.test(rule.tool.source.replace(/\[[^\]]*\]|\{[\d,]+\}/g, ""))
      ? ['"tool_matcher" has a space or a comma, and no tool\'s name has one. Put "|" between names']
      : [],
    .../^\/\w[^/]* [^/]*\w\/$/.test(definition.target_matcher ?? "")
      ? ['"target_matcher" takes a regular expression without slashes round it']
      : [],
    ...rule.afterCall && definition.action !== "warn"
      ? [`A rule with "result" can only advise, so its action "${definition.action}" counts as "warn"`]
      : [],
  ];
}

/** The globs of a nested rule that start with the nested folder itself, as they would in a file at the root. */
export function globsFromAbove({ when, base, nested }: Rule, inputs: Inputs): string[] {
  if (!nested || !base) return [];
  const globs = testsIn(when).flatMap((test) =>
    test.is === "path" ? test.globs : test.is === "fact" && test.fact.is === "folder" ? test.fact.names : []
  );
  return globs.flatMap((glob) => {
    const steps = glob.replace(/^\.?\//, "").split("/");
    const length = steps.findIndex((_, at) =>
      base.replaceAll("\\", "/").endsWith(`/${steps.slice(0, at + 1).join("/")}`)
    ) + 1;
    if (length === 0 || inputs.kind(`${base}/${steps[0]}`) !== "absent") return [];
    const meant = steps.slice(length).join("/") || "**";
    return `The glob "${glob}" will not match: it counts from the rule file's folder. Write "${meant}"`;
  });
}

/** What its author has probably not meant, though some call could match it. */
export function doubtsAbout({ rule }: RuleSet["entries"][number]): string[] {
  return testsIn(rule.when).flatMap((test) => "equals" in test && test.equals || [])
    .filter((value) => /^\w[\w.:-]*\*$|^\*\.\w+$/.test(value))
    .map((value) => `"${value}" matches only itself, with its "*". For a pattern, use {"matches": REGEX}`);
}

function deadValuesOf(test: Test): string[] {
  const each = (key: string, values: readonly string[], faultOf: (value: string) => string | undefined | false) =>
    values.flatMap((value) => {
      const why = lostBackslashIn(value, "\b\f\n\r\t") ?? faultOf(value);
      // Another spelling of what the list has already does no harm.
      const meant = why && /"([^"]*)"\??$/.exec(why)?.[1];
      const isSpare = meant && meant !== value && values.includes(meant);
      return why && !isSpare ? `The ${key} ${JSON.stringify(value)} will not match${why}` : [];
    });
  if (test.is === "path") return each("path", test.globs, faultOfGlob);
  if (test.is === "fact") {
    const { fact } = test;
    return "names" in fact ? each(fact.is, fact.names, (name) => faultOfFact(fact.is, name)) : [];
  }
  return [
    ..."names" in test ? each(test.is, test.names, (name) => faultOfName(test.is, name)) : [],
    ...test.is === "operand_count" && test.least > (test.most ?? Infinity) ? ['"at_least" is above "at_most"'] : [],
  ];
}

function faultOfName(key: Test["is"], name: string): string | undefined | false {
  if (PATTERN_SIGNS.test(name)) return ": it is a name, and no pattern. For several, give a list";
  const bare = name.replace(PUNCTUATION, "");
  const suggest = (meant: string) => meant !== name && `; did you mean "${meant}"?`;
  switch (key) {
    case "program":
    case "wrapper":
      return /\s/.test(bare)
        ? ': it is one word. Put the rest under "subcommand" or "flag"'
        : suggest(programName(bare));
    case "subcommand":
      return /(?:^| )--?\w/.test(bare) ? ': a flag belongs under "flag"' : suggest(bare);
    case "flag":
      return suggest(bare);
    case "env":
    case "variable":
      return /\W/.test(name) && ": give the variable's name alone";
    case "tool":
      if (/^mcp__(?!.*__)/.test(name)) return `: for all of a server's tools, write "server": "${name.slice(5)}"`;
      return /[\s()]/.test(name) && ': give the tool\'s name alone. A command goes under "program"';
    case "server":
      return suggest(name.replace(/^mcp__(.+?)(?:__.*)?$/, "$1"));
  }
}

function faultOfFact(fact: FactTest["is"], name: string): string | undefined | false {
  const among = (known: readonly string[]) =>
    !known.includes(name) &&
    (didYouMeanClause(name.replace(/[-_ ].*/, ""), known) || `. Known are ${known.join(", ")}`);
  switch (fact) {
    case "harness":
      return among(HARNESS_NAMES);
    case "shell":
      return name === "pwsh" ? '; did you mean "powershell"?' : among(SHELLS);
    case "branch":
    case "pushes_to":
      if (BEFORE_BRANCH.test(name)) return `: give the branch alone, as "${name.replace(BEFORE_BRANCH, "")}"`;
      if (/\/(?:\.[*+])?$/.test(name)) return `: for all that start so, write "${name.replace(/[^/]*$/, "**")}"`;
      if (/^[\w/-]+(?:,[\w/-]+)+$/.test(name)) return ": for several, give a list";
      return faultOfGlob(name) || /[\s:~]|^HEAD$/.test(name) && ": no branch can have that name";
    case "folder":
      return faultOfGlob(name);
    case "exists":
    case "installed":
      return (/[*?|]/.test(name) || fact === "installed" && /\s/.test(name)) && ": it is one name, and no pattern";
  }
}

function faultOfGlob(glob: string): string | false {
  if (/^!(?!\()/.test(glob)) return ': to leave something out, use "not"';
  const outsideGroups = glob.replace(/[@?*+!]\([^()]*\)/g, "");
  if (REGEX_SIGNS.test(outsideGroups)) return ": it is a glob, and no regular expression";
  if (/^\$(?!\{?HOME\b)(?:\{\w|[A-Z_]{2})/.test(glob)) {
    return ": no variable is filled in. A glob counts from the rule file's folder";
  }
  if (/\{\d\d+\.\.|\.\.\d\d+\}/.test(glob)) return ": a range takes single digits. Use classes, as in [01][0-9]";
  return /(?:\*|\.\w+), ?[\w*.]*[*/.]/.test(glob.replace(/\{.*\}/, "")) && ": for several, give a list";
}

function lostBackslashIn(text: string, characters: string): string | undefined {
  const [, letter] = Object.entries(JSON_ESCAPES).find(([sign]) => characters.includes(sign) && text.includes(sign)) ??
    [];
  return letter && `: in JSON, "\\${letter}" is a control character. Write "\\\\${letter}"`;
}

/** Those that the author wrote, and not those that stand for globs. */
function regexesOf(test: Test): (Regex | undefined)[] {
  if (test.is === "sql") return [test.regex];
  if (test.is === "fact") return test.fact.is === "result" ? [test.fact.matches] : [];
  return "matches" in test ? [test.matches, test.typed, test.unquoted] : [];
}

/** Syntax of other regex engines that JavaScript's accepts, and takes for plain characters. */
function foreignSyntaxIn({ source }: Regex): string | undefined {
  const opening = "A regular expression will not match as meant";
  const lost = lostBackslashIn(source, "\b\f");
  if (lost) return opening + lost;
  const foreign = source.match(REGEX_MARKS)?.find((mark) => !KNOWN_ESCAPE.test(mark));
  return foreign && `${opening}: "${foreign}" is not Python's syntax, and here it stands for itself`;
}

function conjunctsOf(test: Test): Test[] {
  return test.is === "all" ? test.of.flatMap(conjunctsOf) : [test];
}

/** The list of names that each test with this key has. */
function namesUnder(key: Test["is"], tests: readonly Test[]): string[][] {
  return tests.flatMap((test) => test.is === key && "names" in test ? [test.names] : []);
}

const isOfCommands = ({ is }: Test) => listed(OF_COMMANDS, is);

/** Why these tests can never hold of one command. */
function contradictionIn(tests: readonly Test[]): string | undefined {
  const [programs, ...others] = namesUnder("program", tests);
  const [tools] = namesUnder("tool", tests);
  const [subcommands] = namesUnder("subcommand", tests);
  if (programs && others.some((names) => !shareAName(programs, names))) {
    return 'One command cannot be two programs. For either, give a list; for both in one call, use "followed_by"';
  }
  const ofCommands = tests.find(isOfCommands);
  if (ofCommands && tools?.every((tool) => listed(folded(FILE_TOOLS), folded(tool)))) {
    return `"${ofCommands.is}" is about shell commands, and ${tools.join(", ")} runs none. For either, use "any"`;
  }
  const repeated = subcommands?.find((words) => programs?.every((program) => words.startsWith(`${program} `)));
  if (repeated) return `The subcommand "${repeated}" will not match: leave the program's name out`;
  const wanted = new Set(tests.map(canonicalJson));
  const isRefusedToo = tests.some((test) => test.is === "not" && wanted.has(canonicalJson(test.test)));
  return isRefusedToo ? 'The same condition stands both inside "not" and beside it' : undefined;
}

/** Tests that one call can meet together, but hardly ever does. An example shows that their author means them. */
function unlikelyPairIn(tests: readonly Test[], examples: string): string | undefined {
  if (examples !== "[]") return undefined;
  const unless = ". If it is meant so, give an example on which it fires";
  const ofCommands = tests.find(isOfCommands);
  const servers = namesUnder("server", tests).flat();
  if (ofCommands && servers.length > 0 && !/shell|terminal|command|exec|ssh/i.test(servers.join())) {
    return `"${ofCommands.is}" is about shell commands, and few servers run any. A server's call has a "tool" and an "argument"${unless}`;
  }
  const field = namesUnder("argument", tests).flat().find((name) =>
    /^[a-z-]+$/.test(name) && !listed(SHELL_ARGUMENTS, name)
  );
  if (ofCommands && field) {
    return `"argument" is about a tool's fields. Put "${field}" under "subcommand", "operand" or "flag"${unless}`;
  }
  const starts = tests.flatMap((test) =>
    test.is === "line" ? [...test.equals ?? [], ...test.matches?.source.match(/(?<=^\^).*/) ?? []] : []
  );
  const repeated = namesUnder("program", tests).flat().find((name) =>
    starts.some((text) => text.startsWith(name) && /^(?: |\\s|\[)/.test(text.slice(name.length)))
  );
  return repeated && `"line" holds only the arguments: leave "${repeated}" out${unless}`;
}

/** Values that a call can have, but hardly ever has. An example with one shows that its author means it. */
function unlikelyValuesOf(test: Test, examples: string): string[] {
  return ("equals" in test && test.equals || []).flatMap((value) => {
    const isPattern = /^[\w./-]+(?:\|[\w./-]+)+$|^\^.+\$$/.test(value) && !examples.includes(value);
    const isFlag = test.is === "operand" && /^--?[A-Za-z]/.test(value) && !examples.includes(" -- ");
    const isTwo = test.is === "operand" && /^[a-z][\w./-]* [a-z][\w./-]*$/.test(value) && !examples.includes(value);
    const why = isPattern
      ? 'it is compared as it stands. Give a list, or {"matches": REGEX}'
      : isFlag
      ? 'a flag belongs under "flag", unless it follows "--"'
      : isTwo && 'an operand is one word. For two, use "all"';
    return why ? `The value "${value}" will not match: ${why}. If it is meant so, give an example that has it` : [];
  });
}

function rehearsalNeededBy({ when, ignoresReading }: Rule): string[] {
  if (!when || !ignoresReading) return [];
  return conjunctsOf(when).flatMap((test) =>
    test.is === "flag" && !test.equals && !test.matches && test.names.every((name) => listed(REHEARSAL_FLAGS, name))
      ? `A call with ${test.names[0]} is passed over, unless the rule has "read_only_ignore": false`
      : []
  );
}
