// The rules by which stages start and end, and circuits open and close. Nothing here does I/O.
import type { CocktailError } from "../sys/errors.ts";
import { type Attempt, randomId, type Running, type Stage, type State, timestamp } from "./schema.ts";
import { refusal } from "./store.ts";

const FAILURES_TO_OPEN = 2;
/** After this long, an open circuit lets an attempt through to see whether the arm is back. */
const COOL_MS = 300_000;

export type Ending = Pick<Attempt, "outcome" | "error" | "evidence" | "artifacts" | "verified" | "run">;

export function stageNamed({ stages }: State, id: string): Stage {
  const stage = stages.find((stage) => stage.id === id);
  if (stage) return stage;
  throw refusal("unknown_stage", `Unknown stage "${id}"`, {
    hint: `The stages are: ${stages.map(({ id }) => id).join(", ")}`,
  });
}

/** Why this arm may not start this stage now. `retry` overlooks an open circuit. */
export function obstacleTo(state: State, stage: Stage, arm: string, retry = false): CocktailError | undefined {
  if (arm !== stage.assigned_arm && !stage.fallback_arms.includes(arm)) {
    return refusal("wrong_arm", `Arm "${arm}" is neither assigned to stage ${stage.id} nor a fallback for it`);
  }
  const waitsFor = stage.depends_on.filter((id) =>
    state.stages.find((other) => other.id === id)?.outcome !== "succeeded"
  );
  if (waitsFor.length) {
    return refusal("dependency", `Stage ${stage.id} has a dependency that has not succeeded: ${waitsFor.join(", ")}`);
  }
  const key = `${arm}:${stage.capability}`;
  const circuit = state.circuits[key];
  const coolsAt = Date.parse(circuit?.updated_at ?? "") + COOL_MS;
  if (circuit?.state === "open" && !retry && coolsAt > Date.now()) {
    return refusal(
      "circuit_open",
      `The circuit ${key} is open after ${circuit.consecutive_failures} failures in a row`,
      {
        hint: `Fix the arm and pass --retry, or wait until ${timestamp(coolsAt)}`,
      },
    );
  }
  if (stage.running) {
    return refusal("stage_running", `Stage ${stage.id} is already running`, { hint: "Finish it first" });
  }
  if (stage.outcome === "succeeded") return refusal("stage_succeeded", `Stage ${stage.id} has already succeeded`);
}

function closeAttempt(stage: Stage, { arm, started_at }: Running, ending: Ending): void {
  stage.attempts.push({ arm, started_at, finished_at: timestamp(), ...ending });
  stage.outcome = ending.outcome;
  delete stage.running;
}

/** Ends the attempts whose lease is gone, so that they can be begun again. They say nothing about their arms. */
export function closeAbandoned(state: State, currentDigest?: string): void {
  for (const stage of state.stages) {
    if (!stage.running?.lease_digest || stage.running.lease_digest === currentDigest) continue;
    const error = "Interrupted: its lease was lost before it finished";
    closeAttempt(stage, stage.running, { outcome: "skipped", error, evidence: [], artifacts: [] });
  }
}

/** Ends the running attempt, with its observation and its effect on the circuit. */
export function recordEnding(state: State, stage: Stage, running: Running, ending: Ending, root: string): void {
  closeAttempt(stage, running, ending);
  const { arm } = running;
  const { capability } = stage;
  const outcome = observedOutcome(ending);
  const observation = {
    observation_id: randomId(),
    arm,
    capability,
    layer: "target_operation",
    operation: stage.id,
    outcome,
    observed_at: timestamp(),
    latency_ms: ending.run?.ms ?? null,
    project_identity: root,
    classification: "execution_adapter_report",
    detail: ending.error,
  };
  state.observations.push(observation);
  state.journal_pending.push(observation);

  const key = `${arm}:${capability}`;
  // A wrong answer came from an arm that works.
  const worked = ending.outcome === "succeeded" || ending.run?.fault === null;
  const known = state.circuits[key];
  if (known && !worked && ending.outcome !== "failed") return;
  const failures = worked ? 0 : (known?.consecutive_failures ?? 0) + Number(ending.outcome === "failed");
  state.circuits[key] = {
    arm,
    capability,
    state: failures >= FAILURES_TO_OPEN ? "open" : "closed",
    consecutive_failures: failures,
    last_outcome: outcome,
    updated_at: observation.observed_at,
  };
}

function observedOutcome({ outcome, error, run }: Ending): string {
  if (outcome === "succeeded") return outcome;
  if (outcome === "skipped") return "cancelled";
  return (run ? run.fault === "timeout" : /time[ds]?[ _-]?out/i.test(error ?? "")) ? "timed_out" : "failed";
}
