import assert from "node:assert/strict";
import { saveCredentials } from "../../lib/gateway/access/credentials.ts";
import { savedSecrets } from "../../lib/gateway/access/saved-secrets.ts";
import { pathsOf } from "../../lib/gateway/store.ts";
import { world } from "./support/upstream.ts";

Deno.test("what a CLI saved goes with the credentials that it came from", async () => {
  await using w = world();
  const { home } = pathsOf(w.gateway, "harbor");
  const data = `${home}/.local/share/harbor-pp-cli`;
  const savedAfter = async (env: Record<string, string>, session?: true) => {
    w.box.write(`${home}/.config/harbor-pp-cli/config.toml`, "access_token = 'dummy-access'");
    w.box.write(`${data}/credentials.toml`, "refresh_token = 'dummy-refresh'");
    w.box.write(`${data}/cookies.json`, [{ name: "sid", value: "dummy-cookie", domain: "harbor.test" }]);
    const stored = await saveCredentials(w.gateway, "harbor", { env, ...session && { session } });
    return [savedSecrets(home, "harbor"), stored.session];
  };
  const all = ["dummy-access", "dummy-refresh", "dummy-cookie"];
  assert.deepEqual(await savedAfter({ HARBOR_CLIENT_ID: "one" }), [[], undefined]);
  assert.deepEqual(await savedAfter({ HARBOR_CLIENT_ID: "one", HTTPS_PROXY: "http://proxy.test" }), [all, undefined]);
  assert.deepEqual(await savedAfter({}, true), [all, true]);
  assert.deepEqual(await savedAfter({ HARBOR_CLIENT_SECRET: "added" }), [all, true]);
  assert.deepEqual(await savedAfter({ HARBOR_CLIENT_ID: "two" }), [[], undefined]);
});

Deno.test("a link in the API's home leads neither a read nor a removal to the user's files", async () => {
  await using w = world({ "config.toml": "token = 'dummy-mine'" });
  const { home } = pathsOf(w.gateway, "harbor");
  Deno.mkdirSync(`${home}/.config`, { recursive: true });
  Deno.symlinkSync(w.box.project, `${home}/.config/harbor-pp-cli`);
  assert.deepEqual(savedSecrets(home, "harbor"), []);
  await saveCredentials(w.gateway, "harbor", { env: { HARBOR_CLIENT_ID: "one" } });
  assert.ok(w.box.exists("config.toml"));
});
