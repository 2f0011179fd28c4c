import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { closedPort, deafListener, httpServer } from "../support/http.ts";
import { sandbox } from "../support/sandbox.ts";
import { modernServer } from "./modern-server.ts";
import { doctor, QUERY, split } from "./support.ts";

function legacyServer(projectRoot = "/elsewhere"): McpServer {
  const server = new McpServer({ name: "legacy", version: "1" });
  server.registerTool("query", {}, () => ({ content: [{ type: "text", text: "fine" }] }));
  server.registerResource(
    "info",
    "app://info",
    {},
    ({ href }) => ({ contents: [{ uri: href, text: JSON.stringify({ projectRoot }) }] }),
  );
  return server;
}

/** The official SDKs' servers, and things that only look like one, each under its own path. */
function site(project: string, hostname: string) {
  const sessions = new Map();
  const modern = createMcpHandler(modernServer, { legacy: "reject" });
  return httpServer(async (request, { pathname }) => {
    if (pathname === "/modern") return modern.fetch(request);
    if (pathname === "/page") return new Response('<p>"jsonrpc": "2.0"</p>');
    if (pathname === "/gone") return new Response("", { status: 404 });
    if (pathname === "/starting") return Response.json({ error: { message: "not ready" } }, { status: 503 });
    if (pathname === "/locked" && request.headers.get("authorization") !== "Bearer t0ken") {
      return Response.json({ jsonrpc: "2.0", id: 1, error: { code: -32001, message: "no" } }, { status: 401 });
    }
    let transport = sessions.get(request.headers.get("mcp-session-id"));
    if (!transport) {
      const onsessioninitialized = (id) => sessions.set(id, transport);
      transport = new WebStandardStreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized,
      });
      await legacyServer(pathname === "/here" ? project : undefined).connect(transport);
    }
    return transport.handleRequest(request);
  }, hostname);
}

const mcp = (health_check: string, fields = {}) => ({ type: "mcp", health_check, target_check: QUERY, ...fields });
// macOS has only the one loopback address for IPv4.
const HOSTS = ["127.0.0.1", "::1", ...(Deno.build.os === "linux" ? ["127.0.0.2"] : [])];

for (const host of HOSTS) {
  Deno.test(`HTTP servers on ${host} are told from their look-alikes`, async () => {
    using box = sandbox();
    await using server = site(box.project, host);
    const at = (path: string, fields?: object) => mcp(server.url + path, fields);
    const bound = { target_check: { ...QUERY, identity_resource: "app://info" } };
    const { arms, expected } = split({
      here: [at("/here", bound), "OPERATIONAL"],
      elsewhere: [at("/mcp", bound), "WRONG_PROJECT"],
      modern: [at("/modern"), "OPERATIONAL"],
      unproven: [at("/mcp", { target_check: null }), "TRANSPORT_ONLY"],
      noTool: [at("/mcp", { target_check: { name: "nope" } }), "DEGRADED"],
      token: [at("/locked", { headers: { Authorization: "Bearer ${KEY}" } }), "OPERATIONAL"],
      locked: [at("/locked"), "SOCKET_BOUND_ONLY"],
      page: [at("/page"), "SOCKET_BOUND_ONLY"],
      gone: [at("/gone"), "UNCONFIGURED"],
      liveness: [at("/page", { probe: "http" }), "TARGET_ONLY"],
      api: [at("/page", { type: "api" }), "TARGET_ONLY"],
      unwell: [at("/starting", { probe: "http" }), "NOT_RUNNING"],
      starting: [at("/starting"), "UNCONFIGURED"],
      ...(host === "127.0.0.1" && { named: [mcp(`http://localhost:${server.port}/mcp`), "OPERATIONAL"] }),
    });
    const { statuses, rows } = await doctor(box, arms, [], { env: { KEY: "t0ken" } });
    assert.deepEqual(statuses, expected);
    for (const { reason } of [rows.unwell, rows.starting]) assert.match(reason, /HTTP 503: not ready$/);
    assert.match(rows.locked.reason, /HTTP 401: no$/);
    assert.deepEqual([rows.locked.needs_login, rows.page.needs_login, rows.modern.protocol], [
      true,
      false,
      "2026-07-28",
    ]);
  });

  Deno.test(`a legacy SSE server on ${host} can be green`, async () => {
    using box = sandbox();
    let transport;
    const server = createServer((request, response) => {
      if (request.method === "GET") legacyServer().connect(transport = new SSEServerTransport("/messages", response));
      else if (request.url.startsWith("/messages")) transport.handlePostMessage(request, response);
      else response.writeHead(404).end();
    }).listen(0, host);
    await once(server, "listening");
    const { rows } = await doctor(box, {
      sse: mcp(`http://${host === "::1" ? "[::1]" : host}:${server.address().port}/sse`),
    });
    server.closeAllConnections();
    await once(server.close(), "close");
    assert.deepEqual([rows.sse.status, rows.sse.probe], ["OPERATIONAL", "sse"]);
  });
}

