// The steps that install an arm. They are only ever printed.
import type { Workspace } from "../workspace/locate.ts";
import type { Arm } from "../arms/arm.ts";
import { serversFor } from "../harness/configured-servers.ts";
import { probeAsHarness } from "./as-harness.ts";
import { type Status, statusOf } from "./status.ts";

export const ACTORS = {
  "shell": "[agent: shell]",
  "edit-json": "[agent: edit file]",
  "human-gui": "[you: in the Editor]",
  "human": "[you]",
} as const;

type Actor = keyof typeof ACTORS;

export interface Collision {
  arm: string;
  reason: "fixed-port-collision";
  status: Status;
  message: string;
  action: string;
}

export function planOf(arm: Arm) {
  const { install, requires = {}, install_hint = null } = arm.setup;
  const steps = (install?.steps ?? []).map((given) => {
    const step = typeof given === "string" ? { text: given, actor: undefined, run: undefined, file: undefined } : given;
    const actor = step.actor === "agent-edit" ? "edit-json" : step.actor ?? "human";
    return { ...step, actor: (Object.hasOwn(ACTORS, actor) ? actor : "human") as Actor };
  });
  return {
    id: arm.id,
    name: arm.name,
    verified: !arm.unverified,
    requires,
    method: install?.method ?? null,
    command: install?.command ?? null,
    package_url: install?.package_url ?? null,
    docs_url: install?.docs_url ?? null,
    client_config: install?.client_config ?? null,
    steps,
    agent_runnable_steps: steps.filter(({ actor }) => actor === "shell" || actor === "edit-json").length,
    note: install?.note ?? null,
    install_hint,
    repair_command: install?.repair_command ?? null,
  };
}

/**
 * For an arm with a fixed port: whether the port is free, the arm already works there, or something else has it. If the
 * user has not allowed the probe, this only tests whether the port accepts a connection.
 */
export async function checkFixedPort(
  arm: Arm,
  workspace: Workspace,
  mayProbe: boolean,
): Promise<"free" | "operational" | Collision> {
  const port = arm.setup.fixed_port;
  if (!port) return "free";
  if (!mayProbe) {
    const message = `Port ${port} is taken. The arm was not probed, so it is not known whether ${arm.id} has it.`;
    return await isTaken(port)
      ? collision(arm, "UNCONFIGURED", message, "If you trust this project, run this again with --yes.")
      : "free";
  }
  const { servers } = await serversFor(workspace, [arm]);
  const { evidence } = await probeAsHarness(arm, workspace.root, servers, arm.probing.seconds ?? 5);
  const status = statusOf(evidence);
  if (status === "OPERATIONAL") return "operational";
  const answeredThere = "reached" in evidence && ["http", "sse", "page"].includes(evidence.probe) &&
    evidence.reached !== "absent";
  if (!answeredThere && !await isTaken(port)) return "free";
  const message = `Port ${port} is taken, and not by a working ${arm.id} for this project. ${evidence.words}`;
  return collision(
    arm,
    status,
    message,
    "Stop what holds the port, from the project that owns it, then run this again.",
  );
}

function collision({ id }: Arm, status: Status, message: string, action: string): Collision {
  return { arm: id, reason: "fixed-port-collision", status, message, action };
}

function isTaken(port: number): Promise<boolean> {
  return Deno.connect({ hostname: "127.0.0.1", port, signal: AbortSignal.timeout(2000) })
    .then((socket) => (socket.close(), true), (error) => !(error instanceof Deno.errors.ConnectionRefused));
}
