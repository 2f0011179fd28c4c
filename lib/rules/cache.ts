// The hook's way to its rules. Checking and analysing them costs more than the rest of a run, so it is done once per edit.
import { giveUpIfInHaste } from "../sys/haste.ts";
import { namesIn, statOf } from "../sys/read.ts";
import { asciiOnly, fingerprint } from "../sys/text.ts";
import { oncePer, tryParseJson } from "../sys/values.ts";
import { VERSION } from "../sys/version.ts";
import { remove, writeAtomic } from "../sys/write.ts";
import type { Workspace } from "../workspace/locate.ts";
import { stateDir, stateUse } from "../workspace/state-dir.ts";
import { answersStand, Inputs, type Question } from "./inputs.ts";
import { layersOf, type RulePlaces } from "./layers.ts";
import type { ActiveRules } from "./load.ts";
import { type Body, rulesIn, storedFormOf, type StoredRules } from "./stored.ts";

interface Cached {
  key: string;
  active: ActiveRules;
  questions: Question[];
  answers: string[];
}

/** A bundle's chunks are named by their content, and a published package's address holds its version. */
const BUILD = `${VERSION} ${import.meta.url}`;
/** Source files can change under the same name, so what they compile is kept only while they run. */
const IS_NAMED_BY_CONTENT = !import.meta.url.startsWith("file:") || import.meta.url.endsWith(".js");
/** Each worktree, set of nested files and build has a cache of its own. */
const KEPT_CACHES = 40;
const inMemory = new Map<string, Cached>();
/** The files that this process has found it cannot trust. A read-only disk would not let it remove them. */
const garbled = new Set<string>();

/**
 * The rules of every layer as they are now. Never throws for what is in the files.
 *
 * @param places The folders and files that a call acts in, whose nested rule files then count too.
 */
export async function activeRules(workspace: Workspace, places: readonly string[] = []): Promise<ActiveRules> {
  return cachedRules(workspace, places) ?? await compiledRules(workspace, layersOf(workspace, places));
}

/** The same without a wait, which would end the `moment`. Undefined if they have to be compiled first. */
export function cachedRules(workspace: Workspace, places: readonly string[]): ActiveRules | undefined {
  const key = keyOf(layersOf(workspace, places));
  const isCurrent = (cached: Cached | undefined): cached is Cached =>
    cached?.key === key && answersStand(cached.questions, cached.answers);
  const held = inMemory.get(key);
  if (isCurrent(held)) return held.active;

  const stored = IS_NAMED_BY_CONTENT ? readCache(`${folderOf(workspace)}/${fingerprint(key)}`) : undefined;
  if (!isCurrent(stored)) return undefined;
  keepInMemory(stored);
  return stored.active;
}

const keyOf = oncePer((found: RulePlaces) => JSON.stringify([BUILD, found]));
const folderOf = ({ root }: Workspace) => `${stateDir(root)}/rules`;

async function compiledRules(workspace: Workspace, found: RulePlaces): Promise<ActiveRules> {
  const [key, folder] = [keyOf(found), folderOf(workspace)];
  // The process that takes over leaves the cache behind.
  if (IS_NAMED_BY_CONTENT) giveUpIfInHaste();
  const { loadActiveRules } = await import("./load.ts");
  const inputs = new Inputs();
  const active = loadActiveRules(workspace, found, inputs);
  if (!inputs.complete) return active;
  const { questions, answers } = inputs;
  keepInMemory({ key, active, questions, answers });
  if (stateUse.isDryRun) return active;
  try {
    if (IS_NAMED_BY_CONTENT) writeCache(`${folder}/${fingerprint(key)}`, { key, active, questions, answers });
    forgetOldest(folder);
  } catch {
    // Without a cache the hook is only slower.
  }
  return active;
}

function keepInMemory(cached: Cached): void {
  inMemory.delete(cached.key);
  inMemory.set(cached.key, cached);
  for (const oldest of [...inMemory.keys()].slice(0, -KEPT_CACHES)) inMemory.delete(oldest);
}

// The answers stand as they are, so that a large rule file is compared and not parsed. They come last, so that a
// cache that was cut short fails that comparison.
function writeCache(file: string, { answers, active, ...rest }: Cached): void {
  const { runs, bodies } = storedFormOf(active.rules);
  const head: Head = { ...rest, active: { ...active, rules: [] }, runs, bodyCount: bodies.length };
  // One character beyond ASCII would make the whole file slower to decode and to parse.
  const parts = [JSON.stringify(head), ...bodies].map(asciiOnly);
  writeAtomic(file, [...parts, ...answers].join("\0"), { volatile: true, mode: 0o600 });
}

/** The first part of a cache. The bodies of its rules follow, and then its answers. */
type Head = Omit<Cached, "answers"> & Pick<StoredRules, "runs"> & { bodyCount: number };

function readCache(file: string): Cached | undefined {
  if (garbled.has(file)) return undefined;
  try {
    const parts = Deno.readTextFileSync(file).split("\0");
    const { runs, bodyCount, ...cached }: Head = JSON.parse(parts.shift() ?? "");
    const answers = parts.splice(bodyCount);
    const bodyAt = (index: number) => tryParseJson(parts[index] ?? "") as Body ?? giveUpOn(file);
    // In a server, the file's text would take more memory than the rules do.
    cached.active.rules = rulesIn(runs, bodyAt, { atOnce: stateUse.isServer });
    return { ...cached, answers };
  } catch {
    return undefined;
  }
}

/** A rule's garbled text is noticed only when that rule is tried. Asked for again, the rules are compiled afresh. */
export class GarbledCache extends Error {}

function giveUpOn(file: string): never {
  inMemory.clear();
  garbled.add(file);
  throw new GarbledCache(`The cache of rules is damaged. Delete ${file}`);
}

function forgetOldest(folder: string): void {
  const caches = namesIn(folder).map((name) => `${folder}/${name}`);
  const writtenAt = new Map(caches.map((file) => [file, statOf(file)?.mtime?.getTime() ?? 0]));
  caches.sort((a, b) => (writtenAt.get(b) ?? 0) - (writtenAt.get(a) ?? 0)).slice(KEPT_CACHES).forEach(remove);
}
