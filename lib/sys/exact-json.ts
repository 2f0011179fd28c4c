// Parses JSON without losing the digits of whole numbers over 2^53, such as 64-bit ids, which JavaScript would round.

// TypeScript's library has neither these two functions nor a reviver's third parameter.
const { rawJSON, isRawJSON } = JSON as unknown as {
  rawJSON(text: string): unknown;
  isRawJSON(value: unknown): boolean;
};

/** Whether this is a number that `parseKeepingDigits` kept whole, which otherwise looks like an object. */
export const isLongNumber = (value: unknown): boolean => isRawJSON(value);

/** Parses JSON so that writing it again keeps every digit. Undefined where it is not JSON. */
export function parseKeepingDigits(text: string): unknown {
  const keepDigits = (_: string, value: unknown, context?: { source?: string }) =>
    isRounded(value) && context?.source ? rawJSON(context.source) : value;
  try {
    return JSON.parse(text, /\d{16}/.test(text) ? keepDigits : undefined);
  } catch {
    return undefined;
  }
}

/** Keeps every number as it was written, for a message that is passed on. Throws where it is not JSON. */
export function parseKeepingNumbers(text: string): unknown {
  const keep = (_: string, value: unknown, context?: { source: string }) =>
    typeof value === "number" && context ? rawJSON(context.source) : value;
  return JSON.parse(text, keep);
}

const isRounded = (value: unknown) => Number.isInteger(value) && !Number.isSafeInteger(value);

/** Whether a number anywhere in the value may already have lost digits. */
export function holdsRounded(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(holdsRounded) : isRounded(value);
}
