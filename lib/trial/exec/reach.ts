// Works out what a harness must allow so that its agent can use an arm: one MCP server, or certain commands.
import { resolve } from "node:path";
import type { Arm } from "../../arms/arm.ts";
import type { Launch } from "../../arms/launch.ts";
import type { Server } from "../../arms/server.ts";
import { plainName } from "../../arms/usage.ts";
import type { Reach } from "../../harness/headless.ts";

/** Undefined for an arm that a headless harness cannot be given, such as a GUI. */
export function reachOf({ arm, server, root }: Launch): Reach | undefined {
  if (server) return { server: inItsFolder({ ...server, name: plainName(server.name) }, root) };
  if (isWholeShell(arm)) return { commands: [[]] };
  if (arm.kind === "cli" && arm.command.length) return { commands: [arm.command] };
  if (arm.kind !== "gateway") return undefined;
  return {
    commands: [["call", arm.api], ["describe", arm.api], ["find"]].map((words) => ["cocktail", "api", ...words]),
  };
}

/** An arm whose command is a shell, and nothing more, stands for every command that the agent can type. */
export function isWholeShell(arm: Arm): boolean {
  return arm.kind === "cli" && /^(?:ba|z)?sh$/.test([...arm.command, ...arm.args].join(" "));
}

/** Not every harness has a setting for a server's working folder, so the server is started through `sh` and `cd`. */
function inItsFolder({ cwd, ...server }: Server, root: string): Server {
  if (!cwd || !server.command) return server;
  const args = ["-c", 'cd "$0" && exec "$@"', resolve(root, cwd), server.command, ...server.args];
  return { ...server, command: "sh", args };
}
