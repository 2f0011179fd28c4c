import { join } from "node:path";
import { exists } from "../../sys/read.ts";
import type { HookConfig } from "../harness.ts";
import { changeOurServer } from "../own-server.ts";
import { inHome } from "../home.ts";
import { chosenFile } from "../settings.ts";

function claudeDesktopFile(): string {
  const settings = Deno.env.get("APPDATA") ||
    inHome(Deno.build.os === "darwin" ? "Library/Application Support" : ".config");
  return join(settings, "Claude/claude_desktop_config.json");
}

const config: HookConfig = {
  steps: () => ['Approve the server when your client asks. It only advises: "cocktail proxy" stops calls.'],

  edits(workspace, options) {
    const has = (name: string) => exists(join(workspace.root, name));
    const project = has("mcp.json") && !has(".mcp.json") ? "mcp.json" : ".mcp.json";
    return [changeOurServer(chosenFile({ project, user: claudeDesktopFile }, workspace, options), !options.uninstall)];
  },

  inspect: () => ({ state: "absent" }),
};
export default config;
