// Some harnesses show the user a notice at certain events only. One that arises at another is kept until then.
// On the hook's path: no `node:` imports here.
import { type StateFile, StateFolder } from "../gate/state-folder.ts";
import { listOf } from "../sys/values.ts";
import type { Workspace } from "../workspace/locate.ts";

/** By then the notice may no longer be true. */
const KEPT_MS = 3_600_000;
/** A refusal may be waiting, and the harness drops one that comes too late. */
const WAIT_MS = 1000;

interface Held {
  at: number;
  lines: string[];
}

// The notices are kept by harness, since a payload that cannot be read names no session.
const fileFor = (harness: string): StateFile<Held> => ({
  name: `notices-${harness}.json`,
  parse: (stored) => {
    const at = Number(stored.at);
    return { at, lines: Date.now() - at < KEPT_MS ? listOf(stored.lines).map(String) : [] };
  },
});

const joined = (lines: readonly string[], notice = "") =>
  [...new Set([...lines, ...notice.split("\n")])].filter(Boolean);

export async function holdNotice(workspace: Workspace, harness: string, notice: string): Promise<void> {
  await new StateFolder(workspace).update(
    fileFor(harness),
    ({ lines }) => ({ at: Date.now(), lines: joined(lines, notice) }),
    WAIT_MS,
  );
}

/** The notice, after those that were held. They are held no longer. */
export async function withHeldNotices(
  workspace: Workspace,
  harness: string,
  notice?: string,
): Promise<string | undefined> {
  const [state, file] = [new StateFolder(workspace), fileFor(harness)];
  if (state.read(file).lines.length === 0) return notice;
  let held: string[] = [];
  await state.update(file, ({ at, lines }) => {
    held = lines;
    return { at, lines: [] };
  }, WAIT_MS);
  return joined(held, notice).join("\n") || undefined;
}
