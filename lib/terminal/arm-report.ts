// The table of arms that `doctor` and `setup` print.
import type { ArmReport, ExamineOptions } from "../doctor/examine.ts";
import { totalCost } from "../doctor/cost.ts";
import { HISTORY_DAYS, type ServerUse } from "../doctor/history.ts";
import { LABELS, type Status } from "../doctor/status.ts";
import { plural } from "../sys/text.ts";
import type { Io } from "./io.ts";
import { columns, wrap } from "./layout.ts";

const UNPROVEN = /_ONLY$|^EX|UNKNOWN|UNCONFIGURED/;

export function showProgress(io: Io): ExamineOptions["onProgress"] {
  return (waiting) =>
    io.progress(waiting.length ? `Probing ${plural(waiting.length, "arm")}: ${waiting.join(", ")}` : "");
}

export function badge(status: Status, io: Io): string {
  return io.paint(status === "OPERATIONAL" ? "green" : UNPROVEN.test(status) ? "yellow" : "red", `[${LABELS[status]}]`);
}

export function printArms(arms: readonly ArmReport[], warnings: readonly string[], io: Io): void {
  const rows = arms.map((arm) => {
    const { id, name, status, reason, notes, next } = arm;
    const lines = [name !== id && name, reason, ...notes.map((note) => `Note: ${note}`), next && `Next: ${next}`];
    return [id, badge(status, io), lines.filter(Boolean).join("\n")];
  });
  io.out(columns(rows, io.width));
  printCosts(arms, io);
  printSummary(arms, io);
  printWarnings(warnings, io);
}

function printSummary(arms: readonly ArmReport[], io: Io): void {
  const counts = [...Map.groupBy(arms, ({ status }) => status)].map(([status, group]) => `${group.length} ${status}`);
  const ready = arms.filter(({ status }) => status === "OPERATIONAL").length;
  const unchecked = arms.filter(({ status, tools }) => status === "TRANSPORT_ONLY" && tools).length;
  // Just after an import no server has a check, and "0 READY" would read as a fault in all of them.
  const finding = unchecked && !ready
    ? `${unchecked}/${arms.length} arms answer`
    : `${ready}/${arms.length} arms READY`;
  io.out(wrap(`\nDoctor Summary: ${finding} (${counts.join(", ")}).`, io.width));
  if (!unchecked) return;
  const lacking = plural(unchecked, "server lacks", "servers lack");
  io.out(wrap(`${lacking} only a check of real work. Run "cocktail doctor --suggest".`, io.width));
}

/** The size of each server's tool list beside how much it is used, the one with the most tokens first. */
function printCosts(arms: readonly ArmReport[], io: Io): void {
  const servers = arms.filter(({ tools, history }) => tools || history?.calls)
    .sort((a, b) => (b.tools?.tokens ?? 0) - (a.tools?.tokens ?? 0));
  if (servers.length === 0) return;
  const tokens = (count: number) => `~${plural(count, "token")}`;
  const rows = servers.map(({ id, tools, history }) => [
    id,
    tools ? plural(tools.count, "tool") : "",
    tools ? tokens(tools.tokens) : "not listed",
    history ? describeUse(history, io) : "",
  ]);
  const { count, tokens: total } = totalCost(arms);
  const hasHistory = servers.some(({ history }) => history);
  io.out(`\nTool lists${hasHistory ? `, and calls in the last ${HISTORY_DAYS} days` : ""}:`);
  io.out(columns([...rows, ["total", plural(count, "tool"), tokens(total), ""]], io.width, "  "));
  const caveat = "Tokens are estimated. Some harnesses load a server's tools on demand, and then pay less.";
  io.out(io.paint("dim", wrap(hasHistory ? caveat : `${caveat} No history of calls was read.`, io.width, "  ")));
}

function describeUse({ calls, failures }: ServerUse, io: Io): string {
  if (calls === 0) return io.paint("yellow", "unused: 0 calls");
  return `${plural(calls, "call")}, ${failures} failed (${Math.round(100 * failures / calls)}%)`;
}

export function printWarnings(warnings: readonly string[], io: Io): void {
  for (const warning of warnings) io.out(wrap(`${io.paint("yellow", "WARNING")} ${warning}`, io.width));
}
