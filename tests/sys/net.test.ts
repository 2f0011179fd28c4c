import assert from "node:assert/strict";
import { bodyText, request } from "../../lib/sys/net.ts";
import { closedPort } from "../support/http.ts";
import { testsThatNeed } from "../support/platform.ts";

const signal = () => AbortSignal.timeout(10_000);

function serve(hostname, handler) {
  const server = Deno.serve({ hostname, port: 0, onListen() {} }, handler);
  const host = hostname.includes(":") ? `[${hostname}]` : hostname;
  return {
    url: `http://${host}:${server.addr.port}`,
    port: server.addr.port,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

const testOnSecondAddress = testsThatNeed("127.0.0.2, which macOS lacks", Deno.build.os !== "darwin");

for (const hostname of ["127.0.0.1", "127.0.0.2", "::1"]) {
  const test = hostname === "127.0.0.2" ? testOnSecondAddress : Deno.test;
  test(`request() carries headers and a body unchanged to ${hostname}`, async () => {
    await using server = serve(
      hostname,
      async (incoming) =>
        Response.json({ key: incoming.headers.get("x-key"), body: await incoming.text() }, { status: 201 }),
    );
    const body = '@file "quoted" \\ é\nurl = "x"';
    const response = await request(server.url, { method: "POST", headers: { "x-key": 'a"b' }, body, signal: signal() });
    assert.equal(response.status, 201);
    assert.deepEqual(JSON.parse(await bodyText(response, 1000)), { key: 'a"b', body });
  });

  test(`request() tells a closed port from a hung server on ${hostname}`, async () => {
    using closed = await closedPort(hostname);
    using hung = Deno.listen({ hostname, port: 0 });
    const urlOf = ({ port }) => `http://${hostname === "::1" ? "[::1]" : hostname}:${port}`;
    await assert.rejects(request(urlOf(hung.addr), { signal: AbortSignal.timeout(200) }), { name: "TimeoutError" });
    await assert.rejects(request(urlOf(closed), { signal: signal() }), { code: "unreachable" });
  });

  test(`bodyText() refuses an oversized reply from ${hostname}`, async () => {
    await using server = serve(hostname, () => new Response("x".repeat(300_000)));
    await assert.rejects(bodyText(await request(server.url, { signal: signal() }), 1000), { code: "reply_too_large" });
  });
}

Deno.test("request() finds localhost on ::1", async () => {
  await using server = serve("::1", () => new Response("six"));
  assert.equal(await bodyText(await request(`http://localhost:${server.port}`, { signal: signal() }), 10), "six");
});

Deno.test("request() drops its headers on a redirect to another origin", async () => {
  await using target = serve("::1", (incoming) => new Response(incoming.headers.get("authorization") ?? "none"));
  await using origin = serve("127.0.0.1", () => Response.redirect(target.url));
  const response = await request(origin.url, { headers: { authorization: "secret" }, signal: signal() });
  assert.equal(await bodyText(response, 100), "none");
});
