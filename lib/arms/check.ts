// Decides how an arm is probed. The manifest has many fields for this, and they are reduced here to one `Check`.
import { nearest } from "../sys/nearest.ts";
import { type ArmEntry, armSchema, type TargetCheck, targetCheckFields } from "./schema.ts";
import { isAddress, splitLine } from "./variables.ts";

/** A shell command that does real work, and what it must print. */
export interface ShellWork {
  command: string;
  expect?: string;
}

export interface HealthCommand extends ShellWork {
  okCodes: number[];
  /**
   * The manifest says that this command does real work (`health_check_layer: "target_operation"`), and is more than a
   * ping.
   */
  isWork: boolean;
  bindingPath?: string;
}

export type Check =
  | { by: "nothing"; why: "external" | "declined" | "misconfigured"; words: string }
  /** Through the arm's own server or API. Without a `call`, its tools are only listed. */
  | { by: "call"; call?: TargetCheck }
  | { by: "shell"; executable: string; health?: HealthCommand; work?: ShellWork }
  | { by: "page"; url: string; headers: Record<string, string>; work?: ShellWork }
  | { by: "websocket"; url: string; discovery: ArmEntry["discovery"] };

export interface Probing {
  check: Check;
  /** The arm's own limit for the whole probe. */
  seconds?: number;
  /** The capabilities that a passed check proves. */
  proves: string[];
  /** A message, if the manifest has a check that will not be run. Such an arm must not be reported as OPERATIONAL. */
  ignored?: string;
  /** Shared by arms that are one product behind one executable. */
  group?: string;
}

const ARM_CHECKS = ["expect_match", "binding_path", "capability_check", "target_check"];
const CALL_CHECKS = ["expect_match", "reject_match", "identity_resource"];

export function probingOf(entry: ArmEntry, program: string | undefined): Probing {
  const check = checkOf(entry, program);
  const { timeout_seconds: seconds, binary_group: group } = entry;
  return { check, seconds, proves: provenBy(check, entry), ignored: whyIgnored(check, entry), group };
}

function checkOf(entry: ArmEntry, program: string | undefined): Check {
  const { probe, type, health_check: health, capability_check, target_check: call, expect_match: expect } = entry;
  if (probe === "none" || probe === "unverified") {
    const why = type === "gui" && probe === "none" ? "external" : "declined";
    return { by: "nothing", why, words: entry.probe_reason ?? `Not probed: its probe is "${probe}"` };
  }
  if (entry.api) return { by: "call", call };
  const work = capability_check ? { command: capability_check, expect } : undefined;
  if (health && isAddress(health)) {
    if (/^ws/i.test(health)) return { by: "websocket", url: health, discovery: entry.discovery };
    if (type === "mcp" && probe !== "http") return { by: "call", call };
    return { by: "page", url: health, headers: entry.headers, work: type === "mcp" ? undefined : work };
  }
  if (entry.url && !health && !program) {
    return { by: "nothing", why: "misconfigured", words: 'Its address belongs in "health_check", not "url"' };
  }
  if (type === "mcp" && (call && program || !(health || work))) return { by: "call", call };
  const programIn = (line = "") => splitLine(line).find((word) => !/^\w+=/.test(word));
  return {
    by: "shell",
    executable: programIn(health) ?? program ?? programIn(capability_check) ?? entry.mcp_server ?? entry.id,
    health: !health ? undefined : {
      command: health,
      expect: work ? undefined : expect,
      okCodes: entry.ok_exit_codes ?? [0],
      isWork: entry.health_check_layer === "target_operation",
      bindingPath: entry.binding_path,
    },
    work,
  };
}

function provenBy(check: Check, { target_check, capability_check, proves_capabilities, capabilities }: ArmEntry) {
  // If the arm has a capability_check, its own proves_capabilities describe that check, which is not run when there is
  // a target_check.
  if (target_check) return [...target_check.proves_capabilities, ...!capability_check && proves_capabilities || []];
  if (proves_capabilities) return proves_capabilities;
  // If the arm declares only one capability, its capability_check is taken to prove that one.
  const tasks = taskCapabilities({ capabilities });
  return check.by === "shell" && check.work && tasks.length === 1 ? tasks : [];
}

/** The capabilities that say what an arm can do. `cli` and `mcp` only say how it is reached. */
export function taskCapabilities({ capabilities }: { capabilities: readonly string[] }): string[] {
  return capabilities.filter((tag) => tag !== "cli" && tag !== "mcp");
}

function whyIgnored(check: Check, entry: ArmEntry): string | undefined {
  const { expect_match, binding_path, target_check } = entry;
  const inShell = check.by === "shell" || check.by === "page";
  if (expect_match && !inShell) return 'Its "expect_match" is for a shell check: move it into "target_check"';
  if (binding_path && !(check.by === "shell" && check.health)) {
    return 'Its "binding_path" was not applied, since no shell "health_check" was run';
  }
  if (target_check && inShell) return 'Its "target_check" was not called: that needs "type": "mcp", or "api"';
  if (target_check?.identity_resource && entry.api) return 'A gateway API has no "identity_resource"';
  return strayKey(entry, armSchema.shape, ARM_CHECKS) ?? strayKey(target_check ?? {}, targetCheckFields, CALL_CHECKS);
}

/** A manifest accepts any key, so a check that is misspelt or misplaced would otherwise pass unnoticed. */
function strayKey(given: object, known: object, checks: readonly string[]): string | undefined {
  const absent = checks.filter((check) => !Reflect.get(given, check));
  for (const key of Object.keys(given).filter((key) => !(key in known))) {
    if (CALL_CHECKS.includes(key)) return `Its "${key}" belongs in "target_check"`;
    const meant = nearest(key, absent) ?? absent.find((check) => check.startsWith(`${key}_`));
    if (meant) return `Unknown key "${key}"; did you mean "${meant}"?`;
  }
}
