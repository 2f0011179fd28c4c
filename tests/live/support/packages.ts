// The real clients and servers that the live suite and the benchmarks use, each installed from npm at a fixed version.
import { dirname, join } from "node:path";
import { withLock } from "../../../lib/sys/lock.ts";
import { run } from "../../../lib/sys/process.ts";
import { exists } from "../../../lib/sys/read.ts";
import { which } from "../../../lib/sys/which.ts";
import { REPO } from "../../support/sandbox.ts";

export const PACKAGES = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@bytebase/dbhub": "2.1.0",
  "@cline/cli-linux-x64": "3.0.76",
  "@earendil-works/pi-coding-agent": "1.10.0",
  "@factory/cli-linux-x64": "0.225.2",
  "@github/copilot": "1.0.102",
  "@google/gemini-cli": "0.72.0",
  "@henkey/postgres-mcp-server": "1.0.7",
  "@kilocode/cli-linux-x64": "7.7.9",
  "@modelcontextprotocol/server-everything": "2026.8.31",
  "@modelcontextprotocol/server-postgres": "0.6.2",
  "@oh-my-pi/pi-coding-agent": "18.2.3",
  "@openai/codex": "0.177.3",
  "@opencode/cli-linux-x64": "2.2.5",
  "@playwright/cli": "0.1.22",
  "@playwright/mcp": "0.0.86",
  "@qwen-code/qwen-code": "0.24.4",
  "agent-browser": "0.41.2",
  "bun": "1.5.0",
  "chrome-devtools-mcp": "1.13.0",
  "copilot-older": "npm:@github/copilot@1.0.50",
  "jest": "30.5.2",
  "mcp-postgres-server": "0.3.1",
  "opencode-linux-x64": "1.19.5",
  "qwen-code-older": "npm:@qwen-code/qwen-code@0.23.3",
  "typescript": "5.9.3",
  "vitest": "3.2.4",
  "cc-safety-net": "2.4.5",
};

export type PackageName = keyof typeof PACKAGES;

const TOOLS = Deno.env.get("COCKTAIL_TEST_TOOLS") ?? join(REPO, ".cache/tools");

/** The folder whose `node_modules` holds the package, installed on first use. */
export async function installed(name: PackageName): Promise<string> {
  const folder = join(TOOLS, `${name}@${PACKAGES[name]}`.replace("/", "+").replace(":", "+"));
  const done = join(folder, ".installed");
  await withLock(`${folder}.lock`, async () => {
    if (exists(done)) return;
    Deno.mkdirSync(folder, { recursive: true });
    // Install scripts stay off, except that these two packages put their binary in place with one.
    const scripts = ["@anthropic-ai/claude-code", "bun"].includes(name);
    Deno.writeTextFileSync(join(folder, "package.json"), JSON.stringify({ allowScripts: { [name]: scripts } }));
    const args = ["install", "--no-audit", "--no-fund", `--ignore-scripts=${!scripts}`, `${name}@${PACKAGES[name]}`];
    const { code, stderr } = await run(["npm", ...args], { cwd: folder, timeoutMs: 300_000 });
    if (code !== 0) throw new Error(`Cannot install ${name}: ${stderr}`);
    Deno.writeTextFileSync(done, "");
  }, { timeoutMs: 600_000 });
  return folder;
}

/** The path of one of a package's commands. Most need `nodeFolder()` on their PATH. */
export async function packageBin(name: PackageName, command: string): Promise<string> {
  return join(await installed(name), "node_modules/.bin", command);
}

export function nodeFolder(): string {
  return dirname(required("node"));
}

/** A Node.js that is new enough for Qwen Code and pi. It is kept off the PATH. */
export function newNode(): string {
  return required(join(REPO, ".cache/ci/node/bin/node"));
}

/** A program that the live suite cannot do without. A missing one fails the test. */
export function required(program: string): string {
  const path = which(program);
  if (!path) throw new Error(`The live suite needs "${program}" on PATH; .ci/run installs it`);
  return path;
}

/** A packed cocktail has no lock file, so its install asks the registry. This puts the answers in Deno's cache. */
async function cacheOwnDependencies(): Promise<void> {
  const { imports } = JSON.parse(Deno.readTextFileSync(join(REPO, "deno.json")));
  const folder = Deno.makeTempDirSync();
  Deno.writeTextFileSync(join(folder, "package.json"), JSON.stringify({ dependencies: imports }));
  const { code, stderr } = await run([Deno.execPath(), "install"], { cwd: folder, timeoutMs: 120_000 });
  Deno.removeSync(folder, { recursive: true });
  if (code !== 0) throw new Error(`Cannot cache cocktail's dependencies: ${stderr}`);
}

if (import.meta.main) {
  await cacheOwnDependencies();
  const waiting = Object.keys(PACKAGES) as PackageName[];
  await Promise.all([1, 2, 3].map(async () => {
    for (let name = waiting.pop(); name; name = waiting.pop()) await installed(name);
  }));
}
