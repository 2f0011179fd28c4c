import { CocktailError, messageOf } from "../sys/errors.ts";
import { checkSendable, isLoopback, request } from "../sys/net.ts";
import type { Check } from "../arms/check.ts";
import { readComplaint } from "./answers.ts";
import type { Evidence, ProbeContext } from "./evidence.ts";
import { doWork } from "./shell-probe.ts";

/**
 * Explains why there was no HTTP reply. A timeout on loopback means that something holds the port. For another host, it
 * may as well mean that nothing is there.
 */
export function noReply(
  error: unknown,
  url: string,
  context: ProbeContext,
): { reached: "absent" | "silent"; words: string } {
  if (error instanceof CocktailError && error.code !== "request_failed") {
    return { reached: "absent", words: error.message };
  }
  if (!context.signal.aborted) return { reached: "silent", words: messageOf(error) };
  return isLoopback(new URL(url))
    ? { reached: "silent", words: `Something accepts connections, and gave no answer in ${context.seconds} s` }
    : { reached: "absent", words: `No answer in ${context.seconds} s` };
}

/**
 * Fetches a status page. An answer shows that the backend is up, but not that the agent can reach it through the arm.
 */
export async function probePage(
  { url, headers, work }: Check & { by: "page" },
  context: ProbeContext,
): Promise<Evidence> {
  checkSendable(url, headers);
  let response: Response;
  try {
    response = await request(url, { headers, signal: context.signal });
  } catch (error) {
    return { probe: "page", ...noReply(error, url, context) };
  }
  const { status } = response;
  if (status === 401 || status === 403) {
    return { probe: "page", reached: "login", words: `Needs a login: ${await readComplaint(response)}` };
  }
  if (status !== 200 && status !== 204) {
    return { probe: "page", reached: "error", words: `The page answered ${await readComplaint(response)}` };
  }
  await response.body?.cancel().catch(() => {});
  const words = `The page answered HTTP ${status}`;
  return { probe: "page", reached: "answered", words, ...(work && await doWork(work, context)) };
}
