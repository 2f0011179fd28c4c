// How a harness is run without a terminal, and what its output says about the run.
import type { FinishedEvent } from "../event/event.ts";
import type { Argv } from "../sys/process.ts";
import { tryParseJson } from "../sys/values.ts";
import type { Workspace } from "../workspace/locate.ts";
import { STATE_VARIABLE } from "../workspace/state-dir.ts";
import type { Server } from "../arms/server.ts";

/**
 * All that the agent is meant to use: one MCP server, or the commands that start with one of these lists of words. An
 * empty list is the start of every command.
 */
export type Reach = { server: Server } | { commands: readonly (readonly string[])[] };

/** A trial steers the guard with these, so they must reach each hook, and each server that may be cocktail's proxy. */
export const GUARD_VARIABLES = ["COCKTAIL_OFF", STATE_VARIABLE];

export interface HeadlessRun {
  events: FinishedEvent[];
  /** The agent's last message. */
  answer: string;
  tokens: number | null;
  costUsd: number | null;
  /** Why the agent could not do its work at all, such as a model or server that did not answer. */
  breakdown?: string;
}

export interface HeadlessLaunch {
  argv: Argv;
  /** What must stay out of the command line. */
  env: Record<string, string>;
  /** Writes the settings that the harness takes only from files. It is called before each run. */
  prepare?(): void;
}

export interface Headless {
  reportsCost: boolean;
  /** Its output leaves out the calls that a hook stopped. */
  hidesStoppedCalls?: boolean;
  /** A server in the project's own settings takes the place of the one of that name that it is given. */
  prefersProjectServers?: boolean;
  /** The prompt goes to stdin. `scratch` is a private folder for the launch's files. */
  launch(reach: Reach, workspace: Workspace, scratch: string): HeadlessLaunch;
  /** Undefined when the output is not this harness's stream. */
  read(stdout: string, stderr: string): HeadlessRun | undefined;
}

/** The lines of a JSON stream that fit the schema. Others are noise, or events that say nothing about the run. */
export function eventsIn<Event>(stdout: string, schema: { safeParse(value: unknown): { data?: Event } }): Event[] {
  return stdout.split("\n").flatMap((line) => schema.safeParse(tryParseJson(line)).data ?? []);
}

/** Moves a server's headers into variables. `names` maps each header to its variable. */
export function headerVariables({ headers }: Server): { names: [string, string][]; env: Record<string, string> } {
  const rows = Object.entries(headers).map(([header, value], index) => ({
    header,
    value,
    name: `COCKTAIL_HEADER_${index + 1}`,
  }));
  return {
    names: rows.map(({ header, name }) => [header, name]),
    env: Object.fromEntries(rows.map(({ name, value }) => [name, value])),
  };
}
