import { pathFrom } from "./paths.ts";

const WINDOWS = Deno.build.os === "windows";

export interface Lookup {
  cwd?: string;
  /** Overrides for PATH and PATHEXT. */
  env?: Record<string, string>;
}

/** A path to the file that a command name starts, or undefined. PATHEXT applies wherever it is set, as on Windows. */
export function findOnPath(command: string, { cwd = Deno.cwd(), env }: Lookup = {}): string | undefined {
  const variable = (name: string) => env?.[name] ?? Deno.env.get(name) ?? "";
  const folders = /[\\/]/.test(command) ? ["."] : variable("PATH").split(WINDOWS ? ";" : ":").filter(Boolean);
  const extensions = variable("PATHEXT").toLowerCase().split(";").filter(Boolean);
  // npm puts an extensionless shell script beside npx.cmd, which Windows cannot start: the bare name comes last.
  const names = [...extensions.map((extension) => command + extension), command];
  return folders.flatMap((folder) => names.map((name) => pathFrom(pathFrom(cwd, folder), name))).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    const { isFile, mode } = Deno.statSync(path);
    return isFile && (WINDOWS || ((mode ?? 0) & 0o111) !== 0);
  } catch {
    // A folder on PATH may be missing or closed to this user.
    return false;
  }
}
