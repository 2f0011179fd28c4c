import { COCOON } from "../../compat/cocoon.ts";
import { mcpCall } from "../../event/call.ts";
import { passGate } from "../../gate/gate.ts";
import { CocktailError } from "../../sys/errors.ts";
import { unlessAborted } from "../../sys/promises.ts";
import { findWorkspace } from "../../workspace/locate.ts";
import { inHomeOf } from "../access/accounts.ts";
import { intactCredentials, variablesFor } from "../access/credentials.ts";
import { accessOf, authMissing, isReady, networkNotAllowed } from "../access/status.ts";
import { apiNamed } from "../catalog/registry.ts";
import type { Gateway } from "../gateway.ts";
import { toolsReached } from "../probe/by-resource.ts";
import { planDelivery } from "../probe/delivery.ts";
import { SENDS_NO_QUERY, sendsNoQuery } from "../probe/flaws.ts";
import { confinedToRoute } from "../probe/path-arguments.ts";
import type { Cli } from "../probe/probe.ts";
import { asRequired } from "../probe/required.ts";
import { type ApiTool, mayWrite } from "../tools/tool.ts";
import { loadToolbox, toolNamed } from "../tools/toolbox.ts";
import { type Args, checkedValues, isDryRun } from "./arguments.ts";
import { runGranted } from "./execute.ts";
import { trackLocalCopy, withFreshReply } from "./freshness.ts";
import { invocationOf } from "./invocation.ts";
import type { CallResult } from "./result.ts";

/** Runs one tool, once: the CLIs retry by themselves, writes included. A CLI's own failure is a result, not an error. */
export async function call(gateway: Gateway, id: string, name: string, args: Args = {}): Promise<CallResult> {
  const api = await unlessAborted(apiNamed(gateway, id, name), gateway.signal);
  const credentials = intactCredentials(gateway, id);
  const access = accessOf(gateway, api);
  const dryRun = isDryRun(args);
  if (!dryRun && !access.network) throw isReady(access) ? networkNotAllowed(gateway, api) : authMissing(gateway, api);

  // A download that a host gave up on goes on, and is there for the next call.
  const cli = { ...await unlessAborted(loadToolbox(gateway, api), gateway.signal), gateway, api };
  const listed = toolNamed(cli, id, name);
  if (!dryRun && !isReady(access) && !listed.endpoint?.no_auth) throw authMissing(gateway, api);
  if (!dryRun && await sendsNoQuery(cli, listed)) {
    throw new CocktailError("capability_not_found", `${id} ${listed.name} cannot work: ${SENDS_NO_QUERY}`, {
      hint: `Use find with "${id}" in the query, for a tool that does`,
      detail: { api: id, tool: name },
    });
  }
  const tool = await asRequired(cli, listed);
  const given = checkedValues(tool, args, (param) => {
    // To a read, null means "not given". To a write it may mean "clear this".
    if (mayWrite(tool) && tool.params.includes(param)) {
      gateway.announce(`The CLI cannot send null as a flag, so ${param.name} was left out, and is not cleared.`);
    }
  });
  const named = Object.fromEntries([...given].map(([{ name }, value]) => [name, value]));
  const advice = await applyRules(cli, tool, { ...args, ...named });

  const values = await confinedToRoute(cli, tool, given);
  const { plan, caveats } = await planDelivery(cli, tool, values);
  for (const caveat of caveats) gateway.announce(caveat);
  const invocation = invocationOf(tool, withFreshReply(tool, values), plan);
  const env = variablesFor(api, credentials, cli.variables);
  return await inHomeOf(gateway, id, credentials, async () => {
    const result = await runGranted(gateway, id, { ...invocation, tool, env, dryRun, advice });
    if (!dryRun) trackLocalCopy(gateway, id, tool, result);
    return result;
  });
}

/** Rules see the call as the hook would, and as each tool that it stands for, of an MCP server named after the API. */
async function applyRules(cli: Cli, tool: ApiTool, args: Args): Promise<string | undefined> {
  const { gateway, api: { id: api }, tools } = cli;
  const workspace = findWorkspace(gateway.cwd);
  if (!workspace.found) return undefined;
  const aliases = [tool, ...toolsReached(tools, tool, args)]
    .flatMap(({ name, endpoint }) => endpoint ? [name, endpoint.name] : name).map((name) => `mcp__${api}__${name}`);
  const judged = { ...mcpCall(COCOON, COCOON, { action: "call", api, tool: tool.name, args }), aliases };
  const { refusal, advice, notice } = await passGate(workspace, { call: judged }, {
    source: "gateway",
    session: gateway.session,
  });
  if (notice) gateway.announce(notice);
  if (refusal) throw new CocktailError("refused_by_rule", refusal, { detail: { api, tool: tool.name } });
  return advice;
}
