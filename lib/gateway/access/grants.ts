// What the user has let an API reach. Only the command line writes these: no MCP action does.
import { resolve } from "node:path";
import * as z from "zod";
import { CocktailError, usageError } from "../../sys/errors.ts";
import { homeDir } from "../../sys/home.ts";
import { withLock } from "../../sys/lock.ts";
import { isWithin } from "../../sys/paths.ts";
import { exists, statOf } from "../../sys/read.ts";
import { remove, writeAtomic } from "../../sys/write.ts";
import { freeId } from "../../sys/text.ts";
import { loadCatalog } from "../catalog/registry.ts";
import type { Gateway } from "../gateway.ts";
import { hideable, type Mount } from "../sandbox/policy.ts";
import { pathsOf, privateFolder, readKept, writePrivate } from "../store.ts";

export const Host = z.string().max(260).regex(
  /^(?:(?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])(?::\d{1,5})?$/,
);

// A grant that says nothing is never written, and an unknown key may be a limit that was misspelt.
const Grant = z.strictObject({
  /** When absent, the network is on exactly if there are credentials. */
  network: z.boolean().optional(),
  /** When present, the network is only these hosts. The limit stays while the network is off. */
  hosts: z.array(Host).optional(),
  mount: z.object({ path: z.string(), writable: z.boolean() }).optional(),
}).refine((grant) => Object.keys(grant).length > 0);
export type Grant = z.infer<typeof Grant>;

/** A damaged file may have been a refusal, or a limit that the next "auth" or "allow" must not lift. */
const CLOSED: Grant = { network: false, hosts: [] };

export function readGrant(gateway: Gateway, id: string): Grant {
  const stored = readKept(pathsOf(gateway, id).grant, Grant);
  return stored === "damaged" ? CLOSED : stored ?? {};
}

export function isGrantDamaged(gateway: Gateway, id: string): boolean {
  return readKept(pathsOf(gateway, id).grant, Grant) === "damaged";
}

export function hasNetwork(gateway: Gateway, id: string): boolean {
  return readGrant(gateway, id).network ?? exists(pathsOf(gateway, id).credentials);
}

export async function changeGrant(gateway: Gateway, id: string, change: (old: Grant) => Grant): Promise<Grant> {
  const paths = pathsOf(gateway, id);
  return await withLock(paths.lock("grant"), () => {
    const grant = change(readGrant(gateway, id));
    if (isGrantDamaged(gateway, id)) keepDamaged(gateway, id, grant);
    if (grant.network === undefined && !grant.mount && !grant.hosts) remove(paths.grant);
    else writePrivate(paths.grant, grant);
    return grant;
  });
}

/** It is copied and not moved, since an API without the file has no limit. One that cannot be read is not replaced. */
function keepDamaged(gateway: Gateway, id: string, next: Grant): void {
  const file = pathsOf(gateway, id).grant;
  const kept = freeId(`${file}.damaged`, exists);
  try {
    writeAtomic(kept, Deno.readFileSync(file), { mode: 0o600 });
  } catch (cause) {
    throw new CocktailError("unreadable_file", `The grant of ${id} cannot be read, so it may not use the network`, {
      at: file,
      hint: `Repair the file, or delete it and run "cocktail api allow ${id} --host HOST"`,
      detail: { api: id },
      cause,
      exit: 2,
    });
  }
  const limit = next.hosts ? " It may have held a limit, so only hosts that you name from now on are allowed." : "";
  gateway.announce(`The grant of ${id} was damaged, and is kept as ${kept}.${limit}`);
}

/** Opts in every API that the catalog says needs no credentials, except those that the user has turned off. */
export async function allowKeyless(gateway: Gateway): Promise<string[]> {
  const allowed: string[] = [];
  for (const { id, authType } of (await loadCatalog(gateway)).apis.values()) {
    if (authType !== "none" || isGrantDamaged(gateway, id)) continue;
    const { network } = await changeGrant(gateway, id, (old) => ({ ...old, network: old.network ?? true }));
    if (network) allowed.push(id);
  }
  return allowed;
}

/** A working folder, refused if it would undo the sandbox. */
export function mountOf(gateway: Gateway, folder: string, writable: boolean): Mount {
  const given = resolve(gateway.cwd, folder);
  if (!statOf(given)?.isDirectory) throw usageError(`${given} is not a folder`);
  const path = Deno.realPathSync(given);
  const store = Deno.realPathSync(privateFolder(gateway.root));
  const home = homeDir();
  const holdsHome = home && exists(home) && isWithin(path, Deno.realPathSync(home));
  if (holdsHome || isWithin(path, store) || isWithin(store, path) || hideable([path]).length === 0) {
    throw usageError(`${path} would expose the system, your home or other APIs' credentials`, "Name a smaller folder");
  }
  return { path, writable };
}

/** The granted folder, provided that it has not since been swapped for a link to somewhere else. */
export function grantedMount(gateway: Gateway, id: string): Mount | undefined {
  const { mount } = readGrant(gateway, id);
  if (!mount || (exists(mount.path) && Deno.realPathSync(mount.path) === mount.path)) return mount;
  throw new CocktailError("mount_unavailable", `The folder mounted for ${id} is gone, or is now a link`, {
    at: mount.path,
    hint: `Ask the user to run "cocktail api allow ${id}" with --mount FOLDER or --unmount`,
    detail: { api: id },
  });
}
