// mcp-cocktail 0.4.0 had Unity built in. Its spellings become general fields here, so that nothing else knows them.
import type { Arm } from "./manifest-schema.ts";

const EDITOR_VERSION = { file: "ProjectSettings/ProjectVersion.txt", match: "m_EditorVersion:\\s*(\\S+)" };

export function withGeneralFields(arm: Arm): Arm {
  if (arm.requires?.unity) arm.version_files = { unity: EDITOR_VERSION, ...arm.version_files };
  if (arm.id === "coplay-mcp") arm.fixed_port ??= Number(URL.parse(arm.health_check ?? "")?.port) || 8080;
  return arm;
}
