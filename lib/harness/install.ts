import { writeAtomic } from "../sys/write.ts";
import type { Workspace } from "../workspace/locate.ts";
import type { Harness, InstallOptions } from "./harness.ts";

export interface InstalledFile {
  harness: string;
  file: string;
  changed: boolean;
}

/** Installs or removes the hook. Every file is read and planned before any is written. */
export async function installHooks(
  workspace: Workspace,
  harnesses: readonly Harness[],
  options: InstallOptions,
): Promise<InstalledFile[]> {
  const plans = await Promise.all(
    harnesses.map(async ({ name, config }) =>
      (await config()).default.plan(workspace, options).map((change) => ({ ...change, harness: name }))
    ),
  );
  return plans.flat().map(({ harness, file, before, after }) => {
    if (after !== before) writeAtomic(file, after);
    return { harness, file, changed: after !== before };
  });
}
