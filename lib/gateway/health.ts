import { CocktailError } from "../sys/errors.ts";
import { VERSION } from "../sys/version.ts";
import { readCredentials } from "./access/credentials.ts";
import { type Grant, hasNetwork, isGrantDamaged, readGrant } from "./access/grants.ts";
import { installedRelease, type Release } from "./binary.ts";
import { loadCatalog } from "./catalog/registry.ts";
import { type Gateway, shownUrl } from "./gateway.ts";
import { relayProblem } from "./sandbox/relay.ts";
import { workingSandbox } from "./sandbox/run.ts";
import { storedIds } from "./store.ts";

export interface GatewayHealth {
  version: string;
  cache_root: string;
  sandbox: { ok: boolean; name?: string; problem?: string };
  /** What APIs that are limited to some hosts need. */
  relay: { ok: boolean; problem?: string };
  catalog: { url: string; api_count: number; fetched_at?: string; problem?: string };
  installed: (Release & { api: string; outdated: boolean })[];
  credentials: StoredCredentials[];
  grants: (Grant & { api: string; damaged?: true })[];
}

export interface StoredCredentials {
  api: string;
  /** Names only. */
  variables: string[];
  session: boolean;
  damaged: boolean;
}

export function storedCredentials(gateway: Gateway): StoredCredentials[] {
  return storedIds(gateway, "auth").map((api) => {
    const stored = readCredentials(gateway, api);
    const { env = {}, session = false } = typeof stored === "object" ? stored : {};
    return { api, variables: Object.keys(env), session, damaged: stored === "damaged" };
  });
}

export async function checkHealth(gateway: Gateway): Promise<GatewayHealth> {
  const [sandbox, catalog] = await Promise.all([
    workingSandbox(gateway).catch(explained),
    loadCatalog(gateway).catch(explained),
  ]);
  const noRelay = relayProblem();
  const url = shownUrl(gateway.catalogUrl);
  return {
    version: VERSION,
    cache_root: gateway.root,
    sandbox: typeof sandbox === "string" ? { ok: false, problem: sandbox } : { ok: true, name: sandbox.name },
    relay: { ok: !noRelay, problem: noRelay && explained(noRelay) },
    catalog: typeof catalog === "string" ? { url, api_count: 0, problem: catalog } : {
      url,
      api_count: catalog.apis.size,
      fetched_at: new Date(catalog.fetchedAt).toISOString(),
      problem: catalog.offline?.reason,
    },
    installed: storedIds(gateway, "bin").flatMap((api) => {
      const release = installedRelease(gateway, api);
      const latest = typeof catalog === "string" ? undefined : catalog.apis.get(api)?.version;
      return release ? { api, ...release, outdated: Boolean(latest) && latest !== release.version } : [];
    }),
    credentials: storedCredentials(gateway),
    grants: [...new Set([...storedIds(gateway, "grants"), ...storedIds(gateway, "auth")])].sort()
      .map((api) => ({
        api,
        ...readGrant(gateway, api),
        network: hasNetwork(gateway, api),
        damaged: isGrantDamaged(gateway, api) || undefined,
      })),
  };
}

function explained(error: unknown): string {
  if (!(error instanceof CocktailError)) throw error;
  return [error.message, error.hint].filter(Boolean).join(". ");
}
