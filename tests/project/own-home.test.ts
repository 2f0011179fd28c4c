import assert from "node:assert/strict";
import { resolve } from "node:path";
import { userConfigPath, userStateDir } from "../../lib/sys/home.ts";
import { REPO } from "../support/sandbox.ts";

Deno.test("code that a test calls directly keeps out of the developer's own state and rules", () => {
  assert.equal(resolve(userStateDir()), resolve(REPO, ".cache/test/state/cocktail"));
  assert.equal(resolve(...userConfigPath("traps.json")), resolve(REPO, ".cache/test/config/cocktail/traps.json"));
});
