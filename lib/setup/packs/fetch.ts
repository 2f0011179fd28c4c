// Gets a pack from a git repository, a web address, a folder or a file, checks it, and makes one value of it.
import { join } from "node:path";
import { loadManifest } from "../../arms/manifest.ts";
import { type ExampleFailure, runExamples } from "../../rules/examples.ts";
import { Inputs } from "../../rules/inputs.ts";
import { loadPack } from "../../rules/load.ts";
import { isEmptyPack, type Pack, readExtended, readPack } from "../../rules/packs.ts";
import { CocktailError, type Problem } from "../../sys/errors.ts";
import { fetchText } from "../../sys/fetch-text.ts";
import { isWithin, realPath } from "../../sys/paths.ts";
import { run } from "../../sys/process.ts";
import { redact } from "../../sys/secrets/mod.ts";
import { isRecord } from "../../sys/values.ts";
import { temporaryFolder, writeAtomic } from "../../sys/write.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { armsAsWritten } from "../manifest/edit-arms.ts";
import { type PackSource, sourceName } from "./source.ts";

/** A pack with all that it extends, so that it needs no other file. */
export interface Snapshot {
  domain: string;
  extends?: (string | Snapshot)[];
  arms?: unknown[];
  programs?: unknown;
  errors?: unknown;
  rules: unknown[];
}

export interface FetchedPack {
  /** The source as it turned out to be, with the folder that `domain` picked. */
  source: PackSource;
  commit?: string;
  snapshot: Snapshot;
  /** Rules for an arm that neither the project nor the pack has. */
  skipped: { id: string; arm: string }[];
  examples: number;
  problems: Problem[];
  failures: ExampleFailure[];
}

const FETCH_MS = 60_000;
/**
 * The fields that rules need in order to recognise an arm's calls. Its arguments, variables and probes are not copied.
 */
const ARM_NAMES = ["id", "aliases", "type", "command", "mcp_server", "mcp_aliases", "tool_prefix"];

/** `domain` picks a folder in a source that holds several packs. */
export async function fetchPack(workspace: Workspace, given: PackSource, domain?: string): Promise<FetchedPack> {
  const name = redact(sourceName(given, workspace.rulesFile));
  using temporary = given.kind === "path" ? undefined : temporaryFolder("cocktail-sync-");
  const download = temporary && realPath(temporary.path);
  const placeOf = (at: string) => download ? at.replace(`${download}/pack`, name) : at;
  try {
    const { source, commit } = download
      ? await fetchInto(`${download}/pack`, given)
      : { source: given, commit: undefined };
    const root = download ? `${download}/pack` : source.address;
    const inputs = new Inputs();
    const folders = source.folder ? [source.folder] : [...domain ? [domain, `presets/${domain}`] : [], ""];
    const [folder, pack] = folders.values().map((folder) =>
      [folder, readPack(join(root, folder), name, inputs)] as const
    )
      .find(([, pack]) => pack) ?? [];
    if (!pack) refuse(inputs.kind(root) === "absent" ? "There is no such file" : "It has no traps.json");
    if (inputs.kind(root) === "file" && !pack.listsRules) refuse('That is not a rule file: it has no "rules" list');
    if (isEmptyPack(pack) || inputs.text(pack.file)?.trim() === "") refuse("Its rule file is empty");

    const loaded = loadPack(pack, workspace.root, loadManifest(workspace).arms, inputs);
    // What a stranger's pack names must not draw one of the user's files into the project.
    if (download && inputs.questions.some(([what, path]) => what === "text" && !isWithin(download, path))) {
      refuse("It extends a path outside itself");
    }
    const entries = loaded.entries.filter(({ origin }) => !origin.builtIn || origin.changedIn);
    // A flaw that leaves its rule in force does not block the update. The rule is pinned as it is, and the hook reports
    // the flaw.
    const problems = loaded.problems.filter(({ rule_holds }) => !rule_holds);
    return {
      source: source.kind === "path"
        ? { ...source, address: join(root, folder ?? "") }
        : { ...source, folder: folder || undefined },
      commit,
      snapshot: problems.length ? { domain: "", rules: [] } : snapshotOf(pack, inputs, new Set()),
      skipped: loaded.skipped,
      problems: problems.map(({ at, message }) => ({ at: placeOf(at), message })),
      ...runExamples({ ...loaded, entries }),
    };
  } catch (error) {
    if (!(error instanceof CocktailError) || error.code === "invalid_manifest") throw error;
    throw new CocktailError("fetch_failed", `Cannot get the rules. ${redact(placeOf(error.message))}`, {
      at: error.code === "fetch_failed" || !error.at ? name : placeOf(error.at),
      hint: "Name a rule file, its raw URL, a folder, or a repository's .git address. Nothing was changed",
    });
  }
}

