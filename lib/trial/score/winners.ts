// Tells the gate which arms have clearly won, so that a session's briefing can name them.
import { findArm } from "../../arms/arm.ts";
import { taskCapabilities } from "../../arms/check.ts";
import { loadManifest } from "../../arms/manifest.ts";
import { updateHealth, type Winner } from "../../gate/health.ts";
import { storeOf } from "../../store/store.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { isVerified } from "./figures.ts";
import { buildScorecard, type Scorecard } from "./scorecard.ts";

/** `card` must be of all the trials, since this replaces what was known. */
export function noteWinners(workspace: Workspace, card: Scorecard = buildScorecard(workspace)): void {
  const { arms } = loadManifest(workspace);
  const attempts = card.trials.flatMap(({ attempts }) => attempts).filter(isVerified);
  // A suite's own name for an arm, such as the one without the guard, is nothing that an agent could choose.
  const contests = card.comparisons.filter((pair) => pair.arms.every(({ id }) => findArm(arms, id)));
  const winners = arms.flatMap((arm): Winner[] => {
    const own = contests.filter((pair) => pair.arms.some(({ id }) => id === arm.id));
    const figures = card.arms.find(({ id }) => id === arm.id);
    if (!figures || own.length === 0 || own.some(({ winner }) => winner !== arm.id)) return [];
    const over = own.flatMap((pair) => pair.arms.map(({ id }) => id)).filter((id) => id !== arm.id);
    const shared = taskCapabilities(arm).filter((task) =>
      over.every((id) => findArm(arms, id)?.capabilities.includes(task))
    );
    const dates = attempts.filter((attempt) => attempt.arm === arm.id).map(({ finished_at }) => finished_at ?? "");
    const { successes, runs } = figures;
    return [{
      arm: arm.id,
      over,
      capability: shared.length === 1 ? shared[0] : null,
      successes,
      runs,
      at: dates.sort().at(-1) ?? "",
    }];
  });
  updateHealth(storeOf(workspace), () => ({ winners }));
}
