// Describes what probing an arm would start or contact, so that a person can decide whether to allow it.
import type { Arm } from "../arms/arm.ts";
import { type Launch, launchOf } from "../arms/launch.ts";
import type { ServerEntry } from "../arms/server.ts";
import { printableJson } from "../sys/printable.ts";
import { redact } from "../sys/secrets/mod.ts";
import { shellQuote } from "../sys/text.ts";
import { asHarnessHasIt } from "./as-harness.ts";

/** Empty if the probe starts and contacts nothing. Variables are shown by name, and what looks secret is masked. */
export function actionsOf(given: Arm, root: string, servers: readonly ServerEntry[]): string[] {
  const launch = launchOf(asHarnessHasIt(given, root, servers).arm, root, servers);
  const steps = launch && !launch.unstartable && given.probing.check.by !== "nothing" ? stepsOf(launch) : [];
  if (!launch || steps.length === 0) return [];
  const { entry, unfilled: { cwd, env }, secrets } = launch;
  const ambient = Object.entries(entry?.habits.ambient ?? {}).filter(([, value]) => value !== root);
  const settings = [...ambient, ...Object.entries(env)].map(([name, value]) => `with ${name}=${value}`);
  const lines = [
    ...steps,
    ...cwd ? [`in ${cwd}`] : [],
    ...settings,
    ...entry?.habits.envFile ? [`with the variables in ${entry.habits.envFile}`] : [],
  ];
  // Lines from a harness's settings may hold real secrets, and are always masked. A hostile manifest could make a
  // command look like a secret in order to hide it, so its lines are masked only if that hides no shell syntax.
  const shown = lines.map((line) =>
    entry
      ? secrets.redact(line)
      : [secrets.redact(line), redact(line)].find((masked) => keepsSyntax(masked, line)) ?? line
  );
  const isMasked = shown.some((line, index) => line !== lines[index]);
  const source = entry || isMasked
    ? [`from ${entry?.file ?? "the manifest"}${isMasked ? ": read the masked parts there" : ""}`]
    : [];
  return [...shown, ...source].map(onOneLine);
}

/** Whether masking has left every word, variable and operator that a shell would see. */
function keepsSyntax(masked: string, line: string): boolean {
  const syntax = (text: string) => text.replace(/[^\s$`|;&<>]/g, "");
  return syntax(masked) === syntax(line);
}

/**
 * The kind of probe depends on the variables' values, but the text that is shown has their names, as the author wrote
 * it.
 */
function stepsOf({ arm, server, entry, unfilled, secrets }: Launch): string[] {
  const { check } = arm.probing;
  const { health_check: health, capability_check: work, target_check: call, headers } = unfilled;
  const runs = (...commands: (string | undefined)[]) => commands.flatMap((command) => command ? `runs ${command}` : []);
  // If the whole address is masked because it holds a token, the host is still shown.
  const host = /^\w+:\/\/(?:[^/]*@)?([^/?#]*)/.exec(health ?? "")?.[1] ?? "";
  const address = `contacts ${health}${secrets.redact(health ?? "").includes(host) ? "" : ` on ${host}`}`;
  const contacts = [address, ...Object.entries(headers).map(([name, value]) => `sends ${name}: ${value}`)];
  switch (check.by) {
    case "nothing":
      return [];
    case "shell":
      return runs(check.health && health, check.work && work);
    case "page":
      return [...contacts, ...runs(check.work && work)];
    case "websocket":
      return [address];
    case "call": {
      const calls = call ? [`calls ${call.name} ${JSON.stringify(call.arguments)}`] : [];
      if (arm.kind === "gateway") return calls.map((words) => `${words} of the API ${arm.api}, with your credentials`);
      if (server?.url) return [...runs(entry?.habits.headersHelper), ...contacts, ...calls];
      const words = server ? [unfilled.command, ...unfilled.args.map(shellQuote)] : [arm.usage.servers[0] ?? arm.id];
      return [`starts ${words.join(" ")}`, ...calls];
    }
  }
}

/**
 * Shows newlines and control characters as escapes. A newline could fake a row of the list, and removing an escape
 * sequence could hide part of a command.
 */
export function onOneLine(text: string): string {
  return printableJson(text.replaceAll("\n", "\\n"));
}
