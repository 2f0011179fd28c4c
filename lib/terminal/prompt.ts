// Questions for a person at a terminal.
import { CocktailError } from "../sys/errors.ts";
import { printable } from "../sys/printable.ts";
import { writeAll } from "../sys/write.ts";

const [INTERRUPT, END_OF_INPUT, BACKSPACE, ERASE_LINE, DELETE] = [3, 4, 8, 21, 127];

/** Undefined when the input has ended. */
export function ask(question: string): Promise<string | undefined> {
  writeAll(Deno.stderr, printable(question));
  return readLine();
}

export async function confirmed(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N] `) ?? "");
}

/** Reads a line without showing it. Echo goes off before the question appears, or a quick paste would show. */
export async function askSecret(question: string): Promise<string> {
  Deno.stdin.setRaw(true);
  try {
    writeAll(Deno.stderr, printable(question));
    return await readLine() ?? "";
  } finally {
    Deno.stdin.setRaw(false);
    writeAll(Deno.stderr, "\n");
  }
}

async function readLine(): Promise<string | undefined> {
  let line = "";
  const decoder = new TextDecoder();
  const buffer = new Uint8Array(1);
  for (;;) {
    const [byte = END_OF_INPUT] = await Deno.stdin.read(buffer) ? buffer : [];
    if (byte === END_OF_INPUT && line.length === 0) return undefined;
    if (byte === INTERRUPT) throw new CocktailError("interrupted", "Stopped by Ctrl-C", { exit: 130 });
    if (byte === END_OF_INPUT || byte === 10 || byte === 13) break;
    if (byte === ERASE_LINE) line = "";
    else if (byte === BACKSPACE || byte === DELETE) line = withoutLastCharacter(line);
    else line += decoder.decode(buffer, { stream: true });
  }
  return line.trim();
}

/** A character as a person sees it, which may be several bytes and several code points. */
function withoutLastCharacter(text: string): string {
  return text.slice(0, new Intl.Segmenter().segment(text).containing(text.length - 1)?.index);
}
