import * as fc from "fast-check";
import assert from "node:assert/strict";
import { LineSplitter } from "../../lib/sys/lines.ts";
import { connect, fixtureServer } from "../support/mcp.ts";
import { eventually, eventuallyGone } from "../support/processes.ts";
import { SEEDED } from "../support/property.ts";
import { COCKTAIL, sandbox } from "../support/sandbox.ts";

const RULES = {
  "traps.json": {
    rules: ["pause", "deny", "warn"].map((action) => (
      { id: action, action, message: `LESSON ${action}`, tool_matcher: "^mcp__db__query$", target_matcher: action }
    )),
  },
};
const request = (id: string, sql: string, more = "") =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"query","arguments":{"sql":"${sql}"}${more}}}`;

for (const flags of [["--name", "db", "--"], []]) {
  Deno.test(`proxy ${flags.join(" ")}: refusals never reach the server, and a warning joins the real result`, async () => {
    using box = sandbox(RULES);
    await using client = await connect(box, [...COCKTAIL, "proxy", ...flags, ...fixtureServer("db.js", "ran.txt")]);
    const results = [];
    for (const sql of ["pause", "pause", "deny", "deny", "warn"]) {
      results.push(await client.callTool({ name: "query", arguments: { sql } }));
    }
    assert.deepEqual(results.map(({ isError }) => isError), [true, false, true, true, false]);
    assert.deepEqual(results[4].content.map(({ text }) => text), ["ran warn on shop", "LESSON warn"]);
    assert.equal(box.read("ran.txt"), "pause\nwarn\n");
  });
}

Deno.test("what the proxy does not act on passes byte for byte, both ways", async () => {
  using box = sandbox(RULES);
  const stdin = `{ "method" : "x/y", "params": {"n": 1.0e3, "é": "\\u00e9"} }\r\nnoise\n\n[{"method":"a"}]\n${
    "x".repeat(300_000)
  }\nlast`;
  assert.equal((await box.run(["proxy", "cat"], { stdin })).stdout, stdin);
});

Deno.test("numbers keep their digits when a warning is added or a call is refused", async () => {
  using box = sandbox(RULES);
  box.program("server", `read line; echo '{"jsonrpc":"2.0","id":1,"result":{"content":[],"n":9007199254740993}}'`);
  const modern = ',"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}';
  const { stdout } = await box.run(["proxy", "server"], {
    stdin: `${request("9007199254740995", "deny", modern)}\n${request("1", "warn")}\n`,
  });
  assert.match(stdout, /"id":9007199254740995,.*"resultType":"complete"/);
  assert.match(stdout, /LESSON warn.*"n":9007199254740993/);
});

Deno.test("a refused call is taken out of a batch", async () => {
  using box = sandbox(RULES);
  await box.run(["proxy", "sh", "-c", "head -n 1 > got"], {
    stdin: `[${request("1", "deny")},${request("2", "fine")}]\n`,
  });
  assert.equal(box.read("got"), `[${request("2", "fine")}]\n`);
});

Deno.test("when the server dies, its pending request fails and its status is the proxy's", async () => {
  using box = sandbox(RULES);
  await using proxy = box.start(["proxy", "--", "sh", "-c", "read line; exit 7"]);
  await proxy.process.stdin.getWriter().write(new TextEncoder().encode(`${request('"a"', "x")}\n`));
  const { code, stdout } = await proxy.process.output();
  assert.match(new TextDecoder().decode(stdout), /"id":"a","error":.*status 7/);
  assert.equal(code, 7);
  await proxy.process.stdin.abort().catch(() => {});
  assert.deepEqual([(await box.run(["proxy"])).code, (await box.run(["proxy", "no-such"])).code], [1, 1]);
});

for (const ending of ["closes its input", "sends SIGTERM"]) {
  Deno.test(`no process is left when the client ${ending}`, async () => {
    using box = sandbox(RULES);
    await using proxy = box.start(["proxy", "sh", "-c", "trap '' TERM; sleep 300 & echo $! > pid; wait"]);
    const pid = await eventually("the server runs", () => box.exists("pid") && Number(box.read("pid")));
    if (ending === "sends SIGTERM") proxy.process.kill("SIGTERM");
    await proxy.process.stdin.close();
    await proxy.process.output();
    await eventuallyGone(pid);
  });
}

Deno.test("however a stream is cut into chunks, its lines add up to the same bytes", async () => {
  const chunks = fc.array(fc.array(fc.constantFrom(10, 13, 65, 200), { maxLength: 12 }));
  await fc.assert(
    fc.property(chunks, (parts) => {
      const splitter = new LineSplitter(8);
      const lines = parts.flatMap((part) => [...splitter.push(Uint8Array.from(part))]);
      assert.deepEqual([...lines.flatMap(({ bytes }) => [...bytes]), ...splitter.rest()], parts.flat());
      for (const { bytes } of lines.filter(({ whole }) => whole)) {
        assert.ok(bytes.indexOf(10) === bytes.length - 1 && bytes.length <= 8);
      }
    }),
    SEEDED,
  );
});

Deno.test("a client that is not reading can still write, and can still stop the proxy", async () => {
  using box = sandbox(RULES);
  box.program("server", "yes & echo $! > pid; head -c 2000000 > /dev/null; touch heard; wait");
  await using proxy = box.start(["proxy", "server"]);
  const pid = await eventually("the server runs", () => box.exists("pid") && Number(box.read("pid")));
  const input = proxy.process.stdin.getWriter();
  const sent = input.write(new TextEncoder().encode(`${"a".repeat(999)}\n`.repeat(2000)));
  await eventually("the server has heard it all", () => box.exists("heard"));
  await sent;
  proxy.process.kill("SIGTERM");
  await eventuallyGone(pid);
  await proxy.process.status;
  await Promise.allSettled([input.abort(), proxy.process.output()]);
});

Deno.test("a slow reader gets all that the server wrote", async () => {
  using box = sandbox(RULES);
  const { stdout } = await box.exec(["sh", "-c", "cocktail proxy sh -c 'yes | head -c 900000' | (sleep 4; wc -c)"]);
  assert.equal(Number(stdout), 900_000);
});
