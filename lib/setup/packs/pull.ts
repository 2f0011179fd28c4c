// Plans how a rule file takes in one pack: what it extends, the pinned copy, and which rules that changes.
import stringify from "json-stringify-pretty-compact";
import { isUneditedCopy, stampOf } from "../../rules/copies.ts";
import type { Layer } from "../../rules/layers.ts";
import { isRemote, pinnedIn, pinOf, presetPack } from "../../rules/packs.ts";
import { idOf, type RuleFile, standsAlone } from "../../rules/rule-file.ts";
import { isWithin, realPath } from "../../sys/paths.ts";
import { statOf } from "../../sys/read.ts";
import { isRecord, listOf, recordOf } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";
import type { RuleFileEdit } from "./edit-rule-file.ts";
import type { FetchedPack } from "./fetch.ts";
import { pathName, sourceName } from "./source.ts";

/** The ids of a pack's rules, by what becomes of them here. */
export interface RuleChanges {
  added: string[];
  replaced: string[];
  /** The rule file has its own rule of that id, which stays in force. */
  kept: string[];
  unchanged: string[];
  /** The source has withdrawn them. */
  removed: string[];
}

export interface PlannedPull
  extends Partial<Pick<FetchedPack, "commit" | "skipped" | "examples" | "problems" | "failures">> {
  name: string;
  /** The rule file that takes it in. */
  file: string;
  /** That file's layer. By default, the project. */
  layer?: Layer["kind"];
  changes: RuleChanges;
  edit: RuleFileEdit;
  pin?: { file: string; text: string };
}

/** A preset needs no copy: it comes with cocktail, and changes when cocktail does. */
export function planPreset(into: RuleFile, name: string): PlannedPull {
  const rules = presetPack(name, into.file).rules.map(({ value }) => value);
  const { changes, drop } = compare(into, into.head.extends.includes(name) ? rules : [], rules);
  return { name, file: into.file, changes, edit: { extend: [name], drop } };
}

/**
 * A folder that the project holds or already extends is read where it is. Every other pack is pinned.
 *
 * @param given The source as the rule file names it.
 */
export function planPack(
  { root }: Workspace,
  into: RuleFile,
  fetched: FetchedPack,
  given = sourceName(fetched.source, into.file),
): PlannedPull {
  const { source, commit, snapshot, ...check } = fetched;
  const names = into.head.extends.filter((name) => typeof name === "string");
  const isOwnFolder = () => statOf(source.address)?.isDirectory && isWithin(root, realPath(source.address));
  const isPinned = source.kind !== "path" || !names.includes(given) && !isOwnFolder();
  const pinFile = pinOf(into.file, given);
  const entry = isPinned && !isRemote(given) ? pathName(pinFile, into.file) : given;
  const former = names.filter((name) => name === entry || isRemote(name) && pinOf(into.file, name) === pinFile);

  const skipped = new Set(check.skipped.map(({ id }) => id));
  const usable = (rules: unknown[]) => rules.filter((value) => !skipped.has(idOf({ value }) ?? ""));
  const rules = usable(rulesIn(snapshot));
  const pinned = isPinned ? pinnedIn(pinFile) : undefined;
  const before = former.length === 0 ? [] : isPinned ? rulesIn(pinned) : rules;
  if (isEditedPin(pinned)) {
    const message = "This pinned copy was edited, and an update would undo that. Move your changes to your own rule " +
      "file, delete the copy, and sync again";
    check.problems = [...check.problems, { at: pinFile, message }];
  }
  if (before.length > 0 && rulesIn(snapshot).length === 0 && !snapshot.extends && check.problems.length === 0) {
    const message = 'The pack has no rules any more. If that is meant, take it out of "extends"';
    check.problems = [{ at: given, message }];
  }
  const copy = { source: given, commit, fingerprint: stampOf(snapshot), ...snapshot };
  const { changes, drop } = compare(into, usable(before), rules);
  return {
    name: given,
    file: into.file,
    commit,
    ...check,
    changes,
    edit: { extend: [entry], unextend: former.filter((name) => name !== entry), drop },
    pin: isPinned ? { file: pinFile, text: `${stringify(copy, { maxLength: 120 })}\n` } : undefined,
  };
}

/** A copy that 0.2.0 pinned has no fingerprint, so an edit of it cannot be told. */
export function isEditedPin(pinned: unknown): boolean {
  const { source: _, commit: __, fingerprint, ...snapshot } = recordOf(pinned);
  return fingerprint !== undefined && fingerprint !== stampOf(snapshot);
}

function rulesIn(snapshot: unknown): unknown[] {
  return isRecord(snapshot) ? [...listOf(snapshot.extends).flatMap(rulesIn), ...listOf(snapshot.rules)] : [];
}

/**
 * What becomes of each rule when a pack goes from `before` to `after`. An unedited copy of one of its rules is to be
 * dropped from the rule file, where it would hide the pack's.
 */
function compare(into: RuleFile, before: readonly unknown[], after: readonly unknown[]) {
  const ids = new Set(after.map((value) => idOf({ value })));
  const copies = into.rules.filter((rule) => ids.has(idOf(rule)) && isUneditedCopy(rule, into));
  const own = into.rules.filter((rule) => !copies.includes(rule)).map(({ value }) => value);
  const stampsOf = (rules: readonly unknown[]) =>
    new Map([...Map.groupBy(rules, (value) => idOf({ value }) ?? "")].map(([id, same]) => [id, stampOf(same)]));
  const old = new Map([...stampsOf(copies.map(({ value }) => value)), ...stampsOf(before)]);
  const [fresh, written] = [stampsOf(after), stampsOf(own.filter(standsAlone))];
  const changes: RuleChanges = { added: [], replaced: [], kept: [], unchanged: [], removed: [] };
  for (const [id, stamp] of fresh) {
    const held = written.get(id) ?? old.get(id);
    changes[held === stamp ? "unchanged" : written.has(id) ? "kept" : held ? "replaced" : "added"].push(id);
  }
  changes.removed = [...old.keys()].filter((id) => !fresh.has(id));
  return { changes, drop: copies.map((copy) => idOf(copy) ?? "") };
}
