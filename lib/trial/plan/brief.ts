// What an arm's agent is told, and how its verdict is read back. Anything specific to a domain, such as
// Unity's scenes, comes from the arm's entry in the manifest.
// A brief never holds the verify command: an agent that knows the check can aim at the check.
import type { Arm } from "../../arms/arm.ts";
import { redact, redactValue } from "../../sys/secrets/mod.ts";
import { codeSpan, shellQuote } from "../../sys/text.ts";
import type { AttemptOutcome } from "../schema.ts";

interface Assignment {
  trial: string;
  /** Fills in `{arm}` in the arm's `scene_briefs`. No other arm's agent is given the same name. */
  slot: string;
  task: string;
  strategy: string;
}

const GUI_RULES = [
  "You need sole use of the mouse and keyboard. Start only when no person or other agent is using them.",
  "Take a screenshot before and after each change, and name them in your report.",
  "Use no other channel: no shell, MCP server, API or direct edit of a file may do or check the work.",
  "If the application hangs, stop and report it. Do not restart it.",
];

export function briefOf(arm: Arm, { trial, slot, task, strategy }: Assignment): string {
  const rules = [
    `Use only the tools of the arm \`${arm.id}\`. If they cannot do the task, say so: that is a useful result.`,
    "Read back every write. A call that reports success has not shown that the state changed.",
    arm.trial.scene_briefs?.[strategy]?.replace(/\{(trial|arm)\}/g, (_, name) => name === "arm" ? slot : trial),
    "Leave the other arms alone: their processes, their settings and their reports.",
    "Quote every error, hang and silent failure exactly.",
    ...(arm.kind === "gui" ? GUI_RULES : []),
  ].filter(Boolean);
  return [
    `# Trial ${trial}: ${arm.name}`,
    `## Task\n\n${task}`,
    `## Arm\n\n${redact([detailsOf(arm).join("\n"), arm.trial.brief].filter(Boolean).join("\n\n"))}`,
    `## Rules\n\n${rules.map((rule, index) => `${index + 1}. ${rule}`).join("\n")}`,
    "## Report",
    "Give it as your last message: the answer, each error, and what you read back. " +
    "End with a line that says `Verdict:` and then Success, Partial or Failure.\n",
  ].join("\n\n");
}

/** A word as the agent should type it. A manifest's `${NAME}` stays a variable, and all else is plain text. */
function typed(word: string): string {
  const parts = word.split(/(\$\{\w+(?::-[^}"`$\\]*)?\})/);
  return parts.map((part, index) => index % 2 ? `"${part}"` : part && shellQuote(part)).join("") || "''";
}

function detailsOf(arm: Arm): string[] {
  const code = (text: string | false | undefined) => text && codeSpan(text);
  const api = arm.kind === "gateway" && shellQuote(arm.api);
  return Object.entries({
    "Id": code(arm.id),
    "Type": api ? "gateway API" : arm.type,
    "Description": arm.description,
    "Capabilities": arm.capabilities.join(", "),
    "Command": code(
      api ? `cocktail api call ${api} TOOL --arg NAME=VALUE` : arm.kind === "cli" && arm.command.length > 0 &&
        [...arm.command, ...arm.args].map(typed).join(" "),
    ),
    "To find a tool": api && `\`cocktail api find "${api} JOB"\`, then \`cocktail api describe ${api} TOOL\``,
    "MCP server": code(arm.usage.servers[0]),
    "Tool names start with": code(arm.usage.toolPrefix),
    "Environment": code(Object.keys(arm.env).length > 0 && JSON.stringify(redactValue(arm.env))),
  }).filter(([, value]) => value).map(([name, value]) => `- ${name}: ${value}`);
}

// Matches a line such as "Verdict: Success". The outcome must be a whole word that is not part of a list of choices:
// neither "Successfully failed" nor "Success / Partial / Failure" is a success.
const VERDICT =
  /(?:^[^\w\n]{0,12}|[.!] [*_]{0,2})(?:\d+\W{1,4})?(?:(?:final|overall) )?verdict\b[^\p{L}\d]{0,24}(success(?:ful)?|succeeded|pass(?:ed)?|partial|fail(?:ure|ed)?)\b(?!\W{1,4}(?:or )?(?:partial|failure)\b)/gimu;

/** The last verdict that a report gives for itself. */
export function claimIn(report: string): AttemptOutcome | undefined {
  const word = [...report.matchAll(VERDICT)].at(-1)?.[1]?.toLowerCase();
  if (word) return word === "partial" ? word : word.startsWith("fail") ? "failed" : "succeeded";
}
