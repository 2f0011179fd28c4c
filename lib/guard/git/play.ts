// Plays the commands of a call on a checkout in memory, to tell what each would commit or throw away.
import type { Subject } from "../../event/subject.ts";
import { flagsNamed, hasFlag, usualSpelling } from "../../shell/arguments.ts";
import type { Command, Operand } from "../../shell/command.ts";
import { effectOf, isRehearsal } from "../../shell/effects.ts";
import { namedBy, type NamedFile } from "../../shell/files.ts";
import { enter } from "../../shell/folder.ts";
import { listed } from "../../shell/program.ts";
import { oncePer } from "../../sys/values.ts";
import type { CommittedFile, GitFacts } from "../../workspace/git.ts";
import { beneath } from "../places.ts";
import { type Deletion, deletionsBy } from "./deletions.ts";
import { EVERYTHING, ignorePattern, matcher, type Selection, selectionOf } from "./pathspec.ts";
import { mayMakeUnnamedFiles, type Situation } from "./situation.ts";
import { inAll, known, type LostFile, NotKnown, Tree } from "./tree.ts";

/** Files that are surely there. Unless the list is whole, there may be more. */
export interface Listing {
  files: CommittedFile[];
  isWhole: boolean;
}

export interface Played {
  /** What it commits, if that is known. */
  commit?: Listing;
  /** What the branch has committed by then. */
  onBranch(): Listing | undefined;
  lost: LostFile[];
  /** A stash that the call has made by then holds work. */
  hasStashed: boolean;
}

/** Commands times files. Beyond this, the outcome counts as not known. */
const MAX_WORK = 5e6;
/** These bring in changes that only running them would show. */
const BRINGS_CHANGES = "am apply cherry-pick merge pull rebase revert update-index read-tree";

const plays = new WeakMap<Subject, Map<string, Play>>();

/** What a command does to the checkout with this top, after those before it. Undefined if that is not known. */
export function played(command: Command | undefined, top: string, situation: Situation): Played | undefined {
  const { subject, facts } = situation;
  const git = facts.git?.(top);
  if (!git) return undefined;
  if (subject.result && facts.disk?.isLive) return afterwards(command, git, subject);
  // Every rule asks about the same commands, so they are played once.
  const byTop = plays.get(subject) ?? new Map<string, Play>();
  const begun = byTop.get(top);
  const play = begun?.situation.facts === facts ? begun : new Play(top, git, situation);
  plays.set(subject, byTop.set(top, play));
  return play.upTo(command);
}

/** Once the call has run, git shows what it left. That tells what its last commit holds, and nothing of what was lost. */
function afterwards(command: Command | undefined, git: GitFacts, { commands, result }: Subject): Played {
  const isLastCommit = command === commands.findLast((other) => gitVerb(other)?.verb === "commit");
  const commit = isLastCommit && result?.outcome === "ok" ? listing(git.lastCommit()) : undefined;
  return { commit, onBranch: () => listing(git.changesOnBranch()), lost: [], hasStashed: false };
}

/** The git subcommand that a command really runs here, with its operands. */
export function gitVerb(command: Command | undefined): { verb: string; operands: Operand[] } | undefined {
  return command?.program === "git" ? verbOf(command) : undefined;
}

const verbOf = oncePer((command: Command) => {
  const [first, ...operands] = command.operands;
  return first && !isRehearsal(command) ? { verb: usualSpelling(command, first.value), operands } : undefined;
});

/** The top of the checkout that a command works in, if that is known. */
export function topOf(command: Command | undefined, { places }: Situation): string | undefined {
  const folder = command && (command.elsewhere || isRedirected(command)) ? undefined : places.folderOf(command);
  const top = folder && places.repositoryOf(folder)?.top;
  return top && enter("/", top);
}

/** It is told to use another repository or index than that of its folder. */
function isRedirected(command: Command): boolean {
  return hasFlag(command, "--git-dir --work-tree") ||
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].some((name) => command.env.has(name));
}

class Play {
  readonly #outcomes = new Map<Command | undefined, Played>();
  readonly #waiting: (Command | undefined)[];
  #started: Tree | undefined;
  /** How each command has moved HEAD. Undefined once it has gone somewhere that is not known. */
  #moves: Listing[] | undefined = [];
  #lastCommit: Listing | undefined;
  #hasStashed = false;

  constructor(private top: string, private git: GitFacts, readonly situation: Situation) {
    const { isShell, commands } = situation.subject;
    this.#waiting = isShell ? commands.toReversed() : [undefined];
  }

