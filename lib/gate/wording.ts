// The gate's sentences, for the agent and for the user.
import type { ToolCall } from "../event/call.ts";
import type { Rule } from "../guard/rule.ts";
import type { ActiveRules } from "../rules/load.ts";
import { printable } from "../sys/printable.ts";
import { plural } from "../sys/text.ts";
import type { Decision } from "./caller.ts";
import { refuses, type Verdict } from "./outcomes.ts";

/** Claude Code swaps much more than this for a reference to a file. */
const MAX_TEXT = 9000;
const MAX_NOTICES = 5;
const MAX_IDS = 10;

export function wordsFor(verdicts: readonly Verdict[]): Decision {
  const refusing = verdicts.filter(refuses);
  const told = [...refusing, ...verdicts.filter(({ outcome }) => outcome === "warned")];
  if (told.length === 0) return {};
  const lessons = printable([...new Set(told.map(({ match }) => match.lesson))].join("\n\n").slice(0, MAX_TEXT));
  if (refusing.length === 0) return { advice: lessons || undefined };
  const denied = refusing.some(({ outcome }) => outcome === "denied");
  const ids = printable([...new Set(refusing.map(({ match }) => match.id))].slice(0, MAX_IDS).join(", "));
  const verb = denied ? "blocked" : "paused";
  const opening = `cocktail ${verb} this call (${ids}). This is deliberate, and the call has not run.`;
  const next = denied
    ? "Repeating it will be refused too. Do it another way, or ask the user."
    : "Change the call, or, if it is right as it is, repeat the same call and it will go through.";
  return { refusal: `${opening}\n\n${lessons}\n\n${next}` };
}

export function isOwnRefusal(text: string): boolean {
  return /^(?:Error: )?cocktail (?:blocked|paused) this call \(/.test(text);
}

/** What is wrong with the rules themselves. The user hears each of these once in a session. */
export function noticesAbout({ file, found, rules, problems }: ActiveRules, undecided: readonly Rule[]): string[] {
  const notices = problems.map(({ at, message }) => `${message} (${at})`);
  if (rules.length + problems.length === 0) {
    const why = found ? `${file} has no enabled rule` : `there is no ${file}`;
    notices.push(`The hook is inert, with no rules: ${why}. "cocktail setup --preset git" adds some.`);
  }
  const skipped = undecided.filter(({ action }) => action !== "deny");
  if (skipped.length > MAX_NOTICES) {
    notices.push(`Several rules were skipped on a call: it is too large, or they take too many steps (${file})`);
  } else {notices.push(...skipped.map(({ id }) =>
      `Rule "${id}" took too many steps on a call, and was skipped (${file})`
    ));}
  return notices;
}

/** Cursor, and the proxy without `--name`, do not say which server a tool belongs to. */
export function blindDenies({ rules }: ActiveRules, { mcp }: ToolCall): string[] {
  const ids = mcp && !mcp.server ? rules.filter(({ needsServer }) => needsServer).map(({ id }) => `"${id}"`) : [];
  if (ids.length === 0) return [];
  return [
    `These denies are about a whole MCP server, and cannot fire here, where a call does not name its server: ${
      ids.slice(0, MAX_IDS).join(", ")
    }. ` +
    'Name the server\'s tools under "tool" too.',
  ];
}

/** The user hears this on every such call, since the call may be the very one that the rule forbids. */
export function undecidedDenies(undecided: readonly Rule[]): string[] {
  const ids = undecided.filter(({ action }) => action === "deny").slice(0, MAX_IDS).map(({ id }) => `"${id}"`);
  if (ids.length === 0) return [];
  const rules = `${ids.length === 1 ? "rule" : "rules"} ${ids.join(", ")}`;
  return [`The deny ${rules} could not be decided on this call, which is too large or takes too many steps to match.`];
}

export function noticeText(given: readonly string[]): string | undefined {
  const notices = [...new Set(given)];
  const more = notices.length - MAX_NOTICES;
  const lines = [
    ...notices.slice(0, MAX_NOTICES),
    ...(more > 0 ? [`"cocktail rules test" lists ${plural(more, "more fault")}.`] : []),
  ];
  return lines.map((line) => `cocktail: ${printable(line)}`).join("\n") || undefined;
}
