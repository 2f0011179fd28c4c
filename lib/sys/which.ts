import { delimiter, resolve } from "node:path";

const WINDOWS = Deno.build.os === "windows";

export interface Lookup {
  cwd?: string;
  /** Overrides for PATH and PATHEXT. */
  env?: Record<string, string>;
}

/** The file that a command name starts, or undefined. PATHEXT applies wherever it is set, as on Windows. */
export function which(command: string, { cwd = Deno.cwd(), env }: Lookup = {}): string | undefined {
  const variable = (name: string) => env?.[name] ?? Deno.env.get(name) ?? "";
  const folders = /[\\/]/.test(command) ? [cwd] : variable("PATH").split(delimiter).filter(Boolean);
  const extensions = variable("PATHEXT").toLowerCase().split(";").filter(Boolean);
  // npm puts an extensionless shell script beside npx.cmd, which Windows cannot start: the bare name comes last.
  const names = [...extensions.map((extension) => command + extension), command];
  return folders.flatMap((folder) => names.map((name) => resolve(cwd, folder, name))).find(isExecutable);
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
