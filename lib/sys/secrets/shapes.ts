// Masks the secrets that a text itself gives away. The hook may load this: no `node:` imports or packages here.
import { ESCAPE_SEQUENCE } from "../printable.ts";
import { type Shape, shapes, shapesInCommands } from "./patterns.ts";
import { isLiteral, isUnlikeWords, MASK } from "./values.ts";

type Span = [start: number, end: number];

/** A colour code as JSON, a log or a script spells it. */
const SPELT_COLOUR = /(?:\\{1,2}(?:u001b|x1b|033|e)|\^\[)\[[\d;]*[mK]/gi;

/**
 * How many of the secrets found are also searched for in the rest of the text. Each search is one more pass over it.
 */
const MAX_REPEATED = 20;

/** Masks whatever has the shape of a token, a password or a credential in an address. */
export function maskShapes(text: string): string {
  return throughColours(text, (text) => {
    let [masked, done] = ["", 0];
    const spans = secretSpans(text);
    for (const [start, end] of spans) {
      if (start >= done) masked += text.slice(done, start) + MASK;
      done = Math.max(done, end);
    }
    // A secret that is marked as one in one place may stand bare in another.
    const values = new Set(spans.slice(0, MAX_REPEATED).map((span) => text.slice(...span)).filter(isUnlikeWords));
    return [...values].reduce((rest, value) => rest.replaceAll(value, MASK), masked + text.slice(done));
  });
}

/** The values that `maskShapes` would mask. */
export function secretsShownIn(text: string): string[] {
  return secretSpans(text).map((span) => text.slice(...span));
}

function secretSpans(text: string): Span[] {
  return [
    ...shapes().flatMap((shape) => spansOf(shape, text, 0)),
    ...shapesInCommands().flatMap((shape) =>
      [...text.matchAll(shape.command)].flatMap((command) => spansOf(shape, command[0], command.index))
    ),
  ].sort(([a], [b]) => a - b);
}

export function holdsSecret(text: string): boolean {
  return maskShapes(text) !== text;
}

/**
 * Applies `mask` to the text without its colour codes, which could hide a secret from it. The colours are kept only if
 * that finds no secret.
 */
export function throughColours(text: string, mask: (text: string) => string): string {
  const plain = text.replace(ESCAPE_SEQUENCE, "").replace(SPELT_COLOUR, "");
  const masked = mask(plain);
  return masked !== plain || plain === text ? masked : mask(text);
}

function spansOf({ pattern, holds = (_, value) => isLiteral(value) }: Shape, text: string, offset: number): Span[] {
  const spans: Span[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [start, end] = withoutQuotes(text, match.indices?.groups?.value ?? [match.index, pattern.lastIndex]);
    if (!holds(match.groups?.name ?? "", text.slice(start, end))) continue;
    spans.push([offset + start, offset + end]);
    pattern.lastIndex = Math.max(pattern.lastIndex, end);
  }
  return spans;
}

/** A masked value keeps its quotes, so that JSON and shell text still parse. */
function withoutQuotes(text: string, [start, end]: Span): Span {
  const quote = /^\\?["']/.exec(text.slice(start, start + 2))?.[0] ?? "";
  const isClosed = end - start >= 2 * quote.length && text.endsWith(quote, end);
  return [start + quote.length, isClosed ? end - quote.length : end];
}
