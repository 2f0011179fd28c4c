// How this program was started, and how to start it again. This is where a compiled cocktail differs from one run by
// Deno.
import { basename } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { runFlags } from "./permissions.ts";
import type { Argv } from "./process.ts";

/** The argv that starts this same cocktail. */
export function selfCommand(): Argv {
  if (Deno.build.standalone) return [Deno.execPath()];
  const entry = Deno.mainModule.startsWith("file:") ? fileURLToPath(Deno.mainModule) : Deno.mainModule;
  return [Deno.execPath(), "run", "--quiet", ...runFlags(), entry];
}

let name: string | undefined;

/** The name that the program was started under, such as `cocoon` for a link of that name. */
export function invokedName(): string {
  const started = Deno.build.standalone ? process.argv0 : Deno.mainModule;
  name ??= Deno.env.get("COCKTAIL_INVOKED_AS") ?? basename(started).replace(/\.\w+$/, "");
  // A launcher script sets it for this process, and not for a cocktail that this one starts.
  Deno.env.delete("COCKTAIL_INVOKED_AS");
  return name;
}
