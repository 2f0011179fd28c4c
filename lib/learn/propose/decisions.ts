// What this user was shown and has rejected. Both stay out of git, as the transcripts behind them do.
import { readText } from "../../sys/read.ts";
import { withoutLogins } from "../../sys/secrets/logins.ts";
import { listOf, recordOf, tryParseJson } from "../../sys/values.ts";
import { VERSION } from "../../sys/version.ts";
import { openToWrite, writeAll, writeJson } from "../../sys/write.ts";
import { stateDir, type Workspace } from "../../workspace/locate.ts";
import type { Hits } from "../backtest.ts";
import type { Proposal } from "./proposal.ts";

const shownFile = ({ root }: Workspace) => `${stateDir(root)}/shown-proposals.json`;
const rejectedFile = ({ root }: Workspace) => `${stateDir(root)}/rejected-proposals.txt`;

/** Keeps what the user was shown, so that accepting saves exactly that. */
export function rememberShown(workspace: Workspace, shown: readonly Proposal[]): void {
  const placed = ({ examples, ...hits }: Hits): Hits => ({
    ...hits,
    examples: examples.map(({ call, at }) => ({ call, at: withoutLogins(at) })),
  });
  const proposals = shown.map((one) => ({ ...one, caught: placed(one.caught), interrupted: placed(one.interrupted) }));
  try {
    writeJson(shownFile(workspace), { version: VERSION, proposals }, { mode: 0o600, volatile: true });
  } catch {
    // With a home that cannot be written, a proposal is worked out again, and shown as it is saved.
  }
}

export function shownProposals(workspace: Workspace): readonly Proposal[] {
  const { version, proposals } = recordOf(tryParseJson(readText(shownFile(workspace)) ?? ""));
  return version === VERSION ? listOf(proposals) as Proposal[] : [];
}

export function reject(workspace: Workspace, { id }: Proposal): void {
  using file = openToWrite(rejectedFile(workspace), { append: true, create: true, mode: 0o600 });
  writeAll(file, `\n${id}`);
}

export function rejectedIds(workspace: Workspace): Set<string> {
  return new Set(readText(rejectedFile(workspace))?.split(/\r?\n/));
}
