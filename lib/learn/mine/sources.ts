// Which transcripts to read.
import { basename, join, relative, resolve } from "node:path";
import { HARNESSES } from "../../harness/table.ts";
import { fromHead } from "../../harness/transcript-files.ts";
import { type Project, slugOf, type TranscriptFile, type Transcripts } from "../../harness/transcript.ts";
import { STORE_NAME } from "../../store/schema.ts";
import { CocktailError } from "../../sys/errors.ts";
import { exists, statOf } from "../../sys/read.ts";
import { findWorkspace, type Workspace } from "../../workspace/locate.ts";
import { originOf, plainOrigin, stateDir } from "../../workspace/state-dir.ts";
import { pathsUp } from "../../workspace/folders.ts";
import { checkoutOf, worktreesOf } from "../../workspace/repository.ts";
import { proxyRecords, proxyTranscripts } from "./proxy-record.ts";

export interface Source extends TranscriptFile {
  harness: string;
  format: Pick<Transcripts, "reader" | "lines">;
}

export interface Sources {
  files: Source[];
  /** Where it looked. */
  looked: string[];
  /** Calls before this time are left out. */
  since?: number;
  /** Whether a call that was made in this folder is wanted. Default: any is. */
  contains?(folder: string): boolean;
}

export interface Scope {
  /** A folder, or its slug. Default: the workspace. */
  project?: string;
  all?: boolean;
  since?: number;
}

async function formats(): Promise<{ harness: string; format: Transcripts }[]> {
  const loaded = await Promise.all(
    HARNESSES.map(async ({ name, transcripts }) => ({ name, module: await transcripts?.() })),
  );
  return loaded.flatMap(({ name, module }) => module ? [{ harness: name, format: module.default }] : [])
    .sort((a, b) => a.harness < b.harness ? -1 : 1);
}

function projectAt(root: string): Project {
  const checkout = checkoutOf(root);
  const ownOrigin = checkout && originOf(checkout.commonDir);
  const inside = relative(checkout?.root ?? root, root);
  const roots = [...new Set([root, ...exists(root) ? worktreesOf(root).map((top) => join(top, inside)) : []])];
  const comparable = (folder: string) => {
    const slashed = `${folder.normalize()}/`.replace(/[\\/]+/g, "/");
    return Deno.build.os === "windows" ? slashed.toLowerCase() : slashed;
  };
  const own = roots.map(comparable);
  const isBelow = (folder: string) => own.some((root) => comparable(folder).startsWith(root));
  // A repository that is cloned inside the project and has its own rules is another project, as it is to the hook.
  const isSetUp = exists(root) && findWorkspace(root).found;
  const isAnother = (folder: string) => {
    const nearest = findWorkspace(folder);
    return nearest.found && isBelow(nearest.root) && stateDir(nearest.root) !== stateDir(root);
  };
  const answers = new Map<string, boolean>();
  const contains = (folder: string) => {
    if (!answers.has(folder)) answers.set(folder, isBelow(folder) && !(isSetUp && isAnother(folder)));
    return answers.get(folder) === true;
  };
  const isAbove = (folder: string) => folder !== "" && own.some((root) => root.startsWith(comparable(folder)));
  return {
    roots,
    slugs: roots.map(slugOf),
    contains,
    isReachedFrom: (folder) => isBelow(folder) || isAbove(folder),
    removedCheckout: (folder, origin) =>
      checkout && plainOrigin(origin) === ownOrigin && !exists(folder)
        ? { from: topOfRemoved(folder, checkout.root, ownOrigin), to: checkout.root }
        : undefined,
  };
}

/**
 * The top of the checkout that a removed folder was in. That is the nearest folder named after the repository, or else
 * the one below which the path goes on as one does in the checkout at `root`.
 */
function topOfRemoved(folder: string, root: string, origin: string): string {
  const above = pathsUp(folder);
  return above.find((top) => basename(top).toLowerCase() === basename(origin).toLowerCase()) ??
    above.findLast((top) => statOf(join(root, relative(top, folder)))?.isDirectory) ?? folder;
}

function projectWithSlug(slug: string): Project {
  const contains = (folder: string) => slugOf(folder) === slug;
  return { roots: [], slugs: [slug], contains, isReachedFrom: contains };
}

export async function findSources(workspace: Workspace, { project: named, all, since }: Scope = {}): Promise<Sources> {
  const isSlug = named !== undefined && /^[\w-]+$/.test(named) && !exists(named);
  const root = named === undefined ? workspace.root : exists(named) ? Deno.realPathSync(named) : resolve(named);
  const project = isSlug ? projectWithSlug(slugOf(named)) : projectAt(root);
  const known = await formats();
  const isOwn = project.slugs.includes(slugOf(workspace.root));
  const records = proxyRecords(
    all ? undefined : isOwn ? workspace : !isSlug && exists(root) ? findWorkspace(root) : { root },
  );
  const files = [
    ...known.flatMap(({ harness, format }) =>
      format.list(all ? undefined : project).map((file) => ({ ...file, harness, format }))
    ),
    ...records.files.map(proxySource),
  ];
  const looked = [...known.map(({ format }) => format.folder()), records.looked];
  return { files, looked, since, contains: all || isSlug ? undefined : project.contains };
}

function proxySource(path: string): Source {
  return { path, session: "proxy", subagent: false, harness: "proxy", format: proxyTranscripts };
}

/** One session with its subagents, by its file, its id, or the start of its id. */
export async function findSession(workspace: Workspace, name: string): Promise<Sources> {
  if (statOf(name)?.isDirectory === false) return { files: await sourcesInFile(resolve(name)), looked: [name] };
  const { files, looked } = await findSources(workspace, { all: true });
  const found = [
    files.filter(({ session }) => session === name),
    files.filter(({ session }) => name !== "" && session.startsWith(name)),
    // A subagent's own id ends its file's name.
    files.filter(({ path }) => name.length > 7 && path.endsWith(`${name}.jsonl`)),
    files.filter(({ thread }) => thread === name),
  ].find(({ length }) => length) ?? [];
  const sessions = [...new Set(found.map(({ session }) => session))];
  if (sessions.length === 1) return { files: found, looked };
  throw sessions.length
    ? new CocktailError("ambiguous_session", `Several sessions start with "${name}"`, {
      hint: sessions.slice(0, 5).join(", "),
    })
    : new CocktailError("unknown_session", `There is no file or session "${name}"`, {
      at: looked.join(", "),
      hint: '"cocktail mine sweep --json" lists the sessions',
    });
}

async function sourcesInFile(path: string): Promise<Source[]> {
  if (basename(path) === STORE_NAME) return [proxySource(path)];
  const known = await formats();
  const database = known.find(({ format }) => format.lines && basename(format.folder()) === basename(path));
  if (database) return database.format.withSubagents(path).map((file) => ({ ...file, ...database }));
  const found = fromHead(path, (row) => {
    const owner = known.find(({ format }) => format.claims(row));
    return owner?.format.withSubagents(path).map((file) => ({ ...file, ...owner }));
  });
  // Reading it all the same says how many of its lines were of no use, or why it cannot be read.
  return found ??
    [{ ...proxySource(path), harness: "unknown", session: path, format: { reader: proxyTranscripts.reader } }];
}
