// Many writes in one transaction. In one of these the resident process holds all that an event writes, until it knows
// whether its answer will be used.
import { splitPath } from "../sys/paths.ts";
import type { Connection } from "./connection.ts";

/** While one is open, every `Store` writes into it. Use with `using`: what is not committed is undone. */
export class Batch implements Disposable {
  static open: Batch | undefined;
  /** The folder of the first store that has been written to, if one has. */
  changedFolder: string | undefined;
  readonly #connections = new Set<Connection>();

  constructor() {
    Batch.open = this;
  }

  /** Begins the transaction. It shuts out readers too, so that none can hold up the commit. */
  join(connection: Connection): void {
    connection.statement("BEGIN EXCLUSIVE").run();
    this.#connections.add(connection);
    this.changedFolder ??= splitPath(connection.file)[0].slice(0, -1);
  }

  /** Writes after this go straight to the store. */
  commit(): void {
    Batch.open = undefined;
    for (const connection of this.#connections) {
      // One that is closed has been found damaged, and a fresh one has taken its place.
      if (connection.database.isOpen) connection.statement("COMMIT").run();
      this.#connections.delete(connection);
    }
  }

  [Symbol.dispose](): void {
    Batch.open = undefined;
    // Closing undoes the transaction, and drops what was parsed during it.
    for (const connection of this.#connections) connection.close();
  }
}
