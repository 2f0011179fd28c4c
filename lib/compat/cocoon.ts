// What the gateway keeps of cocoon, the tool that it replaces: its names, its variables and its files.
import { join } from "node:path";
import * as z from "zod";
import { CocktailError, type ErrorContext, usageError } from "../sys/errors.ts";
import { COCOON } from "./invocation.ts";

export { COCOON };

/** The variable behind each of the gateway's settings. */
export const VARIABLES = {
  root: "COCOON_CACHE_DIR",
  catalogUrl: "COCOON_CATALOG_URL",
  releaseUrl: "COCOON_RELEASE_URL",
  minScore: "COCOON_FIND_MIN_SCORE",
  timeoutSeconds: "COCOON_TIMEOUT_SECONDS",
} as const;

const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });
const number = z.coerce.number({ error: "must be a number" });
const Settings = z.object({
  root: z.string(),
  catalogUrl: httpUrl,
  releaseUrl: httpUrl,
  minScore: number,
  timeoutSeconds: number.positive().max(86_400),
}).partial();

/** The settings that the environment gives. An empty variable gives none. */
export function settingsFromEnvironment(env: Readonly<Record<string, string>>): z.infer<typeof Settings> {
  const given = Object.entries(VARIABLES).map(([setting, name]) => [setting, env[name] || undefined]);
  const { data, error } = Settings.safeParse(Object.fromEntries(given));
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => `${VARIABLES[path[0] as keyof typeof VARIABLES]}: ${message}`);
  throw usageError(faults.join("; "));
}

export function defaultRoot(home: string): string {
  return join(home, ".cache", COCOON);
}

/** Where cocoon kept an API's credentials and its binary. Using the same places lets both carry over. */
export function inheritedPaths(root: string, id: string): { credentials: string; binary: string } {
  return { credentials: `${root}/auth/${id}.json`, binary: `${root}/bin/${id}/${id}-pp-cli` };
}

/**
 * The key under which cocoon recorded a browser login. It is stored among an API's environment variables, but no CLI
 * reads it.
 */
export const LOGIN_RECORD = "_PRESS_AUTH_FILES";

/** The names under which cocoon stored a token. It guessed them, and few CLIs read either. */
export function guessedTokenNames(id: string): string[] {
  return ["TOKEN", `${id.toUpperCase().replaceAll("-", "_")}_TOKEN`];
}

/** An error with `cocoon_error`, the code that cocoon gives every failure that has no code of its own. */
export function generalError(message: string, context?: ErrorContext): CocktailError {
  return new CocktailError("cocoon_error", message, context);
}

export function missingFields(action: string | undefined, missing: string[]): CocktailError {
  return generalError(`${action ?? "The tool"} needs ${missing.join(" and ")}`, { detail: { action, missing } });
}

/** A failure as the MCP tool's callers read it. */
export function errorReply({ code, message, at, hint, detail = {} }: CocktailError): object {
  return { error: code, message, at, hint, detail };
}
