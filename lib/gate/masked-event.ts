// A call through the proxy may be in no transcript, so the journal keeps it for mining: short, and without secrets
// or login names.
import type { FinishedEvent } from "../event/event.ts";
import { withoutLogins } from "../sys/secrets/logins.ts";
import { redact, redactValue, Secrets } from "../sys/secrets/mod.ts";
import { isRecord } from "../sys/values.ts";

const MAX_TEXT = 2000;
const MAX_INPUT = 16_000;

/** A text is masked before it is cut, since a cut can take away the shape of a secret. This much more is looked at. */
const MARGIN = 8000;

const clean = (text: string) => withoutLogins(redact(text.slice(0, MAX_TEXT + MARGIN))).slice(0, MAX_TEXT);

/** A call's arguments as the journal keeps them. */
export function maskedInput(given: Record<string, unknown>): Record<string, unknown> {
  const input = redactValue(given, clean);
  return isRecord(input) && JSON.stringify(input).length <= MAX_INPUT ? input : {};
}

export function maskedEvent({ call, result, at }: FinishedEvent): FinishedEvent {
  const output = clean(new Secrets().addShownIn(call.input).maskKnown(result.output.slice(0, MAX_TEXT + MARGIN)));
  return { at, call: { ...call, input: maskedInput(call.input) }, result: { ...result, output } };
}
