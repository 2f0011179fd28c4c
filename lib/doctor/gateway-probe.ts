import { callApi } from "../gateway/mod.ts";
import { CocktailError } from "../sys/errors.ts";
import type { Arm } from "../workspace/manifest-schema.ts";
import { complaintOf } from "./answers.ts";
import type { Evidence, ProbeContext } from "./evidence.ts";
import { judgeAnswer } from "./mcp/target-check.ts";

const NEEDS_THE_USER = ["auth_missing", "network_not_allowed"];

export async function probeGateway(
  { target_check: check }: Arm,
  api: string,
  { root, signal, seconds }: ProbeContext,
): Promise<Evidence> {
  if (!check) {
    return {
      probe: "none",
      why: "misconfigured",
      words: "A gateway arm needs a target_check that names one of its tools",
    };
  }
  const reached = { probe: "gateway", reached: "answered" } as const;
  try {
    const result = await callApi(api, check.name, check.arguments, { cwd: root, signal });
    const stdout = result.stdout ?? JSON.stringify(result.json) ?? "";
    if (result.exit_code === 0) return { ...reached, ...judgeAnswer(check, stdout, stdout) };
    return {
      ...reached,
      work: "failed",
      words: `Exit ${result.exit_code}: ${complaintOf({ stdout, stderr: result.stderr ?? "" })}`,
    };
  } catch (error) {
    if (signal.aborted) return { ...reached, work: "timed_out", words: `${check.name} gave no answer in ${seconds} s` };
    if (!(error instanceof CocktailError)) throw error;
    const words = [error.message, error.hint].filter(Boolean).join(". ");
    return { probe: "gateway", reached: NEEDS_THE_USER.includes(error.code) ? "login" : "absent", words };
  }
}