function refuse(why: string): never {
  throw new CocktailError("fetch_failed", why);
}

async function fetchInto(path: string, source: PackSource): Promise<Pick<FetchedPack, "source" | "commit">> {
  if (source.kind === "git") return { source, commit: await clone(source, path) };
  try {
    const { text } = await fetchText(source.address, { signal: AbortSignal.timeout(FETCH_MS) });
    writeAtomic(path, text, { volatile: true });
    return { source };
  } catch (error) {
    // A repository's page is what people copy from the browser, and git can clone that address.
    const [address = "", ref] = source.address.split("#");
    const repository = { kind: "git", address, ref } as const;
    const commit = /\.jsonc?$|\?/.test(address) ? undefined : await clone(repository, path).catch(() => undefined);
    if (commit === undefined) throw error;
    return { source: repository, commit };
  }
}

/** Gives the commit that it checked out. */
async function clone({ address, ref }: PackSource, folder: string): Promise<string> {
  const git = async (...args: string[]) => {
    // Inside one of git's own hooks, the variables would point these commands at the user's repository.
    const inClone = args[0] === "clone" ? [] : [`--git-dir=${folder}/.git`, `--work-tree=${folder}`];
    const env = { GIT_TERMINAL_PROMPT: "0", GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh" };
    const { code, stdout, stderr, timedOut } = await run(["git", ...inClone, ...args], {
      env: { ...env, GIT_INDEX_FILE: `${folder}/.git/index` },
      timeoutMs: FETCH_MS,
    });
    if (code !== 0) {
      refuse(timedOut ? `git ${args[0]} took too long` : /^fatal: .*/m.exec(stderr)?.[0] ?? stderr.trim());
    }
    return stdout.trim();
  };
  const commit = ref && /^[\da-f]{7,64}$/.test(ref) ? ref : undefined;
  const extent = commit ? [] : ["--depth=1", ...ref ? [`--branch=${ref}`] : []];
  // A link in the repository could otherwise point at one of the user's files.
  await git("clone", "--quiet", "--config=core.symlinks=false", ...extent, "--", address, folder);
  if (commit) await git("checkout", "--quiet", "--detach", commit);
  return await git("rev-parse", "HEAD");
}

function snapshotOf(pack: Pack, inputs: Inputs, seen: Set<string>): Snapshot {
  seen.add(pack.key);
  const extended = pack.head.extends.flatMap((_, index) => {
    const other = readExtended(pack, index, inputs);
    return other.builtIn ? other.name : seen.has(other.key) ? [] : snapshotOf(other, inputs, seen);
  });
  const arms = armNames(armsAsWritten(pack.manifest.value));
  const { domain, programs, errors } = pack.head;
  const rules = pack.rules.map(({ value }) => value);
  return { domain, ...extended.length && { extends: extended }, ...arms.length && { arms }, programs, errors, rules };
}

export function armNames(arms: readonly unknown[]): Record<string, unknown>[] {
  return arms.filter(isRecord).map((arm) =>
    Object.fromEntries(Object.entries(arm).filter(([key]) => ARM_NAMES.includes(key)))
  );
}
