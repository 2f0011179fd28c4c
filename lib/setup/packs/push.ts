// Writes the team's own rules as a pack that is safe to share. It sends nothing.
import { join } from "node:path";
import { type ExampleFailure, runExamples } from "../../rules/examples.ts";
import { isUneditedCopy, stampOf } from "../../rules/copies.ts";
import { loadRules } from "../../rules/load.ts";
import { parseRules } from "../../rules/parse.ts";
import { armsNamedIn, idOf, standsAlone } from "../../rules/rule-file.ts";
import { CocktailError, type Problem } from "../../sys/errors.ts";
import { hasComment, type JsonDocument, readJsonc } from "../../sys/jsonc.ts";
import { ProjectFiles } from "../../sys/project-files.ts";
import { redactValue, scrub } from "../../sys/secrets/mod.ts";
import { listOf, recordOf } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { armsAsWritten } from "../manifest/edit-arms.ts";
import { armNames } from "./fetch.ts";

export interface Pushed {
  file: string;
  rules: string[];
  /** What masking has broken. `sync --from` would refuse the pack until these are mended. */
  problems: Problem[];
  failures: ExampleFailure[];
}

const WRITER = "cocktail sync --push";
const INSTRUCTIONS = 'Read this file before you share it. Another project takes it in with "cocktail sync --from".';

/** Without `folder`, the pack is a bundle in `docs/`, which also has the fields of mcp-cocktail's. */
export function pushRules(workspace: Workspace, { domain, folder }: { domain?: string; folder?: string }): Pushed {
  const loaded = loadRules(workspace, []);
  const own = loaded.files.find(({ file, pack }) => !pack && file.file === loaded.file)?.file;
  const offered = new Set(own?.rules.filter((rule) => !isUneditedCopy(rule, own)));

  const mine = loaded.entries.filter(({ written }) => offered.has(written));
  // A change to a preset's rule means something only beside that preset.
  const changed = loaded.entries.filter(({ home, changes }) =>
    home.startsWith("preset ") && changes.some((change) => offered.has(change))
  );
  const rules = [...mine, ...changed].map(({ written, changes }) =>
    Object.assign({}, ...[written, ...changes].filter((part) => offered.has(part)).map(({ value }) => value))
  );
  const wanted = new Set(rules.flatMap(armsNamedIn));
  const arms = armNames(armsAsWritten(readJsonc(workspace.manifestFile)?.value)).filter(({ id }) =>
    wanted.has(String(id))
  );
  const name = domain ?? loaded.domain;
  const pack = {
    written_by: WRITER,
    domain: name,
    ...changed.length && { extends: [...new Set(changed.map(({ origin }) => origin.pack))] },
    ...arms.length && { arms },
    programs: own?.head.programs,
    errors: own?.head.errors,
    rules,
  };
  const clean = recordOf(redactValue(pack, (text) => scrub(text.replaceAll(workspace.root, "."))));
  const whole = (clean.rules as Record<string, unknown>[]).filter((rule, index) =>
    index < mine.length || standsAlone(rule)
  );

  const bundle = `docs/sync-contribution-bundle-${name.replace(/[^\w-]+/g, "-")}.json`;
  const file = folder ? join(folder, "traps.json") : join(workspace.root, bundle);
  const content = folder ? clean : { ...clean, ...proposalsOf(whole) };
  refuseToLose(readJsonc(file), content);
  new ProjectFiles(workspace.root, folder).writeJson(file, { ...content, fingerprint: stampOf(content) });
  const check = parseRules({ value: { rules: whole }, locate: () => file }, loaded.arms);
  return { file, rules: rules.map(({ id }) => id), problems: check.problems, failures: runExamples(check).failures };
}

/** Throws unless the file is as this command left it for this project, or holds nothing that the new one lacks. */
function refuseToLose(existing: JsonDocument | undefined, content: Record<string, unknown>): void {
  if (existing === undefined) return;
  const { fingerprint, ...written } = recordOf(existing.value);
  const isKept = ([key, value]: [string, unknown]) => {
    const kept = new Set(listOf(content[key]).map(stampOf));
    return key === "proposed_rules_count" || listOf(value).every((entry) => kept.has(stampOf(entry)));
  };
  const idsIn = ({ rules }: typeof content) => new Set(listOf(rules).map((value) => idOf({ value })));
  // Another project's pack has another domain, or else other rules.
  const isOurs = fingerprint === stampOf(written) && written.domain === content.domain &&
    !idsIn(written).isDisjointFrom(idsIn(content));
  if (!hasComment(existing.text) && (isOurs || Object.entries(written).every(isKept))) return;
  const why = written.written_by === WRITER
    ? "may have been edited, or be another project's"
    : "was not written by this command";
  throw new CocktailError("file_exists", `The rule file there ${why}, and has something that would be lost`, {
    at: existing.file,
    hint:
      "Move its own rules into the folder traps.d beside it, or into this project, and remove the file. Or name another folder",
  });
}

function proposalsOf(rules: readonly Record<string, unknown>[]) {
  const proposed_rules = rules.map((rule) => ({
    rule_id_proposal: rule.id,
    suggested_message: rule.message,
    target_matcher_proposal: rule.target_matcher ?? null,
    source_line: rule.evidence ?? null,
    weakness_optimized: false,
    rule,
  }));
  return { proposed_rules_count: rules.length, instructions: INSTRUCTIONS, proposed_rules };
}
