import assert from "node:assert/strict";
import { payload } from "../support/hook.ts";
import { connect, fixtureServer } from "../support/mcp.ts";
import { COCKTAIL, sandbox } from "../support/sandbox.ts";
import { type Figure, interleaved, ratio } from "./measure.ts";
import { COMMANDS, ruleFile } from "./rule-sets.ts";

const RELAY =
  `const child = new Deno.Command(Deno.args[0], { args: Deno.args.slice(1), stdin: "piped", stdout: "piped" }).spawn();
await Promise.all([Deno.stdin.readable.pipeTo(child.stdin), child.stdout.pipeTo(Deno.stdout.writable)]);`;

const RUN = 50;

export async function served(): Promise<Figure[]> {
  using box = sandbox(ruleFile(1000));
  await using client = await connect(box, [...COCKTAIL, "serve"]);
  const hook = (command: string) =>
    client.callTool({ name: "hook", arguments: payload(command, { cwd: box.project }) });
  assert.match((await hook("tool984 sync")).content[0].text, /Tool 984/);
  // The server writes its journal after a reply. So calls come in runs, and a ping makes each pay for its own writes.
  const run = (call: (n: number) => unknown) => async () => {
    for (let n = 0; n < RUN; n++) await call(n);
    await client.ping();
  };
  const lines = Object.values(COMMANDS);
  const ms = await interleaved({
    ping: run(() => client.ping()),
    short: run(() => hook("git status")),
    long: run((n) => hook(lines[n % lines.length])),
  }, { rounds: 60, warmUp: 40 });
  const inPings = (kind: keyof typeof ms) => ratio(ms[kind] / RUN, ms.ping / (RUN + 1));
  return [
    { name: "one short command, hook tool with 1,000 rules / ping", ...inPings("short"), atMost: 3 },
    { name: "two lines of three commands, in turn / ping", ...inPings("long") },
  ];
}

const PROXY = [...COCKTAIL, "proxy", ...fixtureServer("db.js")];
const query = (client) => () =>
  client.callTool({ name: "query", arguments: { sql: "select name from users where id = 7" } });

async function proxied(): Promise<Figure> {
  using box = sandbox({ ...ruleFile(15), "relay.js": RELAY });
  await using proxy = await connect(box, PROXY);
  await using relay = await connect(box, [
    Deno.execPath(),
    "run",
    "--no-config",
    "--allow-run",
    "relay.js",
    ...fixtureServer("db.js"),
  ]);
  const ms = await interleaved({ proxy: query(proxy), relay: query(relay) }, { rounds: 5000, warmUp: 2000 });
  return { name: "proxied call / bare relay", ...ratio(ms.proxy, ms.relay), atMost: 1.5 };
}

async function memory(): Promise<Figure> {
  using box = sandbox(ruleFile(15));
  await using proxy = await connect(box, PROXY);
  const megabytesAfter = async (calls: number) => {
    await interleaved({ proxy: query(proxy) }, { rounds: calls, warmUp: 0 });
    return Number((await box.exec(["ps", "-o", "rss=", "-p", String(proxy.pid)])).stdout) / 1024;
  };
  const [early, late] = [await megabytesAfter(10_000), await megabytesAfter(100_000)];
  return { name: "proxy's memory over 100,000 calls", ...ratio(late, early, "MB"), atMost: 1.15 };
}

export default async (): Promise<Figure[]> => [...await served(), await proxied(), await memory()];
