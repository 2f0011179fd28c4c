// Which of cocktail's files a folder holds, and where a project ends.
import { perCaller } from "../sys/caller.ts";
import { homeDir } from "../sys/home.ts";
import { oncePer } from "../sys/values.ts";
import { pathsUp } from "./folders.ts";
import { fromLooks, oncePerMoment } from "./moment.ts";
import { currentText, hasEntry, shortListing } from "./unchanged.ts";

/** A folder, and the paths of those of cocktail's files that it has. */
export interface Site {
  path: string;
  /** It is the root of a git checkout. */
  isCheckout: boolean;
  manifest?: string;
  rules?: string;
  localRules?: string;
  /** The files and folders whose names are those of rule files, or nearly so. */
  lookalikes?: string[];
}

const AGENTS = ".agents";
export const MANIFESTS = [
  ".agents/manifest.json",
  ".agents/mcp-cocktail.json",
  ".agents/cocktail.json",
  "mcp-cocktail.json",
  "cocktail.json",
];
export const RULE_FILES = [".agents/traps.json", "traps.json"];
export const LOCAL_RULES = "traps.local.json";
const LOCAL_RULE_FILES = [`.agents/${LOCAL_RULES}`, LOCAL_RULES];
export const RULES_ENDING = /\.(?:d|json[c5]?|ya?ml|toml|json\.txt)$/i;
const RULES_NAME = /^\.?traps?(?:[._-]local)?(?:\.json)?\.\w+$/i;
/** Where people put a rule file by mistake, at the root of a checkout or in their home. */
const WRONG_FOLDERS =
  ".cocktail .agent .claude .cline .codex .cursor .factory .gemini .github .kilo .omp .opencode .pi .qwen .vscode"
    .split(" ");

const isLookalike = (name: string) => RULES_NAME.test(name) && RULES_ENDING.test(name);

/**
 * Whether a name in a folder may mean that the folder has rules or a manifest. Most folders have none, and are skipped.
 */
export function isRuleSign(name: string): boolean {
  return name === AGENTS || MANIFESTS.includes(name) || isLookalike(name);
}

const hasRuleSign = oncePer((names: ReadonlySet<string>) => names.values().some(isRuleSign));

export const siteAt: (path: string) => Readonly<Site> = fromLooks((path) => {
  const names = shortListing(path);
  if (names && !names.has(".git") && !isHome(path) && !hasRuleSign(names)) {
    return { path, isCheckout: false };
  }
  const agents = hasEntry(path, AGENTS) && `${path}/${AGENTS}`;
  const has = (file: string) =>
    file.startsWith(AGENTS)
      ? agents && hasEntry(agents, file.slice(AGENTS.length + 1))
      : hasEntry(path, file) && (file !== "cocktail.json" || isOurs(`${path}/${file}`));
  const first = (files: string[]) => {
    const file = files.find(has);
    return file && `${path}/${file}`;
  };
  const isCheckout = hasEntry(path, ".git");
  const inside = [AGENTS, ...isCheckout || isHome(path) ? WRONG_FOLDERS : []].filter((name) => hasEntry(path, name));
  const lookalikes = [path, ...inside.map((name) => `${path}/${name}`)].flatMap(lookalikesIn);
  const manifest = first(MANIFESTS);
  const plain = `${path}/cocktail.json`;
  return {
    path,
    isCheckout,
    manifest,
    lookalikes: !manifest && names?.has("cocktail.json") ? [...lookalikes, plain] : lookalikes,
    rules: first(RULE_FILES),
    localRules: first(LOCAL_RULE_FILES),
  };
});

function lookalikesIn(folder: string): string[] {
  const names = shortListing(folder) ?? ["traps.json", "traps.d"].filter((name) => hasEntry(folder, name));
  const isOwnFolder = /\/\.(?:agents|cocktail)$/.test(folder);
  return [...names].filter((name) => isLookalike(name) || isOwnFolder && name === "rules.json").sort().map((name) =>
    `${folder}/${name}`
  );
}

/** Other programs also have files called cocktail.json. */
function isOurs(file: string): boolean {
  try {
    return /"(?:arms|traps_file)"\s*:/.test(currentText(file) ?? "");
  } catch {
    return false;
  }
}

export function isWorkspace({ manifest, rules }: Site): boolean {
  return manifest !== undefined || rules !== undefined;
}

/** Whether the folder has a rule file, a manifest, or a file that could be mistaken for rules. */
export function isLayer(site: Site): boolean {
  return isWorkspace(site) || site.localRules !== undefined || Boolean(site.lookalikes?.length);
}

const realHomes = perCaller(() => new Map<string, string>());

const currentHome = oncePerMoment(() => {
  const given = homeDir();
  return given && realHomes().getOrInsertComputed(given, realOrSame);
});

export function realHome(): string | undefined {
  return currentHome("");
}

/** `folder` must be a real path. */
export function isHome(folder: string): boolean {
  return folder === realHome();
}

function realOrSame(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    return path;
  }
}

/** A real folder and those above it in the same project: up to its repository's root, and short of the home folder. */
export function projectSites(start: string): [Site, ...Site[]] {
  const sites: [Site, ...Site[]] = [siteAt(start)];
  for (const path of isHome(start) ? [] : pathsUp(start).slice(1)) {
    if (sites.at(-1)?.isCheckout || isHome(path)) break;
    sites.push(siteAt(path));
  }
  return sites;
}
