// The briefing: a note that an agent gets as it starts. Unlike a pause, it costs the agent no turn.

const MAX_BRIEFING = 1500;
/** No more lines than this can fit. */
export const MAX_LINES = 40;

export const BRIEFING_OPENING =
  "From cocktail, which watches tool calls in this project. What it has seen work and fail here:";

/** As many whole lines as fit, in their order. With no lines there is no briefing. */
export function briefingOf(lines: readonly string[]): string | undefined {
  let text = BRIEFING_OPENING;
  for (const line of new Set(lines)) if (text.length + line.length + 3 <= MAX_BRIEFING) text += `\n- ${line}`;
  return text === BRIEFING_OPENING ? undefined : text;
}
