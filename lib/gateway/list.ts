import { type Access, accessOf, isReady } from "./access/status.ts";
import { MAX_BYTES, sizeOf } from "./call/result.ts";
import { type Api, type Catalog, loadCatalog } from "./catalog/registry.ts";
import type { Gateway } from "./gateway.ts";

export interface Narrowing {
  category?: string;
  filter?: string;
  readyOnly?: boolean;
}

export interface ApiRow extends Access {
  api: string;
  description: string;
  endpoint_count: number;
  category: string;
  search_terms: string[];
}

export type Listing =
  & ({ categories: { category: string; api_count: number }[] } | { apis: ApiRow[] })
  & Pick<Catalog, "offline">;

/** The categories, or with any narrowing the APIs: all of them at once would fill a model's context. */
export async function list(gateway: Gateway, { category, filter, readyOnly }: Narrowing = {}): Promise<Listing> {
  const { apis, offline } = await loadCatalog(gateway);
  if (!category && !filter && !readyOnly) {
    const categories = [...Map.groupBy(apis.values(), (api) => api.category)]
      .map(([category, members]) => ({ category, api_count: members.length }));
    return { categories: categories.sort((a, b) => a.category.localeCompare(b.category)), offline };
  }
  const holdsFilter = (text: string) => text.toLowerCase().includes(filter?.toLowerCase() ?? "");
  const chosen = [...apis.values()]
    .filter((api) => !category || api.category.toLowerCase() === category.toLowerCase())
    .filter((api) => [api.id, api.title, api.description, ...api.terms].some(holdsFilter));
  return { apis: rowsOf(gateway, chosen).filter((row) => !readyOnly || isReady(row)), offline };
}

/** The first rows that fit in one reply to a model. */
export function capped(apis: readonly ApiRow[]): { apis: ApiRow[]; truncated?: true; hint?: string } {
  let room = MAX_BYTES;
  const kept = apis.filter((row) => (room -= sizeOf(row) + 1) >= 0);
  if (kept.length === apis.length) return { apis: kept };
  return { apis: kept, truncated: true, hint: `${kept.length} of ${apis.length} APIs fit in 64 KB. Narrow the list` };
}

export async function ready(
  gateway: Gateway,
): Promise<{ no_auth: ApiRow[]; configured: ApiRow[] } & Pick<Catalog, "offline">> {
  const { apis, offline } = await loadCatalog(gateway);
  const { none = [], configured = [] } = Object.groupBy(rowsOf(gateway, [...apis.values()]), (row) => row.auth_status);
  return { no_auth: none, configured, offline };
}

function rowsOf(gateway: Gateway, apis: readonly Api[]): ApiRow[] {
  return apis.map((api) => ({
    api: api.id,
    description: api.description,
    endpoint_count: api.toolCount,
    ...accessOf(gateway, api),
    category: api.category,
    search_terms: api.terms.filter((term) => term.split(" ").length <= 4),
  })).sort((a, b) => Number(isReady(b)) - Number(isReady(a)) || (a.api < b.api ? -1 : 1));
}
