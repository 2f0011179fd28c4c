// Finds the rule files that apply to a call.
import { userConfigPath } from "../sys/home.ts";
import { isWithin } from "../sys/paths.ts";
import { nearestReal, pathsUp } from "../workspace/folders.ts";
import type { Workspace } from "../workspace/locate.ts";
import { fromLooks, oncePerMoment } from "../workspace/moment.ts";
import { checkoutAt } from "../workspace/repository.ts";
import {
  isHome,
  isLayer,
  isWorkspace,
  projectSites,
  realHome,
  RULES_ENDING,
  type Site,
  siteAt,
} from "../workspace/site.ts";
import { hasEntry, kindOf, shortListing } from "../workspace/unchanged.ts";
import type { Origin } from "../guard/rule.ts";

/** One rule file, with its packs. */
export interface Layer {
  kind: Origin["layer"];
  /** Where its globs count from. */
  base: string;
  /** Its rules apply only to calls that act in `base`. */
  nested: boolean;
  /** Absent where there is only a manifest, which may still name one. */
  rulesFile?: string;
  manifestFile?: string;
  /** `rulesFile` was named with `--traps`, and the manifest has no say. */
  chosen?: boolean;
}

export interface RulePlaces {
  /** The workspace's own, which may not be there. */
  rulesFile: string;
  /** The team's from the outermost in, and then this user's. */
  layers: Layer[];
  /** The files and folders that someone may take for rule files, whether or not a layer reads them. */
  lookalikes: string[];
}

/**
 * Gives the very same answer for as long as it holds.
 *
 * @param places Further folders and files, such as those that a call acts in.
 */
export function layersOf(workspace: Workspace, places: readonly string[] = []): Readonly<RulePlaces> {
  const { root, start, rulesFile, rulesChosen } = workspace;
  const others = start === undefined ? [] : foldersOf(places, start).filter((path) => !isWithin(path, start));
  return layersFor(JSON.stringify({ root, start, rulesFile, rulesChosen, others }));
}

type Reach = Pick<Workspace, "root" | "start" | "rulesFile" | "rulesChosen"> & { others: string[] };

const layersFor = fromLooks((reach) => findLayers(JSON.parse(reach)));

function findLayers({ root, start, rulesFile, rulesChosen, others }: Reach): RulePlaces {
  if (start === undefined) {
    const manifestFile = siteAt(root).manifest;
    const layer: Layer = { kind: "project", base: root, nested: false, rulesFile, manifestFile, chosen: rulesChosen };
    return { rulesFile, layers: [layer], lookalikes: [] };
  }
  const own = projectSites(start);
  const outermost = own.at(-1) ?? own[0];
  const main = outermost.isCheckout ? checkoutAt(outermost.path).main : undefined;
  const linkedTo = main === outermost.path ? undefined : main;
  const completed = (site: Site) =>
    linkedTo && isWithin(outermost.path, site.path)
      ? withUntracked(site, siteAt(linkedTo + site.path.slice(outermost.path.length)), !own.some(isWorkspace))
      : site;

  // A worktree that lies inside its main checkout has that checkout's rules already, as its own branch has them.
  const above = pathsUp(outermost.path).slice(1).filter((path) => !(linkedTo && isWithin(linkedTo, path)));
  const project = own.map(completed);
  const top = project.findLast(isWorkspace)?.path ?? (outermost.isCheckout ? outermost.path : start);
  const reached = [...above.map(siteAt), ...project, ...others.map(siteAt).map(completed)];
  // The rules in a user's home apply to every project, even one outside the home, as in a container.
  const home = realHome();
  const sites = [...reached, ...home && !reached.some(({ path }) => path === home) ? [siteAt(home)] : []]
    .filter(isLayer)
    .sort((a, b) => a.path.length - b.path.length || (a.path < b.path ? -1 : 1));

  const shared = sites.filter(isWorkspace).map(({ path, rules, manifest }): Layer => {
    const personal = path !== top && isHome(path);
    const nested = !personal && !isWithin(path, top);
    return {
      kind: personal ? "user" : nested ? "nested" : "project",
      base: personal ? top : path,
      nested,
      rulesFile: rules,
      manifestFile: manifest,
      chosen: rulesChosen && path === root,
    };
  });
  const local = sites.filter(({ localRules }) => localRules).map(({ path, localRules }): Layer => (
    { kind: "local", base: path, nested: !isWithin(path, top), rulesFile: localRules }
  ));
  const userFiles = userConfigFiles();
  const userFile = userFiles.find((file) => file.endsWith("/traps.json"));
  const layers = [
    ...shared.filter(({ kind }) => kind !== "user"),
    ...shared.filter(({ kind }) => kind === "user"),
    ...userFile ? [{ kind: "user", base: top, nested: false, rulesFile: userFile } as const] : [],
    ...local,
  ];
  return { rulesFile, layers, lookalikes: [...sites.flatMap(({ lookalikes }) => lookalikes ?? []), ...userFiles] };
}

/** Git gives a new worktree neither the ignored files nor those that are not committed yet. */
function withUntracked(site: Site, inMain: Site, lacksRules: boolean): Site {
  const { rules, manifest } = lacksRules && !isWorkspace(site) ? inMain : site;
  return { ...site, rules, manifest, localRules: site.localRules ?? inMain.localRules };
}

/** The real folders that these places lie in. */
function foldersOf(places: readonly string[], start: string): string[] {
  const nearest = new Set(places.map((place) => deepestFolder(place, start)));
  return [...new Set([...nearest].flatMap((folder) => folder === start ? [] : pathsUp(nearestReal(folder) ?? folder)))];
}

/**
 * The deepest existing folder on the way to a place. Most places are files or do not exist, and directory listings show
 * that faster than a failed `stat` does.
 */
function deepestFolder(place: string, known: string): string {
  let deepest = known;
  for (const path of pathsUp(place).reverse()) {
    if (!isWithin(path, known) && kindOf(path) !== "folder") break;
    deepest = path;
  }
  return deepest;
}

/** Where this user's rules for every project belong. */
export function userRulesFile(): string | undefined {
  return userConfigPath("traps.json")?.join("/");
}

/** This user's own folder for cocktail, if it is there. */
const userConfigFolder = oncePerMoment(() => {
  const steps = userConfigPath("")?.slice(0, -1);
  const isThere = steps?.every((name, depth) => depth === 0 || hasEntry(steps.slice(0, depth).join("/"), name));
  return isThere ? steps?.join("/") : undefined;
});

/** The files in this user's own folder for cocktail that may be meant as rules. */
function userConfigFiles(): string[] {
  const folder = userConfigFolder("");
  if (folder === undefined) return [];
  return [...shortListing(folder) ?? ["traps.json"]].filter((name) =>
    /^(?:traps?|rules?|config)\b/i.test(name) && RULES_ENDING.test(name)
  )
    .sort().map((name) => `${folder}/${name}`);
}
