/**
 * The `cocktail` command.
 *
 * @module
 */
import { hookOptions, runHook } from "./lib/commands/hook.ts";

const hook = hookOptions(Deno.args);
// The hook ends by itself: `Deno.exit` would keep Deno from saving its compiled code for the next run.
if (hook) await runHook(hook);
else Deno.exit(await (await import("./lib/commands/main.ts")).main(Deno.args));
