import { isAbsolute, join, relative } from "node:path";
import { homeDir } from "../../sys/home.ts";
import { readJsonc } from "../../sys/jsonc.ts";
import { shellQuote } from "../../sys/text.ts";
import { isRecord } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";
import type { HookConfig, Installation, InstallOptions } from "../harness.ts";
import { changeSettings, ourEntries, withEntry } from "../hook-entries.ts";

const EVENT = "PreToolUse";
const SETTINGS = ".claude/settings.json";

const config: HookConfig = {
  plan(workspace, options) {
    const file = options.settings ?? join(options.global ? homeDir() ?? "" : workspace.root, SETTINGS);
    const handler = { type: "command", command: hookCommand(workspace, options), timeout: 10 };
    const wanted = options.uninstall ? undefined : { matcher: options.matcher ?? "*", handler };
    return changeSettings(file, (text) => withEntry(text, file, EVENT, wanted));
  },

  inspect({ root }) {
    const documents = [
      join(root, ".claude/settings.local.json"),
      join(root, SETTINGS),
      join(homeDir() ?? root, SETTINGS),
    ]
      .flatMap((file) => readJsonc(file) ?? []);
    const entries = documents.flatMap(({ text, file }) =>
      ourEntries(text, file, EVENT).map((entry) => ({ ...entry, file }))
    );
    const entry = entries.find(({ matcher }) => ["", "*", ".*"].includes(matcher));
    const inactive = (file: string, why: string): Installation => ({ state: "inactive", file, why });
    if (!entry) {
      const [narrow] = entries;
      return narrow
        ? inactive(narrow.file, `it runs only for tools that match "${narrow.matcher}"`)
        : { state: "absent" };
    }
    const disabling = documents.find(({ value }) => isRecord(value) && "disableAllHooks" in value);
    return disabling && isRecord(disabling.value) && disabling.value.disableAllHooks
      ? inactive(disabling.file, "disableAllHooks is set")
      : { state: "installed", file: entry.file };
  },
};
export default config;

function hookCommand({ root }: Workspace, { traps, global }: InstallOptions): string {
  const check = "command -v cocktail >/dev/null 2>&1 || exit 0; cocktail check";
  if (!traps) return check;
  const inside = relative(root, traps).replaceAll("\\", "/");
  // A path inside the project is written from its root, so that the file can be committed.
  const portable = !global && !inside.startsWith("../") && !isAbsolute(inside);
  return `${check} --traps ${
    portable ? `"$CLAUDE_PROJECT_DIR/${inside.replace(/["$`]/g, "\\$&")}"` : shellQuote(traps)
  }`;
}
