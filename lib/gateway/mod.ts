// The gateway for the rest of cocktail.
import { call } from "./call/call.ts";
import type { CallResult } from "./call/result.ts";
import { type Gateway, openGateway } from "./gateway.ts";

export type { CallResult, Gateway };

/**
 * Calls one tool of an API in its sandbox, with the user's credentials and grants. A failure of the CLI comes back as
 * `exit_code`. Whatever stops the CLI from running, or from finishing, is thrown as a `CocktailError`.
 */
export async function callApi(
  api: string,
  tool: string,
  args: Record<string, unknown> = {},
  options: Partial<Gateway> = {},
): Promise<CallResult> {
  return await call(openGateway(options), api, tool, args);
}
