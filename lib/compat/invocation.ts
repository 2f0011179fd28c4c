// What changes when cocktail is started under the name of a tool that it replaces. Every command loads this.

/** The name of cocoon's program, of its MCP server and of that server's one tool. */
export const COCOON = "cocoon";

/** The command line in cocktail's own words. cocoon's commands are the `api` group. */
export function ownCommandLine(invokedAs: string, words: string[]): string[] {
  return invokedAs === COCOON ? ["api", ...words] : words;
}

/** Whether a command answers in JSON without `--json`, as cocoon's do in its agent mode. */
export function impliesJson([group]: readonly string[], env: Readonly<Record<string, string>>): boolean {
  return group === "api" && env.COCOON_AGENT_MODE === "1";
}

export function isMcpCocktail(invokedAs: string): boolean {
  return /^mcp-?cocktail$/.test(invokedAs);
}

/**
 * The default of `discover --domain`. There is one only when cocktail is started as mcp-cocktail, whose default was
 * Unity.
 */
export function legacyDomain(invokedAs: string): string | undefined {
  return isMcpCocktail(invokedAs) ? "unity" : undefined;
}
