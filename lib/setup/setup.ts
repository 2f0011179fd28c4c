// Puts a workspace's files in place, with the presets that were asked for or that fit the project.
import { PRESETS } from "../../presets/mod.ts";
import type { Arm } from "../arms/arm.ts";
import { loadManifest, parseManifest } from "../arms/manifest.ts";
import { configuredServers } from "../harness/configured-servers.ts";
import { ignoreLocalRules } from "../rules/edit.ts";
import { ruleFileOf } from "../rules/load.ts";
import type { Problem } from "../sys/errors.ts";
import { ProjectFiles } from "../sys/project-files.ts";
import type { Workspace } from "../workspace/locate.ts";
import { isHome } from "../workspace/site.ts";
import { createWorkspace } from "./create.ts";
import type { NewArm } from "./manifest/merge-arms.ts";
import { ruleFileToEdit } from "./packs/edit-rule-file.ts";
import { type AppliedPreset, applyPreset } from "./presets/apply.ts";
import { type ChosenPreset, presetNamed } from "./presets/choose.ts";
import { type Fitting, fittingPresets } from "./presets/fit.ts";

export interface SetupOptions {
  /** Names or folders. With none, those that fit the project. */
  presets: readonly string[];
  cwd: string;
  dryRun?: boolean;
}

export interface WorkspaceSetup {
  presets: (AppliedPreset & Pick<Fitting, "because">)[];
  /** Presets that fit, but that the team has not chosen. */
  suggested: Fitting[];
  /** The files that belong in git. */
  files: string[];
  problems: Problem[];
}

/** What there is to probe afterwards. */
interface ToProbe {
  /** The manifest's, or after a dry run those that it would have. */
  arms: Arm[];
  /** The presets that the user chose, from outside the project. */
  trusted: ChosenPreset[];
}

export async function setUpWorkspace(workspace: Workspace, options: SetupOptions): Promise<WorkspaceSetup & ToProbe> {
  const { cwd, dryRun } = options;
  const { root } = workspace;
  const own = ruleFileToEdit(ruleFileOf(workspace));
  const fitting = options.presets.length ? [] : fittingPresets(root);
  // Once a team has picked among these, a newcomer's setup must not change that.
  const hasPicked = own.head.extends.some((name) => typeof name === "string" && PRESETS[name]?.manifest.fits);
  const isChosen = ({ name }: Fitting) => !hasPicked || own.head.extends.includes(name);
  const wanted: Fitting[] = [...[...new Set(options.presets)].map((name) => ({ name })), ...fitting.filter(isChosen)];
  const chosen = [];
  for (const { name, because } of wanted) chosen.push({ ...await presetNamed(workspace, own, name, cwd), because });

  // Whatever cannot be read or written stops it here, before anything is written.
  loadManifest(workspace);
  new ProjectFiles(root).confine(`${root}/.gitignore`);
  for (const preset of chosen) await applyPreset(workspace, preset, [], true);

  const files = dryRun ? [] : createWorkspace(workspace).map(({ file }) => file);
  if (!dryRun && !isHome(root)) files.push(await ignoreLocalRules(workspace));
  const { servers, problems } = await configuredServers(workspace);
  const presets: WorkspaceSetup["presets"] = [];
  const unwritten: NewArm[] = [];
  for (const preset of chosen) {
    const { changed, ...applied } = await applyPreset(workspace, preset, servers, dryRun);
    presets.push({ ...applied, because: preset.because });
    if (dryRun) unwritten.push(...changed);
  }
  const planned = parseManifest({ value: { arms: unwritten }, locate: () => workspace.manifestFile }, root).arms;
  const arms = [...new Map([...loadManifest(workspace).arms, ...planned].map((arm) => [arm.id, arm])).values()];
  const trusted = chosen.filter(({ isProjectsOwn }) => !isProjectsOwn);
  files.push(
    ...presets.flatMap(({ rules, scripts }) => [...rules.pin ? [rules.pin] : [], ...scripts.map(({ file }) => file)]),
  );
  const suggested = fitting.filter((preset) => !isChosen(preset));
  return { presets, suggested, files, problems, arms, trusted };
}
