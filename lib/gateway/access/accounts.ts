// A CLI keeps one local copy, one cache and one session in its home, whoever is signed in. So each set of credentials
// has a home of its own. The one in use is `homes/ID`, and the others wait in `accounts/ID` for their credentials.
import { createHash } from "node:crypto";
import * as z from "zod";
import { withLock } from "../../sys/lock.ts";
import { exists } from "../../sys/read.ts";
import { freeId } from "../../sys/text.ts";
import { canonicalJson } from "../../sys/values.ts";
import { rename } from "../../sys/write.ts";
import type { Gateway } from "../gateway.ts";
import { pathsOf, privateFolder, readKept, writePrivate } from "../store.ts";

/** As much of the credentials as tells one account from another. */
export interface Account {
  env: Record<string, string>;
  login?: string;
}

const Owner = z.object({ account: z.string().regex(/^[0-9a-f]+$/) });
/** The paths that hold one account's data. */
const PARTS = ["home", "synced"] as const;
/** A call holds its home for as long as it may run, and this much more. */
const GRACE_MS = 10_000;

/** No API says whether two tokens are one person's, so any other value, or another address, is another account. */
function keyOf({ env, login }: Account): string {
  const naming = Object.entries(env).filter(([name]) => !/(?:^|_)PROXY$/i.test(name));
  return createHash("sha256").update(canonicalJson([Object.fromEntries(naming), login ?? ""])).digest("hex")
    .slice(0, 16);
}

/** Runs `work` while the API's home is this account's. Calls of one account run side by side, and another's wait. */
export async function inHomeOf<T>(
  gateway: Gateway,
  id: string,
  account: Account,
  work: () => T | Promise<T>,
): Promise<T> {
  const { lock, owner } = pathsOf(gateway, id);
  const key = keyOf(account);
  const timeoutMs = gateway.timeoutMs + GRACE_MS;
  const whenOwn = async () => ownerOf(owner) === key ? { result: await work() } : undefined;
  for (;;) {
    const done = await withLock(lock("home"), whenOwn, { timeoutMs, shared: true });
    if (done) return done.result;
    await withLock(lock("home"), () => handOver(gateway, id, key), { timeoutMs });
  }
}

/** Undefined where none is recorded. After damage it is nobody that credentials could name. */
function ownerOf(file: string): string | undefined {
  const stored = readKept(file, Owner);
  return stored === "damaged" ? "unknown" : stored?.account;
}

/** A crash between any two of these steps leaves no data under another account's name. */
function handOver(gateway: Gateway, id: string, key: string): void {
  const paths = pathsOf(gateway, id);
  // A home from before owners were recorded goes with the credentials that it is found with.
  const owner = ownerOf(paths.owner) ?? key;
  for (const part of owner === key ? [] : PARTS) {
    if (!exists(paths[part])) continue;
    const place = freeId(`${privateFolder(`${paths.accounts}/${owner}`)}/${part}`, exists);
    rename(paths[part], place);
    if (part === "synced") {
      gateway.announce(
        `The local copy of ${id}'s data was made with other credentials. It is kept in ${paths.accounts}/${owner}, ` +
          "and comes back if they do.",
      );
    }
  }
  writePrivate(paths.owner, { account: key });
  for (const part of PARTS) {
    const waiting = `${paths.accounts}/${key}/${part}`;
    if (exists(waiting) && !exists(paths[part])) rename(waiting, paths[part]);
  }
}
