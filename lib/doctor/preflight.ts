// Whether an arm could be installed here.
import { resolve } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { PRESETS } from "../../presets/mod.ts";
import { presetArms } from "../setup/manifest/recognise.ts";
import { isWithin } from "../sys/paths.ts";
import { run } from "../sys/process.ts";
import { readText } from "../sys/read.ts";
import { which } from "../sys/which.ts";
import { temporaryFolder } from "../sys/write.ts";
import { isHome } from "../workspace/site.ts";
import type { Arm } from "../arms/arm.ts";
import { patternOf } from "../arms/schema.ts";
import { onOneLine } from "./actions.ts";
import type { OwnProbe } from "./leave.ts";

export interface Need {
  name: string;
  wanted: string;
  /** Null when it is absent, and "unknown" when it is there with no readable version. */
  found: string | null;
  met: boolean;
  note?: string;
}

export interface Readiness {
  id: string;
  /** `undeclared` is not a pass: the arm states no requirements, so nothing was checked. */
  status: "installable" | "blocked" | "undeclared";
  requirements: Need[];
}

const ASK_MS = 5000;

const toolsOf = ({ setup }: Arm) => Object.keys(setup.requires?.tools ?? {});

/** These are known to print their version and do nothing else. `reboot version`, for one, does more. */
const SAFE_TO_ASK = new Set([
  ..."bun cargo deno docker dotnet gh git java npx pip pipx pnpm python python3 ruby rustc uvx yarn".split(" "),
  ...Object.values(PRESETS).flatMap(({ manifest }) => presetArms(manifest).flatMap(toolsOf)),
]);

export function askingWords(program: string): string {
  return onOneLine(`asks ${program} for its version`);
}

/**
 * The programs that may be asked for their version only with the user's permission, since a manifest can name any
 * program.
 */
export function ownQuestions(arms: readonly Arm[], root: string): OwnProbe[] {
  return arms.flatMap((arm) => {
    const programs = toolsOf(arm).filter((tool) => !SAFE_TO_ASK.has(tool) && programToAsk(tool, arm, root));
    return programs.length ? { arm: arm.id, actions: programs.map(askingWords) } : [];
  });
}

export function preflight(arms: readonly Arm[], root: string, mayAskAny: boolean): Promise<Readiness[]> {
  const versionOf = versionFinder(root);
  const needOf = async (name: string, wanted: string, arm: Arm): Promise<Need> =>
    mayAskAny || SAFE_TO_ASK.has(name) || !programToAsk(name, arm, root)
      ? compare(name, wanted, await versionOf(name, arm))
      : { note: "found, and not asked for its version", ...compare(name, wanted, "unknown") };
  return Promise.all(arms.map(async (arm): Promise<Readiness> => {
    const { tools = {}, ...inProject } = arm.setup.requires ?? {};
    const requirements = [
      ...await Promise.all(
        Object.entries(tools).map(([name, wanted]) => needOf(name, wanted, arm)),
      ),
      ...Object.entries(inProject).map(([name, wanted]) => fromFile(name, String(wanted), arm, root)),
    ];
    const status = requirements.length === 0
      ? "undeclared"
      : requirements.every(({ met }) => met)
      ? "installable"
      : "blocked";
    return { id: arm.id, status, requirements };
  }));
}

function compare(name: string, wanted: string, found: string | null): Need {
  // Accept Python's way to write a range too, as in `>=3.10,<4` and `==3.12`.
  const range = validRange(wanted.replaceAll(",", " ").replace("==", "="), { loose: true });
  if (!range) return { name, wanted, found, met: false, note: "that is not a semver range" };
  if (found === null || found === "unknown") return { name, wanted, found, met: found !== null };
  return { name, wanted, found, met: satisfies([...found.split(".").map(Number), 0, 0].slice(0, 3).join("."), range) };
}

function fromFile(name: string, wanted: string, { setup }: Arm, root: string): Need {
  const source = Object.hasOwn(setup.version_files, name) ? setup.version_files[name] : undefined;
  if (!source) return { name, wanted, found: null, met: false, note: "it is neither under tools nor in version_files" };
  const text = readText(resolve(root, source.file));
  if (text === undefined) return { ...compare(name, wanted, null), note: `there is no ${source.file}` };
  const match = patternOf(source.match).exec(text);
  return compare(name, wanted, versionIn(match?.[1] ?? match?.[0] ?? "") ?? "unknown");
}

function versionIn(text: string): string | undefined {
  return (/\d+(?:\.\d+)+/.exec(text) ?? /\d+/.exec(text))?.[0];
}

/**
 * The file to ask for its version, if any. Asking means running it, so it must be a program on the user's PATH, outside
 * the project, and named by an arm that is not unverified.
 */
function programToAsk(tool: string, arm: Arm, root: string): string | undefined {
  const program = arm.unverified || /[\\/]/.test(tool) ? undefined : which(tool, { cwd: root });
  return program && (!isWithin(root, program) || isHome(root)) ? program : undefined;
}

/** Gives the version of a program that an arm needs, asking each program once. Null means that it is absent. */
export function versionFinder(root: string): (tool: string, arm: Arm) => Promise<string | null> {
  const asked = new Map<string, Promise<string>>();
  return async (tool, arm) => {
    const program = programToAsk(tool, arm, root);
    if (!program) return which(tool, { cwd: root }) ? "unknown" : null;
    const version = asked.get(program) ?? askVersion(program);
    asked.set(program, version);
    return await version;
  };
}

async function askVersion(program: string): Promise<string> {
  // In the project, `sh version` or `yarn --version` would run one of its files.
  using empty = temporaryFolder("cocktail-version-");
  for (const word of ["--version", "-v", "version"]) {
    const how = { cwd: empty.path, timeoutMs: ASK_MS, maxBytes: 4096 };
    const result = await run([program, word], how).catch(() => undefined);
    const version = result?.code === 0 && (versionIn(result.stdout) ?? versionIn(result.stderr));
    if (version) return version;
  }
  return "unknown";
}
