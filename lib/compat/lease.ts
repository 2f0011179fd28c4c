// Where mcp-cocktail keeps the lease by which a trial holds the workspace. On the hook's path: no `node:` imports here.

export const LEASE_FOLDER = ".agents/leases";
/** The name of the one lease, in every domain. Under another, 0.4.0 and cocktail could each hold the workspace. */
export const LEASED_RESOURCE = "unity-editor-workspace";
export const LEASE_FILE = `${LEASE_FOLDER}/${LEASED_RESOURCE}.json`;
