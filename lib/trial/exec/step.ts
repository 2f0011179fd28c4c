// One process of an attempt: its reset, its agent or its verify command.
import { CocktailError } from "../../sys/errors.ts";
import { type Argv, run, type RunResult, shell } from "../../sys/process.ts";
import type { TrialBackup } from "./backup.ts";
import type { Job, Schedule } from "./schedule.ts";

const MAX_STREAM_BYTES = 256 * 1024 * 1024;
const MAX_EXCERPT = 2000;
/** Verify and reset get this long even where the agent gets less. */
const MIN_CHECK_SECONDS = 60;
/** A shell's statuses for a program that it could not start. */
export const NOT_STARTED = [126, 127];

// If cocktail is killed with `kill -9`, it cannot stop the agent, which would go on spending. So each step starts with
// a shell loop that ends the step's process group once cocktail is gone. The pid is written into it, because `$PPID`
// would name another process if cocktail died while the shell was starting.
const WATCHDOG =
  `( (while kill -0 ${Deno.pid}; do sleep 1; done; trap '' TERM; kill 0; sleep 1; kill -9 0) <&- >&- 2>&- & )
exec "$@"`;
/** The longest that the watchdog takes to end an agent. */
export const WATCHDOG_MS = 2500;

/** A job, with what its steps need of the execution. */
export interface ActiveJob {
  schedule: Schedule;
  job: Job;
  backup: TrialBackup;
  signal: AbortSignal;
}

interface Step {
  seconds: number;
  input?: string;
  env?: Record<string, string>;
}

export async function runStep(current: ActiveJob, argv: Argv, { seconds, input, env }: Step): Promise<RunResult> {
  const { schedule: { trial }, job: { stage }, backup, signal } = current;
  const names = {
    COCKTAIL_TRIAL: trial.id,
    COCKTAIL_TASK: stage.task.id,
    COCKTAIL_ARM: stage.arm,
    COCKTAIL_STAGE: stage.id,
  };
  try {
    return await backup.around(() =>
      run(Deno.build.os === "windows" ? argv : [...shell(WATCHDOG), "sh", ...argv], {
        signal,
        input,
        cwd: trial.workspace.root,
        env: { ...env, ...names },
        timeoutMs: seconds * 1000,
        maxBytes: MAX_STREAM_BYTES,
      })
    );
  } catch (error) {
    if (signal.aborted || !(error instanceof CocktailError)) throw error;
    return { code: 127, stdout: "", stderr: error.message, timedOut: false, truncated: false, ms: 0 };
  }
}

/** Runs a task's verify or reset command. `failure` says how it failed. */
export async function runCheck(current: ActiveJob, command: string, input?: string) {
  const seconds = Math.max(current.job.timeoutSeconds, MIN_CHECK_SECONDS);
  const { code, timedOut, stdout, stderr } = await runStep(current, shell(command), { seconds, input });
  const failure = timedOut ? `did not end within ${seconds} s` : code === 0 ? undefined : `exited with ${code}`;
  return {
    failure,
    output: outputTail(current.schedule, stdout + stderr),
    inDoubt: timedOut || NOT_STARTED.includes(code),
  };
}

/** For text that will be committed: it keeps no secret, and no path of this checkout. */
export function committable({ secrets, trial }: Schedule, text: string): string {
  return secrets.scrub(secrets.maskKnown(text).replaceAll(trial.workspace.root, "."));
}

/** The end of an output. Secrets are masked before it is cut, since half a secret might not be recognised. */
export function outputTail(schedule: Schedule, text: string): string {
  const tail = committable(schedule, text.slice(-20 * MAX_EXCERPT)).trim();
  return tail.length > MAX_EXCERPT ? `…${tail.slice(-MAX_EXCERPT)}` : tail;
}
