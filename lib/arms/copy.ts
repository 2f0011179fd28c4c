// Copies a server from a harness's settings into the manifest. The manifest is committed, so any value that may be
// secret is replaced by a variable.
import { isPlainSetting, isPlainWord } from "../sys/secrets/mod.ts";
import type { Server } from "./server.ts";
import { splitLine, variableName } from "./variables.ts";

const ONLY_A_VARIABLE = /^(?:\w{1,10} )?\$\{\w+\}$/;

/**
 * Gives the manifest's `fields` for a server, with `${NAME}` in place of each possible secret, and in `withheld` the
 * replaced values by name.
 */
export function copyOf(server: Server) {
  const withheld: Record<string, string> = {};
  const orVariable = (text: string, isPlain: boolean, name: string): string => {
    if (isPlain || ONLY_A_VARIABLE.test(text)) return text;
    withheld[name] = text;
    return `\${${name}}`;
  };
  const named = (part: string) => variableName(`${server.name}_${part}`);
  const each = (fields: Record<string, string>, copy: (name: string, value: string) => string) =>
    Object.keys(fields).length
      ? Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, copy(name, value)]))
      : undefined;

  // A command that holds its arguments is taken apart only if one of them has to be withheld.
  const line = server.command ?? "";
  const [command, ...inCommand] = isPlainLine(line) ? [line] : splitLine(line);
  const args = [...inCommand, ...server.args].map((word, index, words) => {
    const [, head = "", value = word] = /^(--?[\w.-]+=|\w+=)(.*)$/s.exec(word) ?? [];
    return head + orVariable(value, isPlainArgument(word, words[index - 1]), named(`arg_${index + 1}`));
  });
  const { cwd, url } = server;
  const fields = {
    command: command ? orVariable(command, isPlainLine(command), named("command")) : undefined,
    args: args.length ? args : undefined,
    cwd: cwd && orVariable(cwd, isPlainWord(cwd), named("cwd")),
    env: each(server.env, (name, value) => orVariable(value, isPlainSetting(name, value), variableName(name))),
    health_check: url && orVariable(url, isPlainWord(url) && !/[?@]/.test(url), named("url")),
    headers: each(server.headers, (name, value) => orVariable(value, false, named(name))),
  };
  return { fields, withheld };
}

/**
 * Whether a command line can be copied as it is. Its first word is exempt from most checks, since a program's path
 * often looks as random as a token.
 */
function isPlainLine(line: string): boolean {
  return splitLine(line).every((word, index, words) =>
    index === 0 && !/[=@]/.test(word) || isPlainArgument(word, words[index - 1])
  );
}

/**
 * Whether an argument can be copied as it is. It may be `--flag=value`, `NAME=value`, JSON, or a whole shell command,
 * so its parts are checked too.
 */
function isPlainArgument(word: string, before = ""): boolean {
  if (ONLY_A_VARIABLE.test(word)) return true;
  const [, flag, value = ""] = /^(--?[\w.-]+(?==)|-H)=?(.+)$/s.exec(word) ?? [];
  if (flag) return isPlainArgument(value, flag);
  const [, name, setting = ""] = /^(\w+)=(.*)$/s.exec(word) ?? [];
  if (name) return isPlainSetting(name, setting) || ONLY_A_VARIABLE.test(setting);
  const inner = splitLine(word);
  return isPlainWord(word, before) && !/^\s*[{[]/.test(word) &&
    (inner.length < 2 || inner.every((part, index) => isPlainArgument(part, inner[index - 1])));
}
