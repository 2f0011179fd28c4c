// Merges and ranks what the sources listed, and turns each candidate into an arm. The arm is marked unverified, so
// nothing starts it until the user has reviewed it.
import { stripVTControlCharacters } from "node:util";
import type { Arm } from "../arms/arm.ts";
import { withVariables } from "../arms/variables.ts";
import { scrub } from "../sys/secrets/mod.ts";
import { clip, shellQuote } from "../sys/text.ts";
import type { ListedAddress, ListedPackage, Listing } from "./listing.ts";

export interface Candidate extends Listing {
  sources: string[];
}

const LAUNCHERS: Record<string, [string, ...string[]]> = { npm: ["npx", "-y"], pypi: ["uvx"] };
const PACKAGE = /^(?:@\w[\w.-]*\/)?\w[\w.-]*(?:@\w[\w.+-]*)?$/;
const REMOTE_ADDRESS = /^https:\/\/[\w.:/~-]+$/;
const LOCAL_ADDRESS = /^https?:\/\/[\w.:/~-]+$/;

/** A repository's address as `https://host/path` in lower case, from any of the forms that packages use. */
function repositoryOf(address = ""): string | undefined {
  const url = URL.parse(
    address.replace(/^git\+/, "").replace(/^git@([^:]+):/, "https://$1/").replace(/^github:/, "https://github.com/"),
  );
  const path = url?.pathname.replace(/\/(?:-\/)?(?:tree|blob)\/.*|(?:\.git)?\/*$/, "");
  return url && /^[\w./~-]+$/.test(url.host + path) && path
    ? `https://${url.host.replace(/^www\./, "")}${path}`.toLowerCase()
    : undefined;
}

/** Merges the listings of one project, keeps those that are about the domain, and puts the best known first. */
export function rank(found: readonly { source: string; listing: Listing }[], domain: string): Candidate[] {
  const merged: Candidate[] = [];
  for (const { source, listing } of found) {
    const next = { ...listing, repository: repositoryOf(listing.repository) };
    // One repository may publish several servers, so two packages of one registry are compared by name.
    const same = merged.find((known) =>
      known.package && next.package && known.package.registry === next.package.registry
        ? known.package.name === next.package.name
        : known.repository
        ? known.repository === next.repository
        : known.name === next.name
    );
    if (!same) merged.push({ ...next, sources: [source] });
    else {
      const known = Object.entries(same).filter(([, value]) => value !== undefined && value !== "");
      Object.assign(same, next, Object.fromEntries(known), { sources: [...new Set([...same.sources, source])] });
    }
  }
  const words = (text: string) =>
    ` ${text.replace(/(?<=[a-z])(?=MCP|Mcp)/g, " ").toLowerCase().split(/[^\p{L}\p{N}]+/u).join(" ")} `;
  // "google drive" is also spelt "googledrive".
  const spellings = [domain, domain.replaceAll(" ", "")].map((spelling) => words(spelling).trimEnd());
  const names = (text: string) => spellings.some((spelling) => words(text).includes(spelling));
  const score = ({ name, sources, stars = 0, downloads = 0 }: Candidate) =>
    sources.length + Number(names(name)) + Math.log10(1 + stars) + Math.log10(1 + downloads) / 2;
  return merged.filter(({ name, description }) => names(`${name} ${description}`)).sort((a, b) => score(b) - score(a));
}

export function isKnown({ repository, package: found }: Candidate, arms: readonly Arm[]): boolean {
  return arms.some(({ written: { install, command = "", args } }) => {
    const words = [command, ...args, ...install?.command?.split(" ") ?? []].map((
      word,
    ) => word.replace(/(?<=.)@.*/, ""));
    return (found && words.includes(found.name)) ||
      (repository && [install?.docs_url, install?.package_url].some((url) => repositoryOf(url) === repository));
  });
}

/** A listing is untrusted. Its text goes into the arm's command or address only if it has no special characters. */
export function armOfCandidate({ name, description, repository, package: found, remote, sources }: Candidate) {
  const printable = (text: string, limit: number) =>
    clip(scrub(stripVTControlCharacters(clip(text, 2000))).replace(/\p{C}/gu, ""), limit);
  const words = found && launchWords(found);
  const [command, ...args] = words ?? [];
  const address = words ? plainAddress(found?.serves, LOCAL_ADDRESS) : plainAddress(remote, REMOTE_ADDRESS);
  // No harness starts a server that listens on a port, so the user is given the command to start it.
  const start = address && words?.map((word) => word.includes("${") ? `"${word}"` : shellQuote(word)).join(" ");
  return {
    id: name.toLowerCase().replace(/[^a-z\d]+/g, "-").slice(0, 64).replace(/^-|-$/g, "") || "unnamed",
    name: printable(name, 100),
    description: printable(description, 200),
    type: "mcp",
    probe: "unverified",
    probe_reason: `Listed by ${sources.join(" and ")}; nobody here has reviewed it`,
    command,
    args: words && args,
    env: words && plainFields(found?.env ?? {}, /^[A-Z_][A-Z\d_]*$/),
    health_check: address?.url,
    headers: address && plainFields(address.headers, /^[\w-]+$/),
    capabilities: ["mcp"],
    install: { method: words ? found?.registry : "unknown", command: start, docs_url: repository },
  };
}

/**
 * The command that starts the package. Undefined if any word is unsafe, since leaving out just that word would give a
 * wrong command.
 */
function launchWords(
  { registry, name, version, launcherArgs = [], args = [], serves }: ListedPackage,
): string[] | undefined {
  const spec = [name, version].filter(Boolean).join("@");
  const launcher = Object.hasOwn(LAUNCHERS, registry) ? LAUNCHERS[registry] : undefined;
  const isSound = PACKAGE.test(spec) && [...launcherArgs, ...args].every(isPlain) &&
    (!serves || plainAddress(serves, LOCAL_ADDRESS));
  return launcher && isSound
    ? [...launcher, ...launcherArgs.filter((word) => !launcher.includes(word)), spec, ...args]
    : undefined;
}

function isPlain(text: string): boolean {
  return text.length <= 200 && /^[\w@%+=:,./~ -]*$/.test(withVariables(text, (name, fallback) => fallback ?? name));
}

function plainAddress(address: ListedAddress | undefined, shape: RegExp): ListedAddress | undefined {
  return address && shape.test(withVariables(address.url, (_, fallback) => fallback ?? "0")) ? address : undefined;
}

function plainFields(fields: Record<string, string>, name: RegExp): Record<string, string> | undefined {
  const plain = Object.entries(fields).filter(([key, value]) => name.test(key) && isPlain(value));
  return plain.length ? Object.fromEntries(plain) : undefined;
}
