import { PERMISSIONS } from "../../lib/sys/permissions.ts";

/**
 * V8 starts with so little room for new objects that a hook which parses a command stops to collect them, and it then
 * keeps enlarging that room for as long as a server runs. A fixed 8 MB does neither.
 */
const YOUNG_HEAP = "--min-semi-space-size=8,--max-semi-space-size=8";
/** Deno caches a module's code right after loading it. A function that V8 leaves for later is compiled on every run. */
const NOT_LAZY = "--no-lazy";

/** What Deno is told about an installed cocktail, whether it compiles the bundle or runs it. */
export const DENO_FLAGS: readonly string[] = [
  "--quiet",
  "--no-config",
  `--v8-flags=${YOUNG_HEAP},${NOT_LAZY}`,
  ...PERMISSIONS,
];
