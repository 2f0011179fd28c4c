// Starts child processes, and makes sure that each is ended, along with whatever it started.
import { cmdArguments, rawCmdArguments } from "./cmd.ts";
import { CocktailError, messageOf } from "./errors.ts";
import { within } from "./promises.ts";
import { which } from "./which.ts";

const WINDOWS = Deno.build.os === "windows";

/**
 * On Windows, each pipe of a child takes up one of Deno's threads, of which there are four to a core. Once those are
 * all waiting to read, no child can be written to, and so none ever answers.
 */
export const MAX_CHILDREN = WINDOWS ? navigator.hardwareConcurrency : Infinity;

export type Argv = readonly [string, ...string[]];

export interface StartOptions {
  cwd?: string;
  /** Added to this process's environment, or all of it with `clearEnv`. */
  env?: Record<string, string>;
  clearEnv?: boolean;
  stdin?: "piped" | "inherit" | "null";
  stdout?: "piped" | "inherit" | "null";
  stderr?: "piped" | "inherit" | "null";
}

export interface Child extends AsyncDisposable {
  process: Deno.ChildProcess;
  /** Ends the process and its descendants: SIGTERM, then SIGKILL after the grace period. */
  stop(graceMs?: number): Promise<void>;
}

type Ending = "SIGTERM" | "SIGKILL";

/** For each child that has not been stopped, the way to signal it and its descendants. */
const running = new Set<(signal: Ending) => void>();
addEventListener("unload", () => running.forEach((send) => send("SIGKILL")));

let watcher: ((busy: boolean) => void) | undefined;

/** Tells `watch` just before the first child starts, and when the last has been stopped. */
export function watchChildren(watch: (busy: boolean) => void): void {
  watcher = watch;
}

/** The argv that runs a command line through the system's shell. */
export function shell(command: string): Argv {
  return WINDOWS ? [Deno.env.get("COMSPEC") ?? "cmd.exe", ...cmdArguments(command)] : ["/bin/sh", "-c", command];
}

/**
 * Starts a process in a group of its own, so that it can be ended together with its children. If it has not been
 * stopped by the time that cocktail exits, it is killed then.
 */
export function start([command, ...args]: Argv, options: StartOptions = {}): Child {
  const executable = which(command, options);
  if (!executable) {
    throw new CocktailError("command_not_found", `Cannot find the program "${command}"`, {
      hint: "Install it, or give its full path",
    });
  }
  let process: Deno.ChildProcess;
  if (running.size === 0) watcher?.(true);
  try {
    const streams = { stdin: "null", stdout: "piped", stderr: "piped" } as const;
    const raw = WINDOWS && rawCmdArguments(args, (name) => Boolean(options.env?.[name] ?? Deno.env.get(name)));
    const words = raw ? { args: raw, windowsRawArguments: true } : { args };
    process = new Deno.Command(executable, { ...streams, ...options, ...words, detached: !WINDOWS }).spawn();
  } catch (cause) {
    if (running.size === 0) watcher?.(false);
    throw new CocktailError("cannot_start", `Cannot start "${command}": ${messageOf(cause)}`, { cause });
  }
  const send = signallerOf(process);
  running.add(send);
  const stop = async (graceMs = 500) => {
    if (!running.has(send)) return;
    send("SIGTERM");
    await within(process.status, graceMs);
    send("SIGKILL");
    if (running.delete(send) && running.size === 0) watcher?.(false);
    await within(process.status, 2000);
  };
  return { process, stop, [Symbol.asyncDispose]: () => stop() };
}

function signallerOf({ pid, status }: Deno.ChildProcess): (signal: Ending) => void {
  // Windows has no groups, and soon gives the id of a process that has ended to another.
  let hasEnded = false;
  if (WINDOWS) status.then(() => hasEnded = true);
  return (signal) => {
    try {
      if (!WINDOWS) Deno.kill(-pid, signal);
      else if (!hasEnded) new Deno.Command("taskkill", { args: ["/pid", String(pid), "/t", "/f"] }).outputSync();
    } catch {
      // The group has already gone.
    }
  };
}

export interface RunOptions extends Pick<StartOptions, "cwd" | "env" | "clearEnv"> {
  timeoutMs: number;
  input?: string;
  /** Kept from each of stdout and stderr; the rest is read and dropped. Default 8 MB. */
  maxBytes?: number;
  /** Ends the process, and makes `run` throw the signal's reason. */
  signal?: AbortSignal;
}

export interface RunResult {
  code: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  truncated: boolean;
  ms: number;
}

/** Runs a process to its end or its time limit. Whatever it left running is ended too. */
export async function run(argv: Argv, options: RunOptions): Promise<RunResult> {
  const { timeoutMs, input, maxBytes = 8 * 1024 * 1024, signal, ...rest } = options;
  signal?.throwIfAborted();
  const began = performance.now();
  const { process, stop } = start(argv, { ...rest, stdin: input === undefined ? "null" : "piped" });
  const abort = () => void stop();
  signal?.addEventListener("abort", abort);
  // A program may exit without reading its input.
  if (input !== undefined) new Blob([input]).stream().pipeTo(process.stdin).catch(() => {});
  const [stdout, stderr] = [capture(process.stdout, maxBytes), capture(process.stderr, maxBytes)];
  const status = await within(process.status, timeoutMs);
  const ms = performance.now() - began;
  await stop();
  signal?.removeEventListener("abort", abort);
  const [out, err] = await Promise.all([stdout(), stderr()]);
  signal?.throwIfAborted();
  const truncated = out.truncated || err.truncated;
  return { code: status?.code ?? 124, stdout: out.text, stderr: err.text, timedOut: !status, truncated, ms };
}

/** Starts draining a pipe. Call the result once the process has ended, to get what it wrote. */
export function capture(
  stream: ReadableStream<Uint8Array>,
  maxBytes: number,
): () => Promise<{ text: string; truncated: boolean }> {
  const reader = stream.getReader();
  const decoder = new TextDecoder();
  let text = "";
  let room = maxBytes;
  const drained = (async () => {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      if (room > 0) text += decoder.decode(next.value.subarray(0, room), { stream: true });
      room -= next.value.length;
    }
  })();
  return async () => {
    // A daemon that left the process group can hold the pipe open for ever.
    await within(drained, 1000);
    await reader.cancel();
    return { text, truncated: room < 0 };
  };
}
