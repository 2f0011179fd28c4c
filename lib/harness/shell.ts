// Which shell runs the commands of a harness's shell tool.
import type { StatedFacts } from "../guard/facts.ts";

type Variable = (name: string) => string | undefined;

export interface Shells {
  /** On Linux and macOS: always bash, or whichever shell the user has, PowerShell included. By default, a POSIX one. */
  posix?: "bash" | "any";
  /** On Windows. By default it is PowerShell. */
  windows?(variable: Variable): string;
}

/** The shell's name or path. Undefined is the user's POSIX shell, or in a replay, a shell that is not known. */
export function shellOf(
  { posix, windows = () => "powershell" }: Shells = {},
  stated?: StatedFacts,
): string | undefined {
  if (stated) return stated.shell ?? (stated.os?.toLowerCase() === "windows" ? windows(() => undefined) : undefined);
  const variable: Variable = (name) => Deno.env.get(name) || undefined;
  if (Deno.build.os === "windows") return windows(variable);
  return posix === "any" ? variable("SHELL") : posix;
}
