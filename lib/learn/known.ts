// What the reading of past calls needs to know about the project.
import { judge } from "../guard/judge.ts";
import type { Recorded } from "../harness/transcript.ts";
import type { Project } from "../lessons/seen-call.ts";
import type { ActiveRules } from "../rules/load.ts";

export type KnownRules = Project & Pick<ActiveRules, "rules" | "programSources">;

/** A call that a rule speaks against is no fix, though it ran. */
export function breaksAnyRule({ event, facts }: Pick<Recorded, "event" | "facts">, known: KnownRules): boolean {
  const { harness, os, shell, branch } = facts;
  return judge(known.rules, event, { harness, os, shell, branch }, known).fired.length > 0;
}
