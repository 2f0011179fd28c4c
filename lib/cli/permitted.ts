// Without Deno's permissions the rest of the bundle cannot even be loaded, so this check is loaded first.
import { hasBasicPermissions, permissionError } from "../sys/permissions.ts";
import { writeAll } from "../sys/write.ts";
import { errorAsJson, errorAsText } from "../terminal/error-text.ts";

/** Runs the command, or says which permissions Deno has yet to give. Returns the exit status. */
export async function runIfPermitted(words: readonly string[], command: () => Promise<number>): Promise<number> {
  if (hasBasicPermissions()) return await command();
  const error = permissionError();
  writeAll(Deno.stderr, `${words.includes("--json") ? errorAsJson(error) : errorAsText(error)}\n`);
  return error.exit;
}
