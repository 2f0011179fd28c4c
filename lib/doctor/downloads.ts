// Warns that probing a server through a launcher such as `npx` may download it.
import type { Arm } from "../arms/arm.ts";

const FETCHES =
  /(?:^|[\s\\/])(npx|pnpx|bunx|uvx|npm exec|(?:pnpm|yarn) dlx|(?:pipx|uv tool|docker|podman) run)(?:\.cmd|\.exe)?(?= )/;

/** The launcher, such as `npx`, that fetches a server from a registry if the probe finds it missing. */
export function downloaderOf(arm: Arm): string | undefined {
  if (arm.kind !== "stdio" || arm.probing.check.by !== "call") return undefined;
  return FETCHES.exec([...arm.command, ...arm.args].join(" "))?.[1];
}

export function downloadWarnings(arms: readonly Arm[]): string[] {
  return arms.flatMap((arm) => {
    const launcher = downloaderOf(arm);
    return launcher ? [`Probing ${arm.id} runs "${launcher}", which may download the server first.`] : [];
  });
}
