// Proposals from the inbox. Only a call that was given with a note counts: its prose may quote the remedy just as well.
import { describeCall, type ToolCall } from "../../event/call.ts";
import { commandsIn } from "../../event/commands.ts";
import { conditionOf } from "../../gate/lessons/condition.ts";
import { exampleOf } from "../../rules/examples.ts";
import { scrub } from "../../sys/secrets/mod.ts";
import { distinct, principals, scrubbed } from "../calls.ts";
import type { ErrorReader } from "../error-reader.ts";
import { findingId, readableId } from "../ids.ts";
import type { Note } from "../inbox.ts";
import { isSameJob } from "../same-job.ts";
import { ruleFromCalls } from "./from-calls.ts";
import { type Proposal, proposalOf } from "./proposal.ts";

/** Notes with the same text are one proposal, with all their calls. */
export function fromNotes(
  notes: readonly Note[],
  errors: ErrorReader,
  armOf: (call: ToolCall) => string | undefined,
): Proposal[] {
  return [...Map.groupBy(notes, ({ text }) => text)].map(([text, same]) => {
    const [trapped = [], safe = []] = (["trapped", "safe"] as const).map((list) =>
      distinct(same.flatMap((note) => note[list]).map(scrubbed))
    );
    const [call] = trapped;
    // A call that is said to be fine is not thereby a way to do what the trapped one was for.
    const fix = call && safe.find((other) => isSameJob(call, other));
    const minutes = same.reduce((sum, { minutes = 0 }) => sum + minutes, 0);
    const output = same.find(({ output }) => output)?.output;
    const proposal = proposalOf({
      id: readableId(text),
      aliases: [findingId(call ? principals(commandsIn(call)).at(-1)?.program ?? call.tool : "note", text)],
      source: "note",
      summary: scrub(text),
      seen: `Noted on ${same[0]?.at}${minutes ? `, at a cost of ${minutes} min` : ""}.`,
      times: same.length,
      arm: same.find(({ arm }) => arm)?.arm ?? (call && armOf(call)) ?? null,
      call: call ? exampleOf(call) : null,
      output: output ? scrub(output) : null,
      fix: fix ? exampleOf(fix) : null,
    });
    if (!call) return { ...proposal, reason: "The note names no call." };
    const instead = fix && `\`${describeCall(fix)}\` worked.`;
    const [blame] = errors.of({ call, result: { outcome: "failed", output: output ?? "" } }).blames;
    const blamed = blame && conditionOf(blame);
    return ruleFromCalls(proposal, trapped, safe, instead, { blamed });
  });
}
