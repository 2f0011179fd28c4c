// Conditions on what is called: a program, a script, a skill, a tool, a server or an arm.
import { plainName, usesArm } from "../../arms/usage.ts";
import { filesShownIn } from "../../event/files.ts";
import { folded, shareAName, uncut } from "../../event/names.ts";
import { interpretedNames, programNames } from "../../shell/arguments.ts";
import { programName } from "../../shell/command.ts";
import { composed } from "../../sys/text.ts";
import { listOf } from "../../sys/values.ts";
import { ofCall, ofCommand } from "./entry.ts";
import { flawOfGlob, flawsOfEach, flawsOfNames, type Reason, suggestion, withoutPunctuation } from "./flaws.ts";
import { hasSubcommand, linesThrough, ownArguments, scopeOf } from "./lines.ts";
import { compileNames, worded } from "./values.ts";

export const CALLEE = {
  program: ofCommand({
    description: "The program or the script that a command starts, without its folder.",
    schema: ({ names }) => names,
    compile: compileNames,
    holds: ({ names }, command) => shareAName(names, [...programNames(command), ...interpretedNames(command)]),
    needles: ({ names }) => [names.map(folded)],
    wording: (test) => worded("program", test),
    flaws: ({ names }) => flawsOfNames("program", names, flawOfProgram),
    isAnchor: true,
  }),

  tool: ofCall({
    description: "A tool such as Edit, or an MCP tool's own name such as query.",
    schema: ({ names }) => names,
    compile: compileNames,
    holds: ({ names }, _, { subject: { names: called } }) =>
      shareAName(names, uncut(called, names.map((name) => name.split("__")[1] ?? "")).tools) ||
      shareAName(names.map((name) => name.replace(/^mcp__.+?__/, "")), listOf(called.orphan)),
    needles: ({ names }) => [names.map((name) => folded(name).replace(/^mcp__.+__/, ""))],
    wording: (test) => worded("tool", test),
    flaws: ({ names }) =>
      flawsOfNames("tool", names, (name) => {
        if (/^mcp__(?!.*__)/.test(name)) return `: for all of a server's tools, write "server": "${name.slice(5)}"`;
        return /[\s()]/.test(name) && ': give the tool\'s name alone. A command goes under "program"';
      }),
    isAnchor: true,
  }),

  subcommand: ofCommand({
    description: 'The first words after the program, such as "stash pop". Flags between them are passed.',
    schema: ({ names }) => names,
    compile: (written, { beside }) => ({ ...compileNames(written), named: scopeOf(beside).named }),
    holds: (test, command, testing) =>
      hasSubcommand(ownArguments(command, test), test.names) ||
      linesThrough(command, test, testing).some((line) => hasSubcommand(line, test.names)),
    needles: ({ names }) => [names.map((name) => folded(name).replace(/ .*/, ""))],
    wording: (test) => worded("subcommand", test),
    flaws: ({ names }) =>
      flawsOfNames("subcommand", names, (name) => {
        const bare = withoutPunctuation(name);
        return /(?:^| )--?\w/.test(bare) ? ': a flag belongs under "flag"' : suggestion(name, bare);
      }),
    isAnchor: true,
  }),

  script: ofCommand({
    description: "A glob for the project's script or task that it runs, through any runner, such as npm or make.",
    schema: ({ names }) => names,
    compile: (written, { wholeGlobs }) => ({ ...compileNames(written), regex: wholeGlobs([...listOf(written)]) }),
    holds: ({ regex }, { scripts = [] }, { budget }) =>
      scripts.some(({ name, typed }) => budget.search(regex, composed(name)) || budget.search(regex, composed(typed))),
    needles: ({ names }) => {
      const starts = names.map((name) => /^[\w:-]*/.exec(name)?.[0] ?? "");
      return starts.includes("") ? [] : [starts.map(folded)];
    },
    wording: (test) => worded("script", test),
    flaws: ({ names }) => flawsOfEach("script", names, flawOfScript),
    isAnchor: true,
  }),

  skill: ofCall({
    description: "The call loads this skill, through the harness's tool or by reading its SKILL.md.",
    schema: ({ names }) => names,
    compile: compileNames,
    holds({ names }, command, { subject }) {
      const { tool, input } = subject.call;
      // A plugin's skill has the plugin's name before its own.
      const asked = tool === "Skill" ? [String(input.skill), String(input.skill).replace(/^.*[:/]/, "")] : [];
      const read = filesShownIn(subject, command).flatMap(({ path }) =>
        /([^\\/]+)[\\/]SKILL\.md$/.exec(path)?.[1] ?? []
      );
      return shareAName(names, [...asked, ...read]);
    },
    // The name that the tool is given is not among a call's words.
    needles: () => [["skill"]],
    wording: (test) => worded("skill", test),
    isAnchor: true,
  }),

  wrapper: ofCommand({
    description: "A program that the command runs inside, such as sudo or timeout.",
    schema: ({ names }) => names,
    compile: compileNames,
    holds: ({ names }, command) => shareAName(names, command.wrappers),
    wording: (test) => worded("wrapper", test),
    flaws: ({ names }) => flawsOfNames("wrapper", names, flawOfProgram),
  }),

  // Some harnesses do not say which server has a tool. A rule that also names the tool then goes by that name alone,
  // which is what `orUnknown` stands for here and in `arm`.
  server: ofCall({
    description: "The MCP server's name in the harness.",
    schema: ({ names }) => names,
    compile: (written, { beside }) => ({ ...compileNames(written), orUnknown: beside.toolOutside }),
    holds: ({ names, orUnknown }, _, { subject: { names: called } }) =>
      called.orphan ? orUnknown : shareAName(names.map(plainName), uncut(called, names).servers.map(plainName)),
    wording: (test) => worded("server", test),
    flaws: ({ names }) =>
      flawsOfNames("server", names, (name) => suggestion(name, name.replace(/^mcp__(.+?)(?:__.*)?$/, "$1"))),
    needsServer: ({ orUnknown }) => !orUnknown,
    isAnchor: true,
  }),

  arm: ofCall({
    description: "An arm of the manifest: its MCP server, or its program.",
    schema: ({ names }) => names,
    compile: (written, { arms, beside }) => ({
      arms: listOf(written).flatMap((id) => arms(id).map((usage) => ({ id, usage }))),
      orUnknown: beside.toolOutside,
    }),
    holds: ({ arms, orUnknown }, command, { subject: { names } }) =>
      arms.some(({ usage }) =>
        orUnknown && names.orphan !== undefined && usage.servers.length > 0 || usesArm(usage, names, listOf(command))
      ),
    needles: ({ arms }) => {
      const programs = arms.flatMap(({ usage: { servers, toolPrefix, command } }) =>
        command && servers.length === 0 && !toolPrefix ? folded(command.program) : []
      );
      return programs.length === arms.length ? [programs] : [];
    },
    wording: ({ arms }) => `(${arms.map(({ id }) => `arm ${id}`).join(", or ")})`,
    needsServer: ({ arms, orUnknown }) => !orUnknown && arms.some(({ usage }) => usage.servers.length > 0),
    isAnchor: true,
  }),
};

function flawOfScript(name: string): Reason {
  if (/^\.{0,2}\/|\.(?:sh|py|[cm]?[jt]s)$/.test(name)) {
    return `: a file that is run goes under "program", as "${programName(name)}"`;
  }
  return /\s/.test(name) ? ": give the script's name alone, without its runner or arguments" : flawOfGlob(name);
}

function flawOfProgram(name: string): Reason {
  const bare = withoutPunctuation(name);
  return /\s/.test(bare)
    ? ': it is one word. Put the rest under "subcommand" or "flag"'
    : suggestion(name, programName(bare));
}
