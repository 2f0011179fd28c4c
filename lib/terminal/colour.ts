// cocktail's own colours. A line mixes them with text from anywhere, which must not be able to pass for them.
import { printable } from "../sys/printable.ts";

/** The codes that switch each style on and off. */
const STYLES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
} as const;

export type Style = keyof typeof STYLES;

/**
 * Our own colour codes carry a random prefix until they are written, so that no outside text can imitate them. The
 * prefix is itself part of an escape sequence, and so adds no width.
 */
const SEAL = `\x1b[${Array.from({ length: 4 }, () => Math.floor(Math.random() * 10_000)).join(";")};`;
const SEALED_CODE = new RegExp(`${RegExp.escape(SEAL)}(\\d+)m`);

export function paint(style: Style, text: string): string {
  const [on, off] = STYLES[style];
  return `${SEAL}${on}m${text}${SEAL}${off}m`;
}

/** What is written to a terminal: `paint`'s colours, and printable text between them. */
export function withOwnColours(text: string): string {
  return text.split(SEALED_CODE).map((part, index) => index % 2 ? `\x1b[${part}m` : printable(part)).join("");
}
