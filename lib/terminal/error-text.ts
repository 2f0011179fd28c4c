// The two forms in which an error is printed.
import type { CocktailError } from "../sys/errors.ts";
import { printableJson } from "../sys/printable.ts";

export function errorAsJson({ code, message, at, hint, detail }: CocktailError): string {
  return printableJson(JSON.stringify({ error: code, message, at, hint, detail: detail ?? {} }));
}

/** `layOut` may wrap a line. It puts the indent before it. */
export function errorAsText(
  { code, message, at, hint }: CocktailError,
  layOut = (line: string, indent: string) => indent + line,
): string {
  const lines = [layOut(`error[${code}]: ${message}`, ""), at && `  at ${at}`, hint && layOut(`hint: ${hint}`, "  ")];
  return lines.filter(Boolean).join("\n");
}
