import { join } from "node:path";
import { exists } from "../../lib/sys/read.ts";
import { REPO } from "./sandbox.ts";

/** A test on other people's files, which lie beside the checkout and are never committed. It says when it skips. */
export function sharedTest(name: string, sample: string, test: (path: string) => void | Promise<void>): void {
  const path = join(REPO, "../shared", sample);
  const ignore = !exists(path);
  Deno.test(ignore ? `${name} (skipped: ../shared/${sample} is absent)` : name, { ignore }, () => test(path));
}