Deno.test("a server that repeats its address or a header does not reveal the key in it", async () => {
  using box = sandbox();
  await using server = httpServer(({ headers }, { pathname, search }) =>
    new Response(`No route ${pathname}${search} for ${headers.get("x-who")}`, { status: 404 })
  );
  const arms = {
    path: mcp("${ADDRESS}"),
    query: mcp(`${server.url}/mcp?k=sesame-two`, { headers: { "x-who": "sesame-three" } }),
  };
  const { rows } = await doctor(box, arms, [], { env: { ADDRESS: `${server.url}/sesame-one/mcp` } });
  assert.match(rows.path.reason, /No route \/\[redacted\]\/mcp/);
  assert.match(rows.query.reason, /k=\[redacted\] for \[redacted\]$/);
});

Deno.test("localhost also finds a server that listens on ::1 alone", async () => {
  using box = sandbox();
  using ipv4 = await closedPort();
  const modern = createMcpHandler(modernServer);
  await using _ = Deno.serve({ hostname: "::1", port: ipv4.port, onListen() {} }, (request) => modern.fetch(request));
  assert.equal((await doctor(box, { a: mcp(`http://localhost:${ipv4.port}/mcp`) })).statuses.a, "OPERATIONAL");
});

Deno.test("a port that is only held differs from one that is closed, and a WebSocket's real path is never touched", async () => {
  using box = sandbox();
  using deaf = deafListener();
  using closed = await closedPort();
  const paths: string[] = [];
  await using socket = httpServer((_, { pathname }) => (paths.push(pathname), new Response("", { status: 501 })));
  await using web = httpServer(() => new Response("hello"));
  const instance = (name: string, fields: object) => {
    box.write(join(box.home, `.app/${name}-1.json`), {
      ws_port: socket.port,
      project_path: box.project,
      last_heartbeat: new Date(),
      ...fields,
    });
    box.write(join(box.home, `.app/${name}-2.json`), "{torn");
    return mcp("ws://127.0.0.1:1", { discovery: { status_glob: `~/.app/${name}-*.json`, max_age_seconds: 3600 } });
  };
  const { arms, expected } = split({
    held: [mcp(`http://127.0.0.1:${deaf.port}`, { timeout_seconds: 2 }), "SOCKET_BOUND_ONLY"],
    closed: [mcp(`http://127.0.0.1:${closed.port}`), "OFFLINE"],
    ws: [mcp(`ws://127.0.0.1:${socket.port}/mcp`), "TRANSPORT_ONLY"],
    wsHeld: [mcp(`ws://127.0.0.1:${deaf.port}`, { timeout_seconds: 2 }), "SOCKET_BOUND_ONLY"],
    wsPage: [mcp(`ws://localhost:${web.port}`), "SOCKET_BOUND_ONLY"],
    wsClosed: [mcp(`ws://127.0.0.1:${closed.port}`), "NOT_RUNNING"],
    wsRemote: [mcp(`ws://127.0.0.2:${socket.port}`), "UNCONFIGURED"],
    found: [instance("a", {}), "TRANSPORT_ONLY"],
    other: [instance("b", { project_path: "/elsewhere" }), "BOUND_ELSEWHERE"],
    stale: [instance("c", { last_heartbeat: "2020-01-01T00:00:00Z" }), "NOT_RUNNING"],
  });
  assert.deepEqual((await doctor(box, arms)).statuses, expected);
  assert.deepEqual(paths, ["/__mcp_liveness__", "/__mcp_liveness__"]);
});
