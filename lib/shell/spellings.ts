// The other names of popular programs' flags and subcommands, from a generated table. The table is text, and only the
// lines that a call needs are taken apart, so it costs the hook next to nothing.
//
// A line is a subcommand, a bar, and its entries: ` pr create|-B=--base: -d=--draft`. An entry is the names of one flag or
// subcommand, then `:` if it takes a value, and `*` if the subcommands below have it too.
import { flatMapped } from "../sys/values.ts";
import { SPELLINGS } from "./programs/spellings-table.ts";

interface Entry {
  names: string[];
  /** The names, with `=` between them. */
  same: string;
  takesValue: boolean;
  isInherited: boolean;
}

/** One program's part of the table. */
class Table {
  /** By subcommand: its line, or the line's entries once a call has needed them. */
  readonly #lines = new Map<string, string | Entry[]>();
  readonly #hasSubcommands = new Map<string, boolean>();

  constructor(private text: string) {
    for (const line of text.split("\n")) if (line) this.#lines.set(line.slice(0, line.indexOf("|")), line);
  }

  /** Undefined for a subcommand that has no line. */
  entriesAt(path: string): Entry[] | undefined {
    const line = this.#lines.get(path);
    if (typeof line !== "string") return line;
    const entries = line.slice(path.length + 1).split(" ").map(entryFrom);
    this.#lines.set(path, entries);
    return entries;
  }

  hasSubcommands(path: string): boolean {
    return this.#hasSubcommands.getOrInsertComputed(path, () => this.text.includes(`\n${path} `));
  }
}

function entryFrom(text: string): Entry {
  const isInherited = text.endsWith("*");
  const rest = isInherited ? text.slice(0, -1) : text;
  const takesValue = rest.endsWith(":");
  const same = takesValue ? rest.slice(0, -1) : rest;
  return { names: same.split("="), same, takesValue, isInherited };
}

/** By program. Those that the table lacks share one. */
const tables = new Map<string, Table>();

/** Follows one command down its subcommands, and collects the other names of the words that it uses. */
export class Spellings {
  readonly #table: Table;
  readonly #used: Entry[] = [];
  /** Undefined once the command has a subcommand that the table lacks. */
  #path: string | undefined = "";
  #entries: Entry[];

  constructor(program: string) {
    const text = Object.hasOwn(SPELLINGS, program) ? SPELLINGS[program] ?? "" : "";
    this.#table = tables.getOrInsertComputed(text && program, () => new Table(text));
    this.#entries = this.#table.entriesAt("") ?? [];
  }

  /** The names of the words that were used, in the form of a description's `same`. */
  get same(): string {
    return this.#used.map(({ same }) => same).join(" ");
  }

  /** Whether the next operand would be a subcommand. */
  get awaitsSubcommand(): boolean {
    return this.#path !== undefined && this.#table.hasSubcommands(this.#path);
  }

  /** The table is sometimes wrong about this, so a caller must not lose a word by it. */
  mayTakeValue(flag: string): boolean {
    return this.#entryOf(flag)?.takesValue ?? false;
  }

  namesOf(word: string): string[] {
    return this.#entryOf(word)?.names ?? [word];
  }

  /** Notes a flag or a subcommand of the command, and gives its names. */
  use(word: string): string[] {
    const entry = this.#entryOf(word);
    if (!entry) return [word];
    if (entry.names.length > 1 && !this.#used.some(({ same }) => same === entry.same)) this.#used.push(entry);
    return entry.names;
  }

  /** Moves on to a subcommand, which is given in each spelling that its description knows. */
  enter(spellings: readonly string[], mayBeValue: boolean): void {
    if (!this.awaitsSubcommand) return;
    const path = flatMapped(spellings, (word) => this.use(word)).map((name) => `${this.#path} ${name}`)
      .find((path) => this.#table.entriesAt(path));
    if (path === undefined && mayBeValue) return;
    const own = path === undefined ? [] : this.#table.entriesAt(path) ?? [];
    this.#entries = [...own, ...this.#entries.filter(({ isInherited }) => isInherited)];
    this.#path = path;
  }

  #entryOf(word: string): Entry | undefined {
    return this.#entries.find(({ names }) => names.includes(word));
  }
}
