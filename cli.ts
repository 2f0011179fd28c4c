/**
 * The `cocktail` command.
 *
 * @module
 */
const { main } = await import("./lib/commands/main.ts");
Deno.exit(await main(Deno.args));
