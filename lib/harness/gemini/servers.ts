import { join } from "node:path";
import { homeDir } from "../../sys/home.ts";
import { namesIn } from "../../sys/read.ts";
import { projectAndUser, type ServerSource, type ServerTable, settingIn } from "../server-source.ts";
import { inHome } from "../home.ts";
import { isExtensionEnabled } from "./extension.ts";

/** The servers of Gemini CLI, or of a fork that keeps its settings in the folder `home`. */
export function geminiServers(home: string): ServerSource {
  const settings = projectAndUser(`${home}/settings.json`, () => inHome(`${home}/settings.json`));
  return {
    variables: "shell",
    timeoutUnitMs: 1,
    tables: (folder) => [...settings(folder), ...homeDir() ? extensionTables(home, folder) : []],
    switchedOff(name, _, folder) {
      const lists = (key: string) => settings(folder).map((file) => settingIn(file, "mcp", key)).filter(Array.isArray);
      if (lists("excluded").some((list) => list.includes(name))) return "mcp.excluded";
      if (lists("allowed").some((list) => list.length > 0 && !list.includes(name))) return "mcp.allowed";
      const state = homeDir() && settingIn(inHome(`${home}/mcp-server-enablement.json`), name.toLowerCase(), "enabled");
      return state === false ? '"mcp disable"' : undefined;
    },
  };
}

function extensionTables(home: string, folder: string): ServerTable[] {
  const extensions = inHome(`${home}/extensions`);
  return namesIn(extensions).filter((name) => isExtensionEnabled(home, name, folder)).map((name) => {
    const extensionPath = join(extensions, name);
    const file = join(extensionPath, `${home.slice(1)}-extension.json`);
    return { file, places: { extensionPath, workspacePath: folder } };
  });
}

const source: ServerSource = {
  ...geminiServers(".gemini"),
  inherits: (variable) => !/TOKEN|SECRET|PASSWORD|KEY|AUTH|CREDENTIAL/i.test(variable),
};
export default source;
