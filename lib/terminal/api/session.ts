// What the `api` commands share: a gateway, and the choice between text and JSON.
import { MAX_BYTES } from "../../gateway/call/result.ts";
import { type Gateway, openGateway } from "../../gateway/gateway.ts";
import { usageError } from "../../sys/errors.ts";
import type { Io } from "../io.ts";

export const READY_ONLY_FLAG = { type: "boolean", help: "Leave out APIs that still need credentials" } as const;

export interface ApiSession {
  gateway: Gateway;
  json: boolean;
  /** Whether a person is there to answer a question. */
  interactive: boolean;
  report(value: object, asText: () => void): void;
}

export function openSession({ json }: { json: boolean }, io: Io): ApiSession {
  const notices = new Set<string>();
  // With JSON, stderr is kept for the error alone, and notices go in the result.
  const announce = (notice: string) => {
    if (!json && !notices.has(notice)) io.err(notice);
    notices.add(notice);
  };
  return {
    gateway: openGateway({ cwd: io.cwd, env: io.env, signal: io.signal, announce }),
    json,
    interactive: !json && Deno.stdin.isTerminal() && Deno.stderr.isTerminal(),
    report: (value, asText) =>
      json ? io.json({ ...value, notices: notices.size ? [...notices] : undefined }, MAX_BYTES) : asText(),
  };
}

/** Splits `NAME=VALUE` words. The error does not quote the word, which may be a secret. */
export function pairsOf(flag: string, words: readonly string[]): [name: string, value: string][] {
  return words.map((word) => {
    const at = word.indexOf("=");
    if (at < 1) throw usageError(`${flag} needs NAME=VALUE`);
    return [word.slice(0, at), word.slice(at + 1)];
  });
}
