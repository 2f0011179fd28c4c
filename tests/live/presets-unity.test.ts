// No Editor runs here. Stand-ins speak its protocols on the preset's fixed ports, in the suite's own network.
import assert from "node:assert/strict";
import { join } from "node:path";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { setup, statuses } from "./presets-support.ts";

function serve(port: number, handler: (request: Request) => Response | Promise<Response>) {
  return Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, handler);
}

/** Coplay's server. It lists its tools whether or not an Editor has connected. */
function coplay(projectRoot: string, connected = () => true) {
  return serve(8080, async (request) => {
    if (request.method !== "POST") return new Response(null, { status: 406 });
    const { id, method } = await request.json();
    if (id === undefined) return new Response(null, { status: 202 });
    const said = (data: unknown) =>
      JSON.stringify(connected() ? { success: true, data } : { success: false, error: "no_unity_session" });
    const result = {
      "initialize": { protocolVersion: "2025-06-18", capabilities: {}, serverInfo: { name: "coplay", version: "10" } },
      "tools/list": { tools: [{ name: "read_console", inputSchema: { type: "object" } }] },
      "resources/read": { contents: [{ text: said({ projectRoot }) }] },
      "tools/call": { content: [{ type: "text", text: said(["The player's request timed out"]) }] },
    }[method];
    return Response.json({ jsonrpc: "2.0", id, ...result ? { result } : { error: { code: -32601, message: method } } });
  });
}

/** Unity's CLI, which exits 255 with a correct answer. It passes the code to evaluate on to `editor`. */
function unityCli(box: Sandbox, project: string, editor = "http://127.0.0.1:1") {
  box.write(join(box.root, "status.json"), { data: { instances: [{ project, port: 7800, state: "ready" }] } });
  box.program(
    "unity",
    `case $1 in status) cat '${box.root}/status.json';; *) curl -s -d "$*" ${editor};; esac; exit 255`,
  );
}

const script = (box: Sandbox, ...args: string[]) => box.exec(["sh", "tools/coplay-setup.sh", ...args]);

Deno.test("with nothing installed, no unity arm is green, and preflight reads the project's Editor version", async () => {
  using box = sandbox({ "ProjectSettings/ProjectVersion.txt": "m_EditorVersion: 2022.3.10f1\n" });
  const { of } = await setup(box, "unity");
  assert.equal(Object.keys(of).length, 12);
  assert.equal(of["computer-use"], "EXTERNAL_CHECK_REQUIRED");
  assert.ok(!Object.values(of).includes("OPERATIONAL"));
  const { arms } = JSON.parse((await box.run(["preflight", "--json"])).stdout);
  const readiness = (arm: string) => arms.find(({ id }) => id === arm).status;
  assert.deepEqual([readiness("ivanmurzak-mcp"), readiness("realvirtual-mcp")], ["installable", "blocked"]);
});

Deno.test("against stand-ins, each unity arm claims only what its probe shows", async () => {
  using box = sandbox();
  unityCli(box, box.project);
  for (const name of ["unity-cli", "uloop"]) box.program(name, "echo 1.0.0");
  const status = { ws_port: 18712, project_path: box.project, last_heartbeat: new Date().toISOString() };
  box.write(join(box.home, ".unity-mcp/unity-mcp-status-1.json"), status);
  const noSuchPath = () => new Response(null, { status: 501 });
  await using _coplay = coplay(box.project);
  await using _anklebreaker = serve(7890, ({ url }) => url.endsWith("/api/ping") ? new Response("{}") : noSuchPath());
  await using _realvirtual = serve(18712, noSuchPath);
  await using _codergamester = serve(8090, noSuchPath);
  const { of, why } = await setup(box, "unity");
  assert.deepEqual(of, {
    "computer-use": "EXTERNAL_CHECK_REQUIRED",
    "official-unity-cli": "OPERATIONAL",
    "official-unity-mcp": "TARGET_ONLY",
    "coplay-mcp": "OPERATIONAL",
    "ivanmurzak-mcp": "UNCONFIGURED",
    "anklebreaker-mcp": "TARGET_ONLY",
    "realvirtual-mcp": "TRANSPORT_ONLY",
    "akiojin-cli": "AMBIGUOUS_IDENTITY",
    "youngwoo-cli": "AMBIGUOUS_IDENTITY",
    "hatayama-loop": "INSTALLED_ONLY",
    "rage-cli": "AMBIGUOUS_IDENTITY",
    "codergamester-mcp": "TRANSPORT_ONLY",
  }, why);
});

Deno.test("another project's Editor is not green, and its Coplay server is left alone", async () => {
  using box = sandbox();
  unityCli(box, box.home);
  await using _coplay = coplay(box.home);
  const { of } = await setup(box, "unity");
  assert.deepEqual([of["official-unity-cli"], of["coplay-mcp"]], ["BOUND_ELSEWHERE", "WRONG_PROJECT"]);
  const { code, stdout } = await box.run(["install", "coplay-mcp"]);
  assert.equal(code, 1);
  assert.match(stdout, /FIXED-PORT COLLISION/);
  assert.deepEqual([(await script(box)).code, (await script(box, "--stop")).code], [3, 3]);
});

Deno.test("the helper script starts Coplay, connects the Editor, and stops it", async () => {
  using box = sandbox();
  let server: Deno.HttpServer | undefined;
  let connected = false;
  await using editor = serve(0, async (request) => {
    const code = await request.text();
    if (code.includes("StartLocalHttpServer")) server = coplay(box.project, () => connected);
    if (code.includes("Bridge.StartAsync")) connected = true;
    if (code.includes("StopLocalHttpServer")) await server?.shutdown();
    return Response.json({ success: true });
  });
  await setup(box, "unity");
  assert.match((await script(box)).stderr, /No Editor has this project open/);
  unityCli(box, box.project, `http://127.0.0.1:${editor.addr.port}`);
  const status = async () => (await statuses(box, ["doctor"])).of["coplay-mcp"];
  try {
    const started = await script(box);
    assert.equal(started.code, 0, started.stderr);
    assert.equal(await status(), "OPERATIONAL");
    assert.match((await script(box)).stdout, /already/);
    connected = false;
    assert.equal(await status(), "DEGRADED");
    connected = true;
    assert.equal((await script(box, "--stop")).code, 0);
    assert.equal(await status(), "OFFLINE");
  } finally {
    await server?.shutdown();
  }
});
