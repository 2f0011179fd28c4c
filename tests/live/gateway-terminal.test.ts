// The questions that `api auth` and `api init` ask, on a real pseudo-terminal.
import assert from "node:assert/strict";
import { join } from "node:path";
import { world } from "../gateway/support/upstream.ts";
import { converse } from "./support/terminal.ts";

Deno.test("the prompt does not show the secret", async () => {
  await using w = world();
  const screen = await converse(w.box, "cocktail api auth jotly", {
    JOTLY_API_KEY: "dummy-secretX\x7f",
    "Limit it": "",
  });
  assert.doesNotMatch(screen, /dummy-secret/);
  assert.deepEqual(w.box.readJson(join(w.root, "auth/jotly.json")), { env: { JOTLY_API_KEY: "dummy-secret" } });
  assert.match(screen, /jotly may use the network/);
});

Deno.test("backspace at the prompt takes back one whole character", async () => {
  await using w = world();
  const typed = "\x7fdummy-é\x7fe\u0301\x7f🙂\x7fü";
  await converse(w.box, "cocktail api auth jotly", { JOTLY_API_KEY: typed, "Limit it": "" });
  assert.deepEqual(w.box.readJson(join(w.root, "auth/jotly.json")), { env: { JOTLY_API_KEY: "dummy-ü" } });
});

Deno.test("a browser login starts without the last one's data, and one that fails changes nothing", async () => {
  await using w = world();
  const cookies = join(w.box.home, ".config/google-chrome/Cookies");
  const login = () => converse(w.box, "cocktail api auth shoply", { "[y/N]": "y" });
  const seen = async () => {
    const [rows, session] = [
      await w.api(["call", "shoply", "read", "--arg", "path=rows"]),
      await w.api(["call", "shoply", "session"]),
    ];
    return [rows.out.json.text, session.out.json.config];
  };
  await w.api(["allow", "shoply", "--host", "shoply.test"]);
  w.box.write(cookies, "ann");
  await login();
  await w.api(["call", "shoply", "write", "--arg", "path=rows"]);
  Deno.removeSync(cookies);
  assert.match(await login(), /login_failed/);
  assert.deepEqual(await seen(), ["from the CLI", "access_token = 'ann'\n"]);
  w.box.write(cookies, "bob");
  await login();
  assert.deepEqual(await seen(), [null, "access_token = 'bob'\n"]);
});

Deno.test("auth offers to limit an API to its manifest's host, once", async () => {
  await using w = world();
  await converse(w.box, "cocktail api auth jotly", {
    JOTLY_API_KEY: "dummy-secret",
    "Limit it to api.jotly.test?": "y",
  });
  const screen = await converse(w.box, "cocktail api auth jotly", { JOTLY_API_KEY: "dummy-other" });
  assert.match(screen, /jotly may reach only api\.jotly\.test/);
});

Deno.test("cookie login runs only once confirmed, and its session reaches later calls but not their results", async () => {
  await using w = world();
  const cookies = join(w.box.home, ".config/google-chrome/Cookies");
  w.box.write(cookies, "sid=dummy-session-cookie");
  assert.match(await converse(w.box, "cocktail api auth shoply", { "[y/N]": "" }), /Nothing was stored/);
  assert.equal(w.box.exists(join(w.root, "bin")), false);

  assert.match(
    await converse(w.box, "cocktail api auth shoply", { "[y/N]": "y", "Limit it": "" }),
    /Stored a browser session/,
  );
  assert.equal((await w.api(["call", "shoply", "session"])).out.json.config, "access_token = '[redacted]'\n");
  assert.equal(w.box.exists(join(w.root, "homes/shoply/.config/google-chrome")), false);
  await w.api(["auth", "shoply", "--remove"]);
  assert.deepEqual([w.box.exists(join(w.root, "homes/shoply")), w.box.exists(cookies)], [false, true]);
});

Deno.test("init offers to allow the APIs that need no credentials", async () => {
  await using w = world();
  w.box.program("claude", "exit 0");
  await converse(w.box, "cocktail api init", { "[y/N]": "y" });
  assert.equal((await w.api(["call", "newsly", "notes.list"])).code, 0);
});
