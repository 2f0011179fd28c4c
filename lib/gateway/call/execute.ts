// One real run of a CLI, with what the user has granted it, and its output made fit to return.
import { VARIABLES } from "../../compat/cocoon.ts";
import { CocktailError } from "../../sys/errors.ts";
import { Secrets } from "../../sys/secrets/mod.ts";
import { clip } from "../../sys/text.ts";
import { withoutSecrets } from "../access/credentials.ts";
import { grantedMount, readGrant } from "../access/grants.ts";
import { savedSecrets } from "../access/saved-secrets.ts";
import type { Gateway } from "../gateway.ts";
import { startRelay } from "../sandbox/relay.ts";
import { runSandboxed } from "../sandbox/run.ts";
import { pathsOf, privateFolder } from "../store.ts";
import { isHelp } from "../tools/help.ts";
import type { ApiTool } from "../tools/tool.ts";
import { invalid } from "./arguments.ts";
import { hintFor, hostNotAllowed, inGatewayTerms } from "./explain.ts";
import type { CliInvocation } from "./invocation.ts";
import { type CallResult, resultOf } from "./result.ts";

/** How long a tool that never ends is listened to. */
const STREAM_MS = 10_000;

export interface GrantedRun extends CliInvocation {
  tool: ApiTool;
  env: Record<string, string>;
  dryRun: boolean;
  /** From the workspace's rules. */
  advice?: string;
}

export async function runGranted(gateway: Gateway, id: string, execution: GrantedRun): Promise<CallResult> {
  const { tool, argv, input, env, dryRun, advice } = execution;
  const mount = grantedMount(gateway, id);
  const hosts = dryRun ? undefined : readGrant(gateway, id).hosts;
  await using relay = hosts && await startRelay(hosts, env.HTTPS_PROXY ?? env.https_proxy);
  const { home } = pathsOf(gateway, id);
  const secrets = new Secrets().addCredentials(env).add(savedSecrets(home, id));
  const timeoutMs = Math.min(gateway.timeoutMs, tool.streams ? STREAM_MS : Infinity);
  const run = await runSandboxed(gateway, id, {
    args: argv,
    home: privateFolder(home),
    input,
    env: dryRun ? withoutSecrets(env) : env,
    network: relay?.proxy ?? !dryRun,
    mount: mount && { ...mount, writable: mount.writable && !dryRun },
    timeoutMs,
    signal: gateway.signal,
  });
  // The call may have refreshed a token.
  secrets.add(savedSecrets(home, id));
  const streamed = run.timedOut && tool.streams;
  const result = {
    ...resultOf({ ...run, code: streamed ? 0 : run.code, stderr: inGatewayTerms(id, run.stderr) }, secrets, advice),
    hint: streamed
      ? `${tool.name} does not end by itself. This is what it printed in ${timeoutMs / 1000} s`
      : hintFor(id, tool, run.code, run.stderr, relay !== undefined),
  };

  const blocked = hostNotAllowed(id, (await relay?.refused() ?? []).map(secrets.maskKnown), result);
  if (blocked && result.exit_code !== 0) throw blocked;
  if (blocked) gateway.announce(`${blocked.message}, so the result may be incomplete. ${blocked.hint}.`);
  if (run.timedOut && !streamed) {
    const { json, stdout, stderr } = result;
    throw new CocktailError("call_timeout", `${id} ${tool.name} was stopped after ${timeoutMs / 1000} s`, {
      hint: `It may have taken effect: check before repeating it. ${VARIABLES.timeoutSeconds} sets the limit`,
      detail: { api: id, tool: tool.name, json, stdout: stdout || undefined, stderr },
    });
  }
  const printed = result.json === undefined ? result.stdout || result.stderr || "" : "";
  if (run.code === 0 && isHelp(printed)) {
    throw invalid(tool, `${id} ${tool.name} printed its help and did nothing`, { help: clip(printed, 2000) });
  }
  return result;
}
