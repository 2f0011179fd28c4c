import type { RunIn, Sandbox } from "../../support/sandbox.ts";
import { required } from "./packages.ts";

/** Runs PowerShell 7, which is on Linux here. */
export function powerShell(box: Sandbox, args: string[], how: RunIn = {}) {
  const env = {
    DOTNET_ROOT: Deno.env.get("DOTNET_ROOT") ?? "",
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    POWERSHELL_UPDATECHECK: "Off",
    ...how.env,
  };
  return box.exec([required("pwsh"), "-NoProfile", "-NonInteractive", ...args], { ...how, env });
}
