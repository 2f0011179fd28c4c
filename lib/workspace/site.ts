// Which of cocktail's files a folder holds, and where a project ends. On the hook's path: no `node:` imports here.
import { homeDir } from "../sys/home.ts";
import { pathsUp } from "./folders.ts";
import { oncePerMoment } from "./moment.ts";
import { currentText, holds, shortListing } from "./unchanged.ts";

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

/** Most folders hold no such name. */
export function isRuleSign(name: string): boolean {
  return name === AGENTS || MANIFESTS.includes(name) || isLookalike(name);
}

export const siteAt: (path: string) => Readonly<Site> = oncePerMoment((path) => {
  const names = shortListing(path);
  if (names && !names.has(".git") && !isHome(path) && !names.values().some(isRuleSign)) {
    return { path, isCheckout: false };
  }
  const agents = holds(path, AGENTS) && `${path}/${AGENTS}`;
  const has = (file: string) =>
    file.startsWith(AGENTS)
      ? agents && holds(agents, file.slice(AGENTS.length + 1))
      : holds(path, file) && (file !== "cocktail.json" || isOurs(`${path}/${file}`));
  const first = (files: string[]) => {
    const file = files.find(has);
    return file && `${path}/${file}`;
  };
  const isCheckout = holds(path, ".git");
  const inside = [AGENTS, ...isCheckout || isHome(path) ? WRONG_FOLDERS : []].filter((name) => holds(path, name));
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
  const names = shortListing(folder) ?? ["traps.json", "traps.d"].filter((name) => holds(folder, name));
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

/** Whether rules may come from it, or someone may believe so. */
export function isLayer(site: Site): boolean {
  return isWorkspace(site) || site.localRules !== undefined || Boolean(site.lookalikes?.length);
}

let home: { given?: string; real?: string } = {};

export function realHome(): string | undefined {
  const given = homeDir();
  if (given !== home.given) home = { given, real: given && realOrSame(given) };
  return home.real;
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
