// The types and helpers that the sources of MCP servers share. Anyone can publish a listing, so its text is untrusted.
import * as z from "zod";
import { CocktailError } from "../sys/errors.ts";
import { type Fetch, fetchText } from "../sys/fetch-text.ts";
import { tryParseJson } from "../sys/values.ts";

/** What the user has to supply is written as `${NAME}`, here and in a package's words. */
export interface ListedAddress {
  url: string;
  headers: Record<string, string>;
}

export interface ListedPackage {
  registry: string;
  name: string;
  version?: string;
  env?: Record<string, string>;
  /** For the launcher, such as `npx`, and for the server itself. */
  launcherArgs?: string[];
  args?: string[];
  /** Where it listens once it has been started, if it does not speak on stdio. */
  serves?: ListedAddress;
}

export interface Listing {
  name: string;
  description: string;
  repository?: string;
  package?: ListedPackage;
  remote?: ListedAddress;
  stars?: number;
  downloads?: number;
}

export interface ServerDirectory {
  /** The variable that sets its address. */
  variable: string;
  /** Undefined when it cannot be searched from this machine. */
  address(): Promise<string | undefined> | string;
  /** Yields a page at a time, so that a later failure loses nothing. */
  search(address: string, term: string, fetch: Fetch, env: Readonly<Record<string, string>>): AsyncGenerator<Listing[]>;
}

export const text = z.string().optional().catch(undefined);
export const count = z.number().nonnegative().optional().catch(undefined);

export async function fetchPage<T>(
  url: URL,
  schema: z.ZodType<T>,
  fetch: Fetch,
): Promise<{ body: T; headers: Headers }> {
  const { text, headers } = await fetchText(url, fetch);
  const { data } = schema.safeParse(tryParseJson(text));
  if (!data) throw new CocktailError("fetch_failed", "The reply is not the expected JSON");
  return { body: data, headers };
}

export function urlOf(address: string, path: string, query: Record<string, string>): URL {
  const url = URL.parse(`${address.replace(/\/+$/, "")}${path}?${new URLSearchParams(query)}`);
  if (!url) throw new CocktailError("invalid_url", "Its address is not a URL");
  return url;
}
