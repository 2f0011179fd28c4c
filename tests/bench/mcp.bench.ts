import assert from "node:assert/strict";
import { payload } from "../support/hook.ts";
import { connect, fixtureServer } from "../support/mcp.ts";
import { COCKTAIL, sandbox } from "../support/sandbox.ts";
import { type Figure, interleaved, ratio } from "./measure.ts";
import { COMMANDS, ruleFile } from "./rule-sets.ts";

const RELAY =
  `const child = new Deno.Command(Deno.args[0], { args: Deno.args.slice(1), stdin: "piped", stdout: "piped" }).spawn();
await Promise.all([Deno.stdin.readable.pipeTo(child.stdin), child.stdout.pipeTo(Deno.stdout.writable)]);`;

async function resident(): Promise<Figure[]> {
  using box = sandbox(ruleFile(1000));
  await using client = await connect(box, [...COCKTAIL, "serve"]);
  const hook = (command: string) =>
    client.callTool({ name: "hook", arguments: payload(command, { cwd: box.project }) });
  assert.match((await hook("tool984 sync")).content[0].text, /Tool 984/);
  const hooks = Object.fromEntries(Object.entries(COMMANDS).map(([kind, line]) => [kind, () => hook(line)]));
  const { ping, ...ms } = await interleaved({ ping: () => client.ping(), ...hooks }, { rounds: 3000, warmUp: 2000 });
  return Object.keys(ms).map((kind) => ({
    name: `${kind}, hook tool with 1,000 rules / ping`,
    ...ratio(ms[kind], ping),
    atMost: 3,
  }));
}

async function proxied(): Promise<Figure[]> {
  using box = sandbox({ ...ruleFile(15), "relay.js": RELAY });
  await using proxy = await connect(box, [...COCKTAIL, "proxy", ...fixtureServer("db.js")]);
  await using relay = await connect(box, [
    Deno.execPath(),
    "run",
    "--no-config",
    "--allow-run",
    "relay.js",
    ...fixtureServer("db.js"),
  ]);
  const call = (client) => () =>
    client.callTool({ name: "query", arguments: { sql: "select name from users where id = 7" } });
  const ms = await interleaved({ proxy: call(proxy), relay: call(relay) }, { rounds: 5000, warmUp: 2000 });
  const megabytesAfter = async (calls: number) => {
    await interleaved({ proxy: call(proxy) }, { rounds: calls, warmUp: 0 });
    return Number((await box.exec(["ps", "-o", "rss=", "-p", String(proxy.pid)])).stdout) / 1024;
  };
  // V8 enlarges its young generation in steps, by about 50 MB in all, however little is kept.
  const [early, grown, late] = [await megabytesAfter(1), await megabytesAfter(100_000), await megabytesAfter(100_000)];
  return [
    { name: "proxied call / bare relay", ...ratio(ms.proxy, ms.relay), atMost: 1.5 },
    { name: "proxy's memory, growth over the first 100,000 calls", ...ratio(grown, early, "MB") },
    { name: "proxy's memory, growth over the next 100,000", ...ratio(late, grown, "MB"), atMost: 1.1 },
  ];
}

export default async (): Promise<Figure[]> => [...await resident(), ...await proxied()];
