import { resolve } from "node:path";
import { SCENE_STRATEGIES } from "../compat/trial-files.ts";
import { usageError } from "../sys/errors.ts";
import { plural } from "../sys/text.ts";
import { type Planned, planSuite, planTask } from "../trial/plan/create.ts";
import { readSuite } from "../trial/plan/suite.ts";
import { findWorkspace } from "../workspace/locate.ts";
import { defineCommand, JSON_FLAG } from "../terminal/command.ts";
import { shown } from "../terminal/files.ts";
import type { Io } from "../terminal/io.ts";
import { wrap } from "../terminal/layout.ts";

export default defineCommand({
  details: 'Writes docs/trials/ID and starts no agent. Run the trial with "cocktail trial exec", or hand its briefs ' +
    "to a harness. Verify and reset run through the shell in the workspace root. A suite is a JSON file: " +
    '{"id", "arms", "repeat", "tasks": [{"id", "task", "verify", "reset"}]}.',
  args: { usage: "ID TASK | [ID] --suite FILE", max: 2 },
  flags: {
    suite: { type: "string", value: "FILE", help: "Take the tasks, arms and repeats from this file" },
    arms: { type: "string", value: "ARM", multiple: true, variadic: true, help: "The arms to compare (default: all)" },
    capability: { type: "string", value: "CAP", help: "Compare the arms that declare this" },
    verify: { type: "string", value: "COMMAND", help: "Exits 0 if the task was done; the agent's answer is its stdin" },
    reset: { type: "string", value: "COMMAND", help: "Runs before each attempt" },
    repeat: { type: "integer", value: "N", min: 1, help: "How often each arm runs each task (default: 1)" },
    "scene-strategy": {
      type: "string",
      value: "NAME",
      choices: SCENE_STRATEGIES,
      default: "auto",
      help: "Which of an arm's scene_briefs applies",
    },
    "compare-visual": { type: "boolean", help: "The same as --scene-strategy temp_scene" },
    exec: { type: "string", value: "HARNESS", help: 'Refused: use "cocktail trial exec"' },
    json: JSON_FLAG,
  },
  examples: [
    "cocktail plan --suite suite.json",
    `cocktail plan T-001 "Index orders.total" --verify ./check.sh --repeat 5`,
  ],
  run({ flags, args: [id, task] }, io) {
    if (flags.exec !== undefined) {
      throw usageError(
        "--exec is refused: planning never starts an agent",
        `Plan without it, then run "cocktail trial exec ${id ?? "ID"} --adapter NAME"`,
      );
    }
    const workspace = findWorkspace(io.cwd);
    const options = { ...flags, sceneStrategy: flags["compare-visual"] ? "temp_scene" : flags["scene-strategy"] };
    let planned: Planned;
    if (flags.suite !== undefined && task === undefined) {
      planned = planSuite(workspace, readSuite(resolve(io.cwd, flags.suite)), { ...options, id });
    } else if (flags.suite === undefined && id !== undefined && task !== undefined) {
      planned = planTask(workspace, id, task, options);
    } else {
      const fault = flags.suite === undefined ? "Missing argument" : `Unexpected argument "${task}"`;
      throw usageError(fault, 'Write "cocktail plan ID TASK" or "cocktail plan --suite FILE"');
    }
    if (flags.json) io.json(planned);
    else printPlan(planned, io);
    return 0;
  },
});

function printPlan({ id, tasks, stages, arms, folder, created }: Planned, io: Io): void {
  const unverified = tasks.filter(({ is_verified }) => !is_verified).map(({ id }) => id);
  const work = `${plural(stages.length, "stage")}${tasks.length > 1 ? ` of ${tasks.length} tasks` : ""}`;
  const lines = [
    `${created ? "Planned" : "Already planned:"} ${work} for ${arms.join(", ")} in ${shown(folder, io)}. ` +
    "No agent was started.",
    unverified.length > 0 && `Without a verify command, the results of ${unverified.join(", ")} will be self-reported.`,
    tasks.some(({ holds_secret }) => holds_secret) &&
    "A verify or reset command seems to hold a secret, so git ignores that folder. To commit the trial, delete " +
      "the folder and plan again with the secret in a variable.",
    `Next: cocktail trial exec ${id} --adapter claude --dry-run`,
  ];
  io.out(wrap(lines.filter(Boolean).join("\n"), io.width));
}
