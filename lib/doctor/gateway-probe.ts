import { isDryRun } from "../gateway/call/arguments.ts";
import { isFromLocalCopy } from "../gateway/call/freshness.ts";
import { callApi, type CallResult } from "../gateway/mod.ts";
import { CocktailError } from "../sys/errors.ts";
import type { TargetCheck } from "../arms/schema.ts";
import { exitComplaint } from "./answers.ts";
import { type Evidence, misconfigured, type ProbeContext } from "./evidence.ts";
import { judgeAnswer } from "./mcp/target-check.ts";

const NEEDS_THE_USER = ["auth_missing", "network_not_allowed", "host_not_allowed"];
const ARM_AT_FAULT = ["capability_not_found", "invalid_arguments", "argument_dropped", "refused_by_rule"];
const CREDENTIALS_REFUSED = 4;
const REACHED = { probe: "gateway", reached: "answered" } as const;

export async function probeGateway(
  check: TargetCheck | undefined,
  api: string,
  { root, signal, seconds }: ProbeContext,
): Promise<Evidence> {
  if (!check) return misconfigured("A gateway arm needs a target_check that names one of its tools");
  if (isDryRun(check.arguments)) return misconfigured("A dry run sends nothing, so it proves nothing");
  const limit = Math.min(check.timeout_seconds ?? Infinity, seconds);
  const late: Evidence = { ...REACHED, work: "timed_out", words: `${check.name} gave no answer in ${limit} s` };
  try {
    const options = { cwd: root, signal, timeoutMs: limit * 1000 };
    const result = await callApi(api, check.name, check.arguments, options);
    const stdout = result.stdout ?? JSON.stringify(result.json) ?? "";
    if (result.exit_code !== 0) return failed(api, result, stdout);
    if (!isFromLocalCopy(result.json)) return { ...REACHED, ...judgeAnswer(check, stdout) };
    return { ...REACHED, work: "failed", words: `${check.name} answered from its local copy, not from the API` };
  } catch (error) {
    if (signal.aborted) return late;
    if (!(error instanceof CocktailError)) throw error;
    return error.code === "call_timeout" ? late : refused(error);
  }
}

function failed(api: string, { exit_code, stderr = "" }: CallResult, stdout: string): Evidence {
  const words = exitComplaint(exit_code, { stdout, stderr });
  return exit_code === CREDENTIALS_REFUSED
    ? { probe: "gateway", reached: "login", work: "failed", words, next: `Run "cocktail api auth ${api}".` }
    : { ...REACHED, work: "failed", words };
}

function refused({ code, message, hint, detail }: CocktailError): Evidence {
  if (ARM_AT_FAULT.includes(code)) return misconfigured([message, hint].filter(Boolean).join(". "));
  return NEEDS_THE_USER.includes(code)
    ? { probe: "gateway", reached: "login", words: message, next: `Run "${detail?.setup_hint}".` }
    : { probe: "gateway", reached: "absent", words: message, next: hint ?? 'Run "cocktail api doctor".' };
}
