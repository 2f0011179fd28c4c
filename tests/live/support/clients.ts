// The real clients, set up in a sandbox to talk to a scripted model.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Argv } from "../../../lib/sys/process.ts";
import { shellQuote } from "../../../lib/sys/text.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { scriptedModel, type Step } from "./model.ts";
import { nodeFolder, packageBin, type PackageName } from "./packages.ts";

/** Puts a package's command on the sandbox's PATH. */
export async function provide(box: Sandbox, name: PackageName, command: string): Promise<void> {
  box.program(command, `PATH="$PATH:${nodeFolder()}" exec ${shellQuote(await packageBin(name, command))} "$@"`);
}

interface Client {
  /** Installs the client in the sandbox and points it at the model. Returns its headless command line. */
  prepare(box: Sandbox, url: string): Promise<Argv>;
  addServer(box: Sandbox, name: string, argv: Argv): void;
}

const inJson = (file: string) => (box: Sandbox, name: string, [command, ...args]: Argv) =>
  box.write(file, { mcpServers: { [name]: { command, args } } });

export const CLIENTS = {
  claude: {
    addServer: inJson(".mcp.json"),
    async prepare(box, url) {
      await provide(box, "@anthropic-ai/claude-code", "claude");
      Object.assign(box.env, {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: "dummy",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_TELEMETRY: "1",
        DISABLE_AUTOUPDATER: "1",
      });
      return ["claude", "-p", "go", "--permission-mode", "dontAsk", "--allowedTools", "Bash,mcp__demo-db"];
    },
  },
  codex: {
    addServer(box, name, [command, ...args]) {
      const fields = `command = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}`;
      box.write(".codex/config.toml", `[mcp_servers.${name}]\n${fields}\ndefault_tools_approval_mode = "approve"\n`);
    },
    async prepare(box, url) {
      await provide(box, "@openai/codex", "codex");
      box.env.SCRIPTED_KEY = "dummy";
      box.write(
        join(box.home, ".codex/config.toml"),
        `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
features = { plugins = false, apps = false }
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses", env_key = "SCRIPTED_KEY" }
projects.${JSON.stringify(box.project)} = { trust_level = "trusted" }
`,
      );
      return ["codex", "exec", "go", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust"];
    },
  },
  gemini: {
    addServer: inJson(".gemini/settings.json"),
    async prepare(box, url) {
      await provide(box, "@google/gemini-cli", "gemini");
      Object.assign(box.env, {
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_API_KEY: "dummy",
        GEMINI_CLI_TRUST_WORKSPACE: "true",
      });
      box.write(join(box.home, ".gemini/settings.json"), {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      });
      return ["gemini", "-p", "go", "-m", "gemini-2.5-flash", "--approval-mode", "yolo"];
    },
  },
  omp: {
    addServer: inJson(".omp/mcp.json"),
    async prepare(box, url) {
      await provide(box, "bun", "bun");
      await provide(box, "@oh-my-pi/pi-coding-agent", "omp");
      box.write(join(box.home, ".omp/agent/models.yml"), {
        providers: {
          scripted: { baseUrl: url, apiKey: "dummy", api: "anthropic-messages", models: [{ id: "model" }] },
        },
      });
      return ["omp", "--print", "--model", "scripted/model", "go"];
    },
  },
} satisfies Record<string, Client>;

/** Runs a client through the steps, and gives what the model read before each step and at the end. */
export async function runClient(
  name: keyof typeof CLIENTS,
  box: Sandbox,
  steps: Step[],
  beforeFirst?: () => Promise<unknown>,
) {
  await using model = scriptedModel(steps, beforeFirst);
  if (!box.exists(".git")) await box.exec(["git", "init", "--quiet"]);
  const { code, stdout, stderr } = await box.exec(await CLIENTS[name].prepare(box, model.url), { timeoutMs: 150_000 });
  assert.equal(code, 0, stdout + stderr);
  assert.equal(model.requests.length, steps.length + 1, stdout + stderr);
  return model.requests;
}
