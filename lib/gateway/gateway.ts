import { join, resolve } from "node:path";
import { z } from "zod";
import { CocktailError, usageError } from "../sys/errors.ts";
import { homeDir } from "../sys/home.ts";

const LIBRARY = "mvanhorn/printing-press-library";

/** The settings of one user's gateway, and who is asking. Every function of the library takes one. */
export interface Gateway {
  /** The cache folder, which also holds credentials and each API's home. */
  root: string;
  catalogUrl: string;
  releaseUrl: string;
  maxDownloadBytes: number;
  minScore: number;
  timeoutMs: number;
  /** Its workspace's rules judge each call, and the sandbox hides it. */
  cwd: string;
  /** A rule's pause is remembered for this long. */
  session: string;
  /** Told what the user should know but did not ask for: a download, a pinned hash, an old catalog. */
  announce(notice: string): void;
  signal?: AbortSignal;
}

const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });
const Variables = z.object({
  COCOON_CACHE_DIR: z.string().optional(),
  COCOON_CATALOG_URL: httpUrl.default(`https://raw.githubusercontent.com/${LIBRARY}/main/registry.json`),
  COCOON_RELEASE_URL: httpUrl.default(`https://github.com/${LIBRARY}/releases/download`),
  COCOON_FIND_MIN_SCORE: z.coerce.number({ error: "must be a number" }).default(0),
  COCOON_TIMEOUT_SECONDS: z.coerce.number({ error: "must be a number" }).positive().max(86_400).default(60),
});

/** The gateway that the environment describes, with any `overrides`. */
export function openGateway(overrides: Partial<Gateway> = {}): Gateway {
  const given = Object.keys(Variables.shape).map((name) => [name, Deno.env.get(name) || undefined]);
  const { data: env, error } = Variables.safeParse(Object.fromEntries(given));
  if (error) throw usageError(error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "));
  const home = homeDir();
  const root = overrides.root ?? env.COCOON_CACHE_DIR ?? (home && join(home, ".cache/cocoon"));
  if (!root) throw new CocktailError("cocoon_error", "There is no home folder", { hint: "Set COCOON_CACHE_DIR" });
  return {
    catalogUrl: env.COCOON_CATALOG_URL,
    releaseUrl: env.COCOON_RELEASE_URL.replace(/\/+$/, ""),
    maxDownloadBytes: 256 * 2 ** 20,
    minScore: env.COCOON_FIND_MIN_SCORE,
    timeoutMs: env.COCOON_TIMEOUT_SECONDS * 1000,
    cwd: Deno.cwd(),
    session: "command-line",
    announce: () => {},
    ...overrides,
    root: resolve(root),
  };
}

/** Ids become file names and parts of URLs. */
export const API_ID = /^[a-z0-9]+(-[a-z0-9]+)*$/;

/** An address fit to be shown: a mirror's may carry a password or a signed query. */
export function shownUrl(address: string): string {
  const { origin, pathname } = new URL(address);
  return origin + pathname;
}
