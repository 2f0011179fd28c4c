// The text of an arm: its `${VARIABLES}`, and the words of its command lines.
import { basename, sep } from "node:path";
import { homeDir } from "../sys/home.ts";
import { isRecord } from "../sys/values.ts";

const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Replaces each `${NAME}` or `${NAME:-default}`. */
export function withVariables(text: string, valueOf: (name: string, fallback: string | undefined) => string): string {
  return text.replace(VARIABLE, (_, name, fallback) => valueOf(name, fallback));
}

/** Escapes `${`, so that filling in variables gives the text back unchanged. */
export function literally(text: string): string {
  return text.replaceAll("${", "${dollar}{");
}

export function variableName(text: string): string {
  return text.toUpperCase().replace(/\W+/g, "_").replace(/^(?=\d)/, "_");
}

/** Whether a text starts as an address that a probe can reach. */
export function hasScheme(text: string): boolean {
  return /^(?:http|ws)s?:\/\//i.test(text);
}

/** Whether a `health_check` is an address, or a variable that stands for one, and so no shell command. */
export function isAddress(check: string): boolean {
  return hasScheme(check) || /^\$\{[^}]*\}\S*$/.test(check);
}

/** Splits a command line into words. Quotes group words, and backslashes are kept as they are, for Windows paths. */
export function splitLine(line: string): string[] {
  return (line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")
  );
}

/** Fills in variables from the environment, and remembers which it met. As in a shell, an empty one takes its default. */
export class Variables {
  readonly used = new Map<string, string>();
  readonly unset = new Set<string>();
  /** The variables that editors fill in themselves. */
  readonly #places: Map<string, string | undefined>;

  /** `ambient` variables count as part of the environment. */
  constructor(root: string, private ambient: Record<string, string> = {}) {
    this.#places = new Map([
      ["workspaceFolder", root],
      ["workspaceFolderBasename", basename(root)],
      ["userHome", homeDir()],
      ["pathSeparator", sep],
      ["dollar", "$"],
    ]);
  }

  /** Fills every string in a JSON value. `escape` is applied to what is put in. */
  fill<T>(value: T, escape = (text: string) => text): T {
    if (Array.isArray(value)) return value.map((item) => this.fill(item, escape)) as T;
    if (isRecord(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.fill(item, escape)])) as T;
    }
    if (typeof value !== "string") return value;
    return withVariables(value, (name, fallback) => {
      const found = this.#places.get(name) ??
        (Object.hasOwn(this.ambient, name) ? this.ambient[name] : Deno.env.get(name));
      if (!found && fallback === undefined) this.unset.add(name);
      if (found && !this.#places.has(name)) this.used.set(name, found);
      return found ? escape(found) : fallback ?? "";
    }) as T;
  }
}
