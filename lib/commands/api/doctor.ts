import { ageOf } from "../../gateway/catalog/registry.ts";
import { checkHealth, type GatewayHealth } from "../../gateway/health.ts";
import { plural } from "../../sys/text.ts";
import { defineCommand, JSON_FLAG } from "../../terminal/command.ts";
import { columns } from "../../terminal/layout.ts";
import { openSession } from "../../terminal/api/session.ts";

export default defineCommand({
  details: "It runs a program in the sandbox, and exits 1 if that fails.",
  flags: { json: JSON_FLAG },
  examples: ["cocktail api doctor"],
  async run({ flags }, io) {
    const { gateway, report } = openSession(flags, io);
    const health = await checkHealth(gateway);
    report(health, () => io.out(columns(rowsOf(health), io.width)));
    return health.sandbox.ok ? 0 : 1;
  },
});

function rowsOf(
  { version, cache_root, sandbox, relay, catalog, installed, credentials, grants }: GatewayHealth,
): string[][] {
  const joined = (items: string[]) => items.join(", ") || "none";
  const copy = catalog.fetched_at &&
    `${plural(catalog.api_count, "API")}, ${ageOf(Date.parse(catalog.fetched_at))} old`;
  const binaries = installed.map(({ api, integrity, outdated }) =>
    `${api} (${integrity}${outdated ? ", outdated" : ""})`
  );
  return [
    ["Version", version],
    ["Cache", cache_root],
    ["Sandbox", sandbox.problem ?? `${sandbox.name} works`],
    ["Host limits", relay.problem ?? "The relay's programs are installed"],
    ["Catalog", [catalog.url, copy, catalog.problem].filter(Boolean).join("\n")],
    ["Installed", joined(binaries)],
    ["Credentials", joined(credentials.map(({ api, damaged }) => damaged ? `${api} (damaged)` : api))],
    [
      "Allowed",
      joined(
        grants.filter(({ network, damaged }) => network || damaged).map(({ api, hosts, damaged }) =>
          damaged ? `${api} (no host: its grant is damaged)` : hosts ? `${api} (${hosts.join(" ") || "no host"})` : api
        ),
      ),
    ],
    ["Folders", joined(grants.flatMap(({ api, mount }) => mount ? `${api}: ${mount.path}` : []))],
  ];
}
