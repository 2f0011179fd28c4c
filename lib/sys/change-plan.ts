// A command that sets things up first plans every change to a file, and only then makes them. So a dry run is the real
// run without its last step, and a file that cannot be read or written stops the command before anything has changed.
import { basename, dirname, join } from "node:path";
import { CocktailError, isSystemError, messageOf } from "./errors.ts";
import { foldersUp } from "./folders.ts";
import { isWithin, realPath } from "./paths.ts";
import { ProjectFiles } from "./project-files.ts";
import { exists, namesIn, readText, statOf } from "./read.ts";

/** What becomes of one file. */
export interface Change {
  file: string;
  action: "create" | "edit" | "delete";
  /** What is put in, or taken out. */
  what: string;
}

export type Writer = Pick<ProjectFiles, "confine" | "write" | "remove">;

export interface StepOptions {
  /** For a file that may lie outside the project. */
  writer?: Writer;
  mode?: number;
}

interface Step extends StepOptions {
  file: string;
  /** The same for all the paths that lead to this file through links. */
  place: string;
  /** The text that an edit started from. */
  before?: string;
  /** Undefined removes the file. */
  data: string | Uint8Array | undefined;
  what: string;
}

/** The files as they will be. Each step sees what the steps before it have planned. */
export class ChangePlan {
  constructor(readonly steps: Step[] = []) {}

  text(file: string): string | undefined {
    const step = this.lastStepOn(file);
    if (!step) return readText(file);
    return step.data instanceof Uint8Array ? new TextDecoder().decode(step.data) : step.data;
  }

  has(file: string): boolean {
    const step = this.lastStepOn(file);
    return step ? step.data !== undefined : exists(file);
  }

  write(file: string, data: string | Uint8Array, what: string, options?: StepOptions): void {
    this.steps.push({ file, place: realPath(file), data, what, ...options });
  }

  /** Of a link, this removes the link alone. */
  remove(file: string, what: string, options?: StepOptions): void {
    this.steps.push({ file, place: placeOfName(file), data: undefined, what, ...options });
  }

  /** Says whether `change` gave another text. To it, and from it, undefined means no file. */
  edit(file: string, what: string, change: (before?: string) => string | undefined, options?: StepOptions): boolean {
    const before = this.text(file);
    const after = change(before);
    if (after === before) return false;
    if (after === undefined) this.remove(file, what, options);
    else this.steps.push({ file, place: realPath(file), before, data: after, what, ...options });
    return true;
  }

  lastStepOn(file: string): Step | undefined {
    const places = [realPath(file), placeOfName(file)];
    return this.steps.findLast(({ place }) => places.includes(place));
  }
}

/**
 * Has `build` fill a plan, and applies that unless this is a dry run. Gives what `build` gave, with the plan's changes.
 * Other writers in the project wait meanwhile, so `build` should not use the network.
 */
export async function changeFiles<Report>(
  root: string,
  build: (plan: ChangePlan) => Report | Promise<Report>,
  { dryRun = false } = {},
): Promise<{ report: Report; changes: Change[] }> {
  const project = new ProjectFiles(root);
  const run = async () => {
    const plan = new ChangePlan();
    const report = await build(plan);
    for (const { file, writer = project } of plan.steps) writer.confine(file);
    plan.steps.forEach(checkWritable);
    const changes = changesOf(plan);
    if (!dryRun) apply(plan, root, project);
    return { report, changes };
  };
  return await (dryRun ? run() : project.exclusively(run));
}

/** A file is replaced or removed through its folder, which is made if it is missing. */
function checkWritable({ file, place, data }: Step): void {
  const folder = foldersUp(dirname(place)).find(exists) ?? place;
  const info = statOf(folder);
  if (!info?.isDirectory) throw cannotChange(file, `${folder} is not a folder`);
  if (data !== undefined && statOf(place)?.isDirectory) throw cannotChange(file, "it is a folder");
  // Deno's `access` knows neither root nor groups. This refuses only what is sure to fail.
  const user = Deno.uid();
  if (user && !((info.mode ?? 0) & (info.uid === user ? 0o200 : 0o022))) {
    throw cannotChange(file, `${folder} is not writable`);
  }
}

function cannotChange(file: string, why: string, done: readonly Step[] = []): CocktailError {
  const changed = [...new Set(done.map(realFileOf))];
  const state = changed.length > 0 ? `Already changed: ${changed.join(", ")}` : "No file was changed";
  return new CocktailError("system_error", `Cannot change the file: ${why}`, {
    at: file,
    hint: `${state}. Check the path, its permissions and the free space on its disk, and run the command again`,
    detail: { changed },
  });
}

/** A write to a link changes the file that it leads to. */
function realFileOf({ file, place }: Step): string {
  return placeOfName(file) === place ? file : place;
}

function changesOf({ steps }: ChangePlan): Change[] {
  return [...Map.groupBy(steps, ({ place }) => place).values()].flatMap((onOneFile): Change | [] => {
    const [first, data] = [onOneFile[0], onOneFile.at(-1)?.data];
    // A later step may undo an earlier one, as where two harnesses share a file.
    if (!first || data !== undefined && data === first.before) return [];
    const action = data === undefined ? "delete" : exists(first.file) ? "edit" : "create";
    return { file: realFileOf(first), action, what: [...new Set(onOneFile.map(({ what }) => what))].join(", ") };
  });
}

/** The steps go in their order, so that a hook which runs meanwhile meets no state that a step has ruled out. */
function apply({ steps }: ChangePlan, root: string, project: ProjectFiles): void {
  const isEmptyFolder = (path: string) =>
    path !== root && isWithin(root, path) && realPath(path) === placeOfName(path) && namesIn(path).length === 0;
  for (const [index, { file, data, mode, writer = project }] of steps.entries()) {
    try {
      if (data === undefined) writer.remove(file);
      else writer.write(file, data, { mode });
    } catch (error) {
      throw isSystemError(error) ? cannotChange(file, messageOf(error), steps.slice(0, index)) : error;
    }
    // The project's folders that a removal leaves empty go too.
    if (data !== undefined || !(writer instanceof ProjectFiles)) continue;
    try {
      for (let folder = dirname(file); isEmptyFolder(folder); folder = dirname(folder)) writer.remove(folder);
    } catch (error) {
      // An empty folder that stays does no harm.
      if (!isSystemError(error)) throw error;
    }
  }
}

/** Where a name stands, even if it is a link to somewhere else. */
function placeOfName(path: string): string {
  return join(realPath(dirname(path)), basename(path));
}
