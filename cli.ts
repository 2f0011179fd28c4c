/**
 * The `cocktail` command.
 *
 * ```sh
 * deno run --no-config \
 *   --allow-run --allow-read --allow-write --allow-env --allow-net=127.0.0.1 --allow-sys=hostname,uid \
 *   jsr:@cocktail/cli --help
 * ```
 *
 * @module
 */
import { runAsHook } from "./lib/cli/hook.ts";
import { runIfPermitted } from "./lib/cli/permitted.ts";

const runCommand = async () => (await import("./lib/cli/main.ts")).main(Deno.args);
if (!await runAsHook(Deno.args)) Deno.exit(await runIfPermitted(Deno.args, runCommand));
// Deno saves its compiled code only while the program waits for something, and every later run would be slow without.
// To end by itself would take the hook a millisecond longer.
await Deno.stat(".").catch(() => {});
Deno.exit();
