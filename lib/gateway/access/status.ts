import { CocktailError } from "../../sys/errors.ts";
import type { Api } from "../catalog/registry.ts";
import type { Gateway } from "../gateway.ts";
import { pathsOf } from "../store.ts";
import { knownVariables } from "../tools/introspect.ts";
import { mayNameAccount, readCredentials, variablesFor } from "./credentials.ts";
import { hasNetwork, isGrantDamaged } from "./grants.ts";

export interface Access {
  auth_status: "none" | "configured" | "required";
  /** Whether the user has opted the API in. */
  network: boolean;
}

export function accessOf(gateway: Gateway, api: Api): Access {
  const stored = readCredentials(gateway, api.id);
  const network = hasNetwork(gateway, api.id);
  const configured = typeof stored === "object" &&
    (stored.session || Object.keys(variablesFor(api, stored)).some(mayNameAccount));
  if (configured) return { auth_status: "configured", network };
  // Where the registry is silent, the user's opt-in is the only evidence that nothing more is needed.
  const open = api.authType === "none" || (api.authType === "unknown" && network);
  return { auth_status: open ? "none" : "required", network };
}

export const isReady = ({ auth_status }: Access): boolean => auth_status !== "required";

export const usesCookies = ({ authType }: Api): boolean => /cookie|composed|session/.test(authType);

export function authMissing(gateway: Gateway, api: Api): CocktailError {
  const unknown = api.authType === "unknown";
  const setup = `cocktail api auth ${api.id}`;
  const otherwise = unknown ? `, or "cocktail api allow ${api.id}" if it needs none` : "";
  const variables = knownVariables(gateway, api);
  const names = variables.length ? ` (${variables.join(", ")})` : "";
  return new CocktailError("auth_missing", `${api.id} ${unknown ? "may need" : "needs"} credentials${names}`, {
    hint: `Ask the user to run "${setup}" in a terminal${otherwise}`,
    detail: {
      api: api.id,
      path: pathsOf(gateway, api.id).credentials,
      setup_hint: setup,
      auth_type: api.authType,
      env_vars: variables,
    },
  });
}

export function networkNotAllowed(gateway: Gateway, { id }: Api): CocktailError {
  const setup = `cocktail api allow ${id}`;
  const why = isGrantDamaged(gateway, id)
    ? `${id} may not use the network, since ${pathsOf(gateway, id).grant} is damaged`
    : `The user has not let ${id} use the network`;
  return new CocktailError("network_not_allowed", why, {
    hint: `Ask the user to run "${setup}". A dry run works without it`,
    detail: { api: id, setup_hint: setup },
  });
}
