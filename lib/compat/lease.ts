// Where mcp-cocktail keeps the lease by which a trial holds the workspace.

export const LEASE_FOLDER = ".agents/leases";
/**
 * The lease has this name in every project, Unity or not. With a different name, mcp-cocktail and cocktail would not
 * see each other's lease.
 */
export const LEASED_RESOURCE = "unity-editor-workspace";
export const LEASE_FILE = `${LEASE_FOLDER}/${LEASED_RESOURCE}.json`;
