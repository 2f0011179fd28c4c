/**
 * The `cocktail` command.
 *
 * @module
 */
import { hookOptions, runHook } from "./lib/commands/hook.ts";

const hook = hookOptions(Deno.args);
Deno.exit(hook ? await runHook(hook) : await (await import("./lib/commands/main.ts")).main(Deno.args));
