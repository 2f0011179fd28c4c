// Running a command only to see how it behaves: no network, no secrets, and a home that is thrown away.
import { CocktailError } from "../../sys/errors.ts";
import type { RunResult } from "../../sys/process.ts";
import { readCredentials, STAND_IN_SECRET, variablesFor, withoutSecrets } from "../access/credentials.ts";
import type { Values } from "../call/arguments.ts";
import { type BodyPlan, invocationOf } from "../call/invocation.ts";
import type { Api } from "../catalog/registry.ts";
import type { Gateway } from "../gateway.ts";
import { runSandboxed } from "../sandbox/run.ts";
import { isStdin, type Param, valueKindOf } from "../tools/param.ts";
import type { ApiTool } from "../tools/tool.ts";
import type { InstalledToolbox } from "../tools/toolbox.ts";
import { readRequest, type ShownRequest } from "./request.ts";

/** One API's installed CLI, and who is using it. */
export interface Cli extends InstalledToolbox {
  gateway: Gateway;
  api: Api;
}

/** "silent" is how the command is. "failed" may be due to the values, so nothing is learned from it. */
export type DryRun = ShownRequest | "silent" | "failed";

/** A generated dry run takes milliseconds, so this is only reached on a machine that has all but stopped. */
const GENERATED_MS = 30_000;
/** Any other run may be one that waits for the network. */
const OTHER_MS = 5000;
/** Flags that the generator adds for the CLI's own use. */
const GENERATOR_OPTIONS = ["all", "wait", "wait-timeout", "wait-interval"];
const FIRST_SAMPLE = 7301;

export const isGeneratorOption = ({ name, field }: Param): boolean => !field && GENERATOR_OPTIONS.includes(name);

/** A value of the right type that is unlikely to be in a request already. Digits pass for text and for JSON. */
export function sampleFor(param: Param, index = 0): unknown {
  const number = FIRST_SAMPLE + index;
  const text = param.type === "duration" ? `${number}s` : String(number);
  return {
    string: text,
    int: number,
    float: number,
    bool: true,
    array: [text],
    object: { key: text },
  }[valueKindOf(param)];
}

export function samplesFor(params: readonly Param[]): Map<Param, unknown> {
  return new Map(params.map((param, index) => [param, sampleFor(param, index)]));
}

export async function runOffline(cli: Cli, args: string[], input?: string, timeoutMs = OTHER_MS): Promise<RunResult> {
  const { gateway, api, variables } = cli;
  const stored = readCredentials(gateway, api.id);
  const env = {
    ...Object.fromEntries(variables.map((name) => [name, STAND_IN_SECRET])),
    ...typeof stored === "object" ? withoutSecrets(variablesFor(api, stored, variables)) : {},
  };
  // It gets no account's home: a dry run writes its own marker into the CLI's local copy, as if that were a record.
  return await runSandboxed(gateway, api.id, { args, input, env, timeoutMs, signal: gateway.signal });
}

export async function dryRun(cli: Cli, tool: ApiTool, values: Values, plan?: BodyPlan): Promise<DryRun> {
  if (!tool.globals.takes("dry-run")) return "silent";
  // Options that shape the output, or fetch more pages, would only get in the way.
  const relevant = [...values].filter(([param]) =>
    !isGeneratorOption(param) && (tool.globals.own.includes(param) || !tool.globals.params.includes(param))
  );
  const { argv, input } = invocationOf(tool, new Map(relevant), plan);
  const generated = tool.origin === "generated";
  const args = argv.toSpliced(tool.path.length, 0, "--dry-run");
  const { code, stdout, stderr, timedOut } = await runOffline(cli, args, input, generated ? GENERATED_MS : OTHER_MS);
  if (timedOut && generated) {
    throw new CocktailError("call_timeout", `The dry run of ${cli.api.id} ${tool.name} did not end`, {
      hint: "Nothing was sent, so it is safe to try again",
      detail: { api: cli.api.id, tool: tool.name },
    });
  }
  // A generated command takes a body on stdin, or prints the marker that stands in for the reply.
  const actsGenerated = tool.origin !== "unknown" || tool.params.some(isStdin) || stdout.includes("dry_run");
  return actsGenerated && readRequest(stderr) || (code === 0 ? "silent" : "failed");
}
