// The hook's own entry point. Start-up is the hook's whole cost, so it does not load the flag parser.
import { messageOf } from "../sys/errors.ts";
import { printable } from "../sys/printable.ts";
import { writeAll } from "../sys/write.ts";

/** Runs `cocktail check` as a harness starts it. False, with nothing done, when the command line is for a person. */
export async function runAsHook([command, ...words]: readonly string[]): Promise<boolean> {
  if (command !== "check") return false;
  const options: { traps?: string; harness?: string } = {};
  for (let at = 0; at < words.length; at += 2) {
    const [flag, value] = [words[at], words[at + 1]];
    if ((flag !== "--traps" && flag !== "--harness") || value === undefined) return false;
    options[flag === "--traps" ? "traps" : "harness"] = value;
  }
  if (Deno.stdin.isTerminal()) return false;
  // A write beyond the limit on a file's size then fails. Otherwise the system would end the hook before its answer.
  if (Deno.build.os !== "windows") Deno.addSignalListener("SIGXFSZ", () => {});
  try {
    // The hook needs a package. Where Deno cannot find that, cocktail must still start, to say which flags it needs.
    const { runHook } = await import("../terminal/hook-io.ts");
    await runHook({ ...options, began: 0 });
  } catch (error) {
    writeAll(Deno.stderr, printable(`cocktail: the call was not checked. ${messageOf(error)}\n`));
  }
  return true;
}
