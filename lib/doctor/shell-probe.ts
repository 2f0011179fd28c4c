// Probes an arm with its shell commands: the health_check, and then the capability_check.
import { run, type RunResult, shell } from "../sys/process.ts";
import { isRecord, listOf, tryParseJson } from "../sys/values.ts";
import { which } from "../sys/which.ts";
import type { Check, HealthCommand, ShellWork } from "../arms/check.ts";
import { splitLine } from "../arms/variables.ts";
import { absenceOf, complaintOf, exitComplaint, matches, namesThisProject } from "./answers.ts";
import type { Evidence, ProbeContext, Work } from "./evidence.ts";
import { withStageReports, withStageStatus } from "./pipeline.ts";

type Seen = Extract<Evidence, { probe: "shell" }>;

export async function probeShell(
  { executable: name, health, work }: Check & { by: "shell" },
  context: ProbeContext,
): Promise<Seen> {
  const executable = which(name, context);
  const found: Seen = {
    probe: "shell",
    onPath: executable !== undefined,
    executable,
    words: executable ? `Found ${executable}` : absenceOf(name),
  };
  const seen = { ...found, ...health && await checkHealth(health, context) };
  const isSound = !health || (seen.check === "passed" && (seen.binding ?? "here") === "here");
  return work && isSound ? { ...seen, ...await doWork(work, context) } : seen;
}

async function checkHealth(health: HealthCommand, context: ProbeContext): Promise<Partial<Seen>> {
  const { command, expect, bindingPath } = health;
  const result = await runCheck(command, context);
  if (result.timedOut) return { check: "timed_out", words: timeoutWords("health_check", result, context) };
  if (!health.okCodes.includes(result.code)) return { check: "failed", words: exitComplaint(result.code, result) };
  return {
    check: "passed",
    versionOnly: /^(?:-{0,2}version|--?v)$/i.test(splitLine(command).slice(1).join(" ")),
    checkIsWork: health.isWork,
    words: complaintOf({ ...result, stderr: "" }) ?? "The health_check passed",
    ...expect && !matches(expect, result.stdout) && unexpected(expect, result.stdout),
    ...bindingPath && bindingOf(bindingPath, result, context.root),
  };
}

export async function doWork(
  { command, expect }: ShellWork,
  context: ProbeContext,
): Promise<{ work: Work; words: string }> {
  const result = await runCheck(command, context);
  if (result.timedOut) return { work: "timed_out", words: timeoutWords("capability_check", result, context) };
  if (result.code !== 0) return { work: "failed", words: exitComplaint(result.code, result) };
  if (expect && !matches(expect, result.stdout)) return unexpected(expect, result.stdout);
  return { work: "passed", words: `The capability_check passed${result.stdout.trim() && `: ${result.stdout}`}` };
}

export function unexpected(pattern: string, answer: string): { work: Work; words: string } {
  return {
    work: "elsewhere",
    words: `The answer does not match the expected ${pattern.length > 60 ? "text" : `/${pattern}/`}: ${answer}`,
  };
}

async function runCheck(command: string, { cwd, env, endsAt }: ProbeContext): Promise<RunResult> {
  // Use a timeout, not the abort signal. On an abort `run` throws, and the command's output would be lost.
  const timeoutMs = Math.max(0, endsAt - performance.now());
  return withStageStatus(await run(shell(withStageReports(command)), { cwd, env, timeoutMs }));
}

function timeoutWords(check: string, result: RunResult, { seconds }: ProbeContext): string {
  const said = complaintOf(result);
  return `The ${check} did not finish in ${seconds} s${said ? `: ${said}` : ""}`;
}

/**
 * Whether the tool serves this project, going by the folders at `path` in its JSON output. In a path such as
 * `instances[].project`, `[]` means every item of a list.
 */
function bindingOf(
  path: string,
  result: RunResult,
  root: string,
): { binding: "here" | "elsewhere" | "none"; words: string } {
  let found = [{ value: tryParseJson(result.stdout), owner: {} as Record<string, unknown> }];
  for (const key of path.split(".")) {
    const name = key.replace(/\[\]$/, "");
    found = found.flatMap(({ value, owner }) => {
      const next = name === "" ? value : isRecord(value) ? value[name] : undefined;
      return (name === key ? [next] : listOf(next)).map((item) => ({
        value: item,
        owner: isRecord(value) ? value : owner,
      }));
    });
  }
  const instances = found.flatMap(({ value, owner }) =>
    typeof value === "string" && value ? [{ folder: value, owner }] : []
  );
  const ours = instances.find(({ folder }) => namesThisProject(folder, root));
  if (ours) {
    const scalars = Object.entries(ours.owner).filter(([, value]) =>
      typeof value !== "object" && value !== ours.folder
    );
    return {
      binding: "here",
      words: ["Serves this project", ...scalars.slice(0, 6).map((pair) => pair.join(" "))].join(", "),
    };
  }
  if (instances.length) {
    return {
      binding: "elsewhere",
      words: `Serves ${instances.map(({ folder }) => folder).join(", ")}`,
    };
  }
  return { binding: "none", words: `No instance is listed at ${path}: ${complaintOf(result) ?? "it printed nothing"}` };
}