  get #tree(): Tree {
    return this.#started ??= new Tree(this.git);
  }

  upTo(command: Command | undefined): Played | undefined {
    try {
      while (!this.#outcomes.has(command) && this.#waiting.length > 0) {
        if (this.#outcomes.size * this.#tree.size > MAX_WORK) throw new NotKnown();
        const next = this.#waiting.pop();
        this.#outcomes.set(next, this.#play(next));
      }
    } catch (error) {
      if (!(error instanceof NotKnown)) throw error;
      this.#waiting.length = 0;
    }
    return this.#outcomes.get(command);
  }

  #play(command: Command | undefined): Played {
    this.#tree.lost = [];
    const called = gitVerb(command);
    const commit = command && called && this.#actsHere(command)
      ? this.#git(command, called.verb, called.operands)
      : undefined;
    if (command && called?.verb === "diff") this.#diff(command, called.operands);
    if (!command?.elsewhere) this.#changeFiles(command);
    const moves = this.#moves && [...this.#moves];
    const onBranch = () => {
      const before = moves && this.git.changesOnBranch();
      return before && together([{ files: before, isWhole: true }, ...moves]);
    };
    return { commit, onBranch, lost: this.#tree.lost, hasStashed: this.#hasStashed };
  }

  #actsHere(command: Command): boolean {
    if (command.elsewhere || effectOf(command) !== "acts") return false;
    // A folder that is not known may be this checkout.
    known(this.situation.places.folderOf(command));
    if (isRedirected(command)) throw new NotKnown();
    return topOf(command, this.situation) === this.top;
  }

  #inTop = (path: string) => beneath(this.top, this.situation.places.resolve(path));

  #changeFiles(command: Command | undefined): void {
    const tree = this.#tree;
    if (command && mayMakeUnnamedFiles(command)) tree.hasUnseenWork = true;
    for (const deletion of deletionsBy(command, this.situation)) this.#delete(deletion);
    const files = this.situation.files.named(command).filter(({ change }) => change);
    const movesInGit = gitVerb(command)?.verb === "mv";
    for (const { source, folder, change } of files) {
      const from = source && !change?.moves ? this.#inTop(enter(folder, source.path)) : undefined;
      const picks = from === undefined ? undefined : matcher(from, "shell");
      if (picks) tree.noteCopied(picks);
    }
    // The files that arrive are worked out first, while those that they come from are still there.
    for (const file of files.filter(({ change }) => change?.kind !== "delete")) {
      const way = this.#inTop(enter(file.folder, file.path));
      if (way === undefined || command?.program === "mkdir") continue;
      if (/[*$…]/.test(way)) tree.hasUnseenWork = true;
      else if (file.change?.kind !== "unknown") this.#write(way, file, movesInGit);
    }
    for (const { folder, path } of files.filter(({ change }) => change?.kind === "delete" && change.moves)) {
      const way = this.#inTop(enter(folder, path));
      const picks = way === undefined ? undefined : matcher(way, "shell");
      if (picks) tree.moveAway(picks, { staged: movesInGit });
    }
  }

  #write(way: string, { source, folder, change }: NamedFile, staged: boolean): void {
    const tree = this.#tree;
    const from = source && this.#inTop(enter(folder, source.path));
    const inside = from ? tree.filesIn((path) => path.startsWith(`${from}/`)) : [];
    const paths = from && inside.length > 0 ? inside.map((path) => way + path.slice(from.length)) : [way];
    for (const path of paths.filter((path) => !path.startsWith(".git/"))) {
      tree.write(path, from && change?.moves ? from + path.slice(way.length) : undefined);
    }
    if (staged) tree.add({ picks: (path) => paths.includes(path), named: paths }, { force: true });
    const [isIgnoreFile, ignoreFolder = ""] = /^(?:(.*)\/)?\.gitignore$|^\.git\/info\/exclude$/.exec(way) ?? [];
    if (!isIgnoreFile) return;
    for (const line of known(change?.lines().added)) {
      tree.ignore(known(ignorePattern(line, ignoreFolder)), !line.startsWith("!"));
    }
  }

  #delete({ path, isDeep, isFound }: Deletion): void {
    const way = beneath(this.top, path);
    const matches = way === undefined || way.includes("$") ? undefined : matcher(way, isFound ? "name" : "shell");
    if (way === undefined || !matches) return;
    const parentOf = (inner: string) => inner.replace(/\/?[^/]*$/, "");
    const isNamed = (inner: string) => matches(inner) && !matches(parentOf(inner));
    const before = this.#tree.lost.length;
    this.#tree.delete({ picks: isDeep ? matches : isNamed, named: /[*?]/.test(way) ? [] : [way] });
    // An agent that deletes, by name, a file that is new since its session began is clearing up after itself.
    const isScratch = ({ kind, path }: LostFile) =>
      kind !== "edits" && isNamed(path) && this.situation.facts.isNew?.(`${this.top}/${path}`);
    this.#tree.lost = this.#tree.lost.filter((file, at) => at < before || !isScratch(file));
  }

  #selection(command: Command, words: readonly Operand[]): Selection | undefined {
    if (hasFlag(command, "--pathspec-from-file")) return undefined;
    const specs = words.flatMap((given) => namedBy(given, command, this.situation.subject.commands));
    return selectionOf(specs, command.folder, this.#inTop, this.#tree.paths);
  }

  /** Gives what the command commits, if it does. */
  #git(command: Command, verb: string, operands: readonly Operand[]): Listing | undefined {
    const tree = this.#tree;
    const has = (flags: string) => hasFlag(command, flags);
    const selected = (words = operands) => known(this.#selection(command, words));
    if (verb === "commit") return this.#commit(command, operands);
    if (verb === "add") this.#add(command, operands);
    else if (verb === "reset") this.#reset(command, operands);
    else if (verb === "checkout" || verb === "switch") this.#checkout(command, verb, operands);
    else if (verb === "stash") this.#stash(command, operands);
    else if (verb === "rm" && !has("-n")) {
      tree.remove(selected().picks, { cached: has("--cached"), force: has("-f --force") });
    } else if (verb === "clean" && !has("-i")) this.#clean(command, operands);
    else if (verb === "restore" && operands.length > 0 && !has("--patch --ours --theirs --merge")) {
      const source = flagsNamed(command, "--source")[0] ?? flagsNamed(command, "-s")[0];
      const staged = has("--staged");
      const from = source && !isHead(source.value?.value) ? "elsewhere" : source || staged ? "head" : "index";
      if (staged && !has("--worktree")) tree.unstage(selected().picks);
      else tree.restore(selected().picks, from, { staged });
    } else if (verb === "checkout-index" && has("-f --force") && !has("--prefix --temp --stdin")) {
      if (operands.length > 0 || has("-a --all")) tree.restore(selected().picks, "index");
    } else if (verb === "read-tree" && has("--reset") && has("-u") && !has("-n")) {
      tree.restore(EVERYTHING.picks, isHead(operands[0]?.value) ? "head" : "elsewhere", { staged: true });
    } else if (listed(BRINGS_CHANGES, verb)) {
      const leavesChanges = verb === "apply" || has("--squash --no-commit -n") || verb.includes("-index");
      tree.hasUnseenWork ||= leavesChanges;
      tree.hasUnseenStaged ||= leavesChanges;
      if (verb !== "apply") this.#move({ files: [], isWhole: false });
    } else if (verb === "init" && this.#inTop(command.folder) !== "") throw new NotKnown();
    return undefined;
  }

  /** `git diff > FILE` keeps the changes that a later command throws away. */
  #diff(command: Command, operands: readonly Operand[]): void {
    const isPatch = command.flags.every(({ name }) => listed("-C --binary --no-color -p --patch", name));
    if (!isPatch || !command.writes.some((path) => !path.startsWith("/dev/"))) return;
    const staged = operands[0] !== undefined && isHead(operands[0].value);
    const selection = this.#selection(command, operands.slice(Number(staged)));
    if (selection && topOf(command, this.situation) === this.top) this.#tree.notePatch(selection.picks, { staged });
  }

  #add(command: Command, operands: readonly Operand[]): void {
    const has = (flags: string) => hasFlag(command, flags);
    const selection = has("--patch --interactive --edit") ? undefined : this.#selection(command, operands);
    const trackedOnly = has("-u --update");
    if (!selection) this.#tree.hasUnseenStaged = true;
    else if (operands.length > 0 || trackedOnly || has("--all")) {
      this.#tree.add(selection, { trackedOnly, force: has("--force"), intentOnly: has("-N --intent-to-add") });
    }
  }

  #commit(command: Command, operands: readonly Operand[]): Listing | undefined {
    const has = (flags: string) => hasFlag(command, flags);
    const tree = this.#tree;
    const selection = known(this.#selection(command, operands));
    if (has("--all") || operands.length > 0) tree.add(selection, { trackedOnly: true });
    const isPartial = (operands.length > 0 || has("-o --only")) && !has("-i --include");
    const files = tree.commit(!isPartial ? EVERYTHING.picks : operands.length > 0 ? selection.picks : () => false);
    const made = { files, isWhole: !tree.hasUnseenStaged && !has("--patch --interactive") };
    const isFirst = this.#moves?.length === 0;
    const amended = has("--amend")
      ? this.#lastCommit ?? listing(isFirst ? this.git.lastCommit() : undefined)
      : undefined;
    this.#move(made);
    this.#lastCommit = amended ? together([amended, made]) : made;
    // What is staged for a merge is other people's work.
    return isFirst && this.git.isMerging() ? undefined : this.#lastCommit;
  }

  #move(by: Listing | undefined): void {
    this.#moves = by && this.#moves && [...this.#moves, by];
    this.#lastCommit = undefined;
  }

  #reset(command: Command, operands: readonly Operand[]): void {
    const tree = this.#tree;
    const { revision, paths } = this.#revisionAndPaths(command, operands);
    if (hasFlag(command, "-p --patch")) throw new NotKnown();
    if (paths.length > 0) return tree.unstage(known(this.#selection(command, paths)).picks);
    if (hasFlag(command, "--hard")) tree.restore(EVERYTHING.picks, "head", { staged: true });
    if (!isHead(revision)) {
      const undone = this.#moves?.length === 0 ? this.git.changesSince(revision ?? "") : undefined;
      if (!hasFlag(command, "--hard --keep --merge")) tree.uncommit(known(undone));
      const reverse = { create: "delete", edit: "edit", delete: "create" } as const;
      this.#move(undone && listing(undone.map(({ path, change }) => ({ path, change: reverse[change] }))));
    }
    if (!hasFlag(command, "--soft")) tree.unstage(EVERYTHING.picks);
  }

  #checkout(command: Command, verb: string, operands: readonly Operand[]): void {
    const { revision, paths } = verb === "switch"
      ? { revision: operands[0]?.value, paths: [] }
      : this.#revisionAndPaths(command, operands);
    if (hasFlag(command, "--patch --ours --theirs -m --merge")) return;
    if (paths.length > 0) {
      const from = revision === undefined ? "index" : isHead(revision) ? "head" : "elsewhere";
      return this.#tree.restore(known(this.#selection(command, paths)).picks, from, { staged: from !== "index" });
    }
    if (hasFlag(command, "-f --force --discard-changes")) {
      this.#tree.restore(EVERYTHING.picks, "head", { staged: true });
    }
    if (!isHead(revision)) this.#move(undefined);
  }

  /** Without `--`, git takes a first operand for a path if there is such a file, and otherwise for a revision. */
  #revisionAndPaths(command: Command, operands: readonly Operand[]): { revision?: string; paths: readonly Operand[] } {
    const dashes = command.args.findIndex(({ value }) => value === "--");
    const [first, ...rest] = operands;
    if (!first) return { paths: [] };
    const isPath = () => {
      if (isHead(first.value) || this.situation.places.repositoryOf(this.top)?.hasBranch(first.value)) return false;
      const picks = this.#selection(command, [first])?.picks;
      return picks !== undefined && (this.#tree.paths.some(picks) || known(this.git.tracked()).some(picks));
    };
    return (dashes >= 0 ? first.index > dashes : isPath())
      ? { paths: operands }
      : { revision: first.value, paths: rest };
  }

  #stash(command: Command, operands: readonly Operand[]): void {
    const tree = this.#tree;
    const dashes = command.args.findIndex(({ value }) => value === "--");
    const [first, ...rest] = operands;
    const action = first && (dashes < 0 || first.index < dashes) ? first.value : undefined;
    if (action === "pop" || action === "apply") {
      tree.unstash();
      this.#hasStashed = false;
    } else if (action === undefined || action === "push" || action === "save") {
      if (hasFlag(command, "--patch -S --staged")) throw new NotKnown();
      this.#hasStashed ||= tree.hasEdits;
      const { picks } = known(this.#selection(command, action === "save" ? [] : action ? rest : operands));
      tree.stash(picks, {
        untracked: hasFlag(command, "--include-untracked -a --all"),
        keepIndex: hasFlag(command, "-k --keep-index"),
      });
    }
  }

  #clean(command: Command, operands: readonly Operand[]): void {
    const folder = known(this.#inTop(command.folder));
    const { picks, named } = operands.length > 0
      ? known(this.#selection(command, operands))
      : { picks: known(matcher(folder, "path")), named: [] };
    const spared = ["-e", "--exclude"].flatMap((flag) => flagsNamed(command, flag))
      .map(({ value }) => known(ignorePattern(value?.value ?? "", "")));
    // Without `-d` or a pathspec, it does not look into a folder that has nothing tracked.
    const isReached = (path: string) => {
      const parent = path.replace(/[^/]*$/, "");
      return operands.length > 0 || hasFlag(command, "-d") || parent.slice(0, -1) === folder ||
        known(this.git.tracked()).some((tracked) => tracked.startsWith(parent));
    };
    this.#tree.clean(
      { picks: (path) => picks(path) && !spared.some((spares) => spares(path)) && isReached(path), named },
      { untracked: !hasFlag(command, "-X"), ignored: hasFlag(command, "-x -X") },
    );
  }
}

const isHead = (revision: string | undefined) => revision === undefined || revision === "HEAD" || revision === "@";

function listing(files: CommittedFile[] | undefined): Listing {
  return { files: files ?? [], isWhole: files !== undefined };
}

function together(listings: readonly Listing[]): Listing {
  return { files: inAll(listings.map(({ files }) => files)), isWhole: listings.every(({ isWhole }) => isWhole) };
}
