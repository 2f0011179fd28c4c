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
// The hook ends by itself. `Deno.exit` would come before Deno has saved its compiled code, and so slow every later run.
if (!await runAsHook(Deno.args)) Deno.exit(await runIfPermitted(Deno.args, runCommand));
