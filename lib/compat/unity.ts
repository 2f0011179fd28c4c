// mcp-cocktail 0.4.0 had special cases for Unity. Here they are turned into ordinary fields of an arm, so that no other
// code has to know about Unity.

/** The fields of a manifest's arm that those special cases read or set. */
interface UnityFields {
  id: string;
  name?: string;
  description: string;
  command?: string;
  mcp_server?: string;
  capabilities: string[];
  health_check?: string;
  binding_path?: string;
  requires?: Record<string, unknown>;
  version_files: Record<string, { file: string; match: string }>;
  scene_briefs?: Record<string, string>;
  inventory_skip?: string[];
  ok_exit_codes?: number[];
  fixed_port?: number;
}

const EDITOR_VERSION = { file: "ProjectSettings/ProjectVersion.txt", match: "m_EditorVersion:\\s*(\\S+)" };

const EDITOR_WORK = ["editor-automation", "editor-gui-automation", "project-lifecycle"];
const GENERATED_FOLDERS = ["Library", "Temp", "Logs", "obj"];
const SCENE_BRIEFS = {
  instant_reload: "Work in the open scene, and only once your harness has saved a baseline of it. " +
    "cocktail does not reload the scene or reset the Unity Editor.",
  temp_scene: "Create the scene `Assets/Scenes/Trial_{trial}_{arm}.unity` and work only there. " +
    "Leave it saved, so that the arms' results can be compared.",
};

/** The last field of a file's row in an inventory, as JSON text. */
export function legacyInventoryField(path: string): string {
  return path.endsWith(".meta") ? '"unity_meta":true' : '"unity_meta":false';
}

export function withGeneralFields<Entry extends UnityFields>(arm: Entry): Entry {
  const drivesEditor = arm.capabilities.some((tag) => EDITOR_WORK.includes(tag)) &&
    /\bunity/i.test([arm.id, arm.name, arm.description, arm.command, arm.mcp_server].join(" "));
  if (drivesEditor || arm.requires?.unity) {
    arm.scene_briefs ??= SCENE_BRIEFS;
    arm.inventory_skip ??= GENERATED_FOLDERS;
  }
  if (arm.requires?.unity) arm.version_files = { unity: EDITOR_VERSION, ...arm.version_files };
  // Unity's CLI can exit 255 and still give a correct answer. That code is accepted only with a binding_path, which
  // checks the answer.
  if (arm.binding_path && arm.health_check?.startsWith("unity ")) arm.ok_exit_codes ??= [0, 255];
  if (arm.id === "coplay-mcp") arm.fixed_port ??= Number(URL.parse(arm.health_check ?? "")?.port) || 8080;
  return arm;
}
