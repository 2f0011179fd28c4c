// What this user was shown and has rejected. Both stay out of git, as the transcripts behind them do.
import { ONLY } from "../../store/schema.ts";
import { ifStoreAllows, storeOf } from "../../store/store.ts";
import { withoutLogins } from "../../sys/secrets/logins.ts";
import { VERSION } from "../../sys/version.ts";
import type { Workspace } from "../../workspace/locate.ts";
import type { Hits } from "../backtest.ts";
import type { Proposal } from "./proposal.ts";

const shownIn = (workspace: Workspace) =>
  storeOf(workspace).records<{ version?: string; proposals?: Proposal[] }>("shownProposals");
const rejectedIn = (workspace: Workspace) => storeOf(workspace).records<true>("rejectedProposal");

/** Keeps what the user was shown, so that accepting saves exactly that. */
export function rememberShown(workspace: Workspace, shown: readonly Proposal[]): void {
  const placed = ({ examples, ...hits }: Hits): Hits => ({
    ...hits,
    examples: examples.map(({ call, at }) => ({ call, at: withoutLogins(at) })),
  });
  const proposals = shown.map((one) => ({ ...one, caught: placed(one.caught), interrupted: placed(one.interrupted) }));
  // With a home that cannot be written, a proposal is worked out again, and shown as it is saved.
  ifStoreAllows(() => shownIn(workspace).set(ONLY, { version: VERSION, proposals }));
}

export function shownProposals(workspace: Workspace): readonly Proposal[] {
  const { version, proposals = [] } = shownIn(workspace).get(ONLY) ?? {};
  return version === VERSION ? proposals : [];
}

export function reject(workspace: Workspace, { id }: Proposal): void {
  rejectedIn(workspace).set(id, true);
}

export function rejectedIds(workspace: Workspace): Set<string> {
  return new Set(rejectedIn(workspace).all().keys());
}
