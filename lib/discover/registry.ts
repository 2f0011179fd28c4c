// The official MCP registry, whose entries say how a server is started.
import * as z from "zod";
import { variableName } from "../arms/variables.ts";
import { lenientList } from "../workspace/fields.ts";
import { fetchPage, type ListedAddress, type Listing, type ServerDirectory, text, urlOf } from "./listing.ts";

const MAX_PAGES = 5;
const MAX_SEARCHES = 3;
const OFFICIAL = "io.modelcontextprotocol.registry/official";

const flag = z.boolean().catch(false);
const slot = z.object({ value: text, default: text, isRequired: flag, isSecret: flag });
const variables = z.record(z.string(), slot).catch({});
/** An argument, a variable or a header. Its `value` may hold a `{name}` from its `variables`. */
const inputs = lenientList(slot.extend({ type: text, name: text, valueHint: text, format: text, variables })).catch([]);
const address = z.object({ type: text, url: text, headers: inputs, variables });

const entrySchema = z.object({
  name: z.string(),
  description: text,
  repository: z.object({ url: text }).catch({}),
  packages: lenientList(z.object({
    registryType: z.string(),
    identifier: z.string(),
    version: text,
    transport: address.optional().catch(undefined),
    runtimeArguments: inputs,
    packageArguments: inputs,
    environmentVariables: inputs,
  })).catch([]),
  remotes: lenientList(address).catch([]),
});

const registryPage = z.object({
  servers: lenientList(z.object({
    server: entrySchema,
    _meta: z.object({ [OFFICIAL]: z.object({ status: text }) }).optional().catch(undefined),
  })),
  metadata: z.object({ nextCursor: text }).catch({}),
});

type Slot = z.output<typeof slot>;
type Input = z.output<typeof inputs>[number];
type Package = z.output<typeof entrySchema>["packages"][number];

export const registry: ServerDirectory = {
  variable: "COCKTAIL_MCP_REGISTRY_URL",
  address: () => "https://registry.modelcontextprotocol.io",
  async *search(address, term, fetch) {
    // The registry matches the term against names, which have no spaces. So each word is searched for by itself,
    // starting with the last, which is usually the most specific.
    const words = term.split(" ").filter(({ length }) => length >= 3).reverse().slice(0, MAX_SEARCHES);
    const seen = new Set<string>();
    for (const search of words.length ? words : [term.replaceAll(" ", "-")]) {
      let cursor: string | undefined;
      for (let number = 0; number < MAX_PAGES && (number === 0 || cursor); number++) {
        const query = { search, version: "latest", limit: "100", ...(cursor && { cursor }) };
        const { body } = await fetchPage(urlOf(address, "/v0.1/servers", query), registryPage, fetch);
        cursor = body.metadata.nextCursor;
        const fresh = body.servers.filter(({ server, _meta }) =>
          !seen.has(server.name) && (_meta?.[OFFICIAL].status ?? "active") === "active"
        );
        for (const { server } of fresh) seen.add(server.name);
        yield fresh.map(({ server }) => listingOf(server));
      }
    }
  },
};

function listingOf({ name, description = "", repository, packages, remotes }: z.output<typeof entrySchema>): Listing {
  // Prefer a package that speaks on stdio, which a harness can start by itself, and npm to PyPI. Those of other
  // registries come last.
  const ease = ({ registryType, transport }: Package) =>
    ({ npm: 2, pypi: 1 }[registryType] ?? -9) + (transport?.url ? 0 : 2);
  const [found] = packages.toSorted((a, b) => ease(b) - ease(a));
  const remote = remotes.find(({ type }) => type !== "sse") ?? remotes[0];
  return {
    name: name.replace(/^io\.github\./, ""),
    description,
    repository: repository.url,
    package: found && packageOf(found),
    remote: remote && addressOf(remote, remote.variables),
  };
}

function packageOf(found: Package): Listing["package"] {
  const { transport, packageArguments, environmentVariables } = found;
  // The address may name any of the package's own arguments or variables, as in `http://localhost:{port}/mcp`.
  const slots = Object.fromEntries(
    [...environmentVariables, ...packageArguments].flatMap((input) =>
      [input.name, input.name?.replace(/^-+/, ""), input.valueHint].map((
        name,
      ) => [name, { ...input, value: valueOf(input) }])
    ),
  );
  const isInAddress = ({ name = "", valueHint }: Input) =>
    [name, name.replace(/^-+/, ""), valueHint].some((key) => transport?.url?.includes(`{${key}}`));
  const needed = (list: Input[]) =>
    list.filter((input) => input.isRequired || input.value !== undefined || isInAddress(input));
  return {
    registry: found.registryType,
    name: found.identifier,
    version: found.version,
    env: valuesByName(needed(environmentVariables)),
    launcherArgs: needed(found.runtimeArguments).flatMap(argumentWords),
    args: needed(packageArguments).flatMap(argumentWords),
    serves: transport && transport.type !== "stdio"
      ? addressOf(transport, { ...slots, ...transport.variables })
      : undefined,
  };
}

function addressOf({ url, headers }: z.output<typeof address>, slots: Record<string, Slot>): ListedAddress | undefined {
  const needed = headers.filter(({ isRequired, value }) => isRequired || value !== undefined);
  return url ? { url: withSlots(url, slots), headers: valuesByName(needed) } : undefined;
}

function argumentWords(input: Input): string[] {
  const { type, name, value, valueHint } = input;
  if (type !== "named" || !name) return [valueOf(input)];
  const isSwitch = (value ?? input.default ?? valueHint) === undefined && input.format === "boolean";
  return isSwitch || value === "" ? [name] : [name, valueOf(input)];
}

function valuesByName(list: Input[]): Record<string, string> {
  return Object.fromEntries(list.flatMap((input) => input.name ? [[input.name, valueOf(input)]] : []));
}

function valueOf(input: Input): string {
  return input.value === undefined
    ? supplied(input.name ?? input.valueHint ?? "argument", input)
    : withSlots(input.value, input.variables);
}

function withSlots(template: string, slots: Record<string, Slot>): string {
  return template.replace(/(?<!\$)\{([\w-]+)\}/g, (_, name) => {
    const found = Object.hasOwn(slots, name) ? slots[name] : undefined;
    return found?.value ?? supplied(name, found);
  });
}

/** The registry's default, or else a variable for the user to set. */
function supplied(name: string, found: Slot | undefined): string {
  return !found?.isSecret && found?.default || `\${${variableName(name.replace(/^-+/, ""))}}`;
}
