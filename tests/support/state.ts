// Looks into a sandbox's state, for what no command shows.
import { globSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { fingerprint } from "../../lib/sys/text.ts";
import type { Sandbox } from "./sandbox.ts";

export const stateRoot = (box: Sandbox) => join(box.home, ".local/state/cocktail");

/** The state folder that every release first gives the sandbox's project. */
export const stateFolder = (box: Sandbox) => join(stateRoot(box), `my_caf_-${fingerprint(box.project)}`);
export const storeFile = (box: Sandbox) => join(stateFolder(box), "store.db");

export function stateFiles(box: Sandbox): string[] {
  return globSync(join(stateRoot(box), "**/*")).filter((path) => Deno.statSync(path).isFile);
}

/** Every byte of the state but the compiled rules, as text. It shows deleted rows too, if they linger. */
export function stateText(box: Sandbox): string {
  return stateFiles(box).filter((file) => basename(dirname(file)) !== "rules").map((file) =>
    new TextDecoder().decode(Deno.readFileSync(file))
  ).join("\n");
}

/** Use with `using`. */
export const openStore = (box: Sandbox) => new DatabaseSync(storeFile(box), { timeout: 30_000 });

export function sql(box: Sandbox, statement: string) {
  using database = openStore(box);
  return database.prepare(statement).all();
}

export function journalOf(box: Sandbox) {
  return sql(box, "SELECT json FROM events ORDER BY id").map(({ json }) => JSON.parse(String(json)));
}
