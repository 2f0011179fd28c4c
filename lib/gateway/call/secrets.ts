// The values that must not come back in a result. Known values only: a page token in a reply is data.
import { Buffer } from "node:buffer";
import { readText, statOf } from "../../sys/read.ts";
import { contains } from "../sandbox/policy.ts";

const MASK = "[redacted]";
const MIN_LENGTH = 4;
const MAX_CONFIG_BYTES = 2 ** 20;
/** Settings that replies are full of. Any other variable is taken for a secret. */
const PLAIN = /_(BASE_URL|CALLBACK_URL|DOMAIN|USERNAME|(ACCOUNT|CUSTOMER|ORGANIZATION|USER)_ID|VERSION|SANDBOX|IP)$/;
const SAVED_SECRET =
  /\b[\w-]{0,40}(?:token|secret|password|cookies?|key|auth|header|session)"?\s*[=:]\s*(["'])(.+?)\1/gi;

export function isSecret(name: string, value: string): boolean {
  return !PLAIN.test(name) || /:\/\/[^/]*@/.test(value);
}

/** Each secret among the variables, and the Basic credentials that a CLI may make of them. */
export function secretsIn(env: Record<string, string>): string[] {
  const secrets = Object.entries(env).filter(([name, value]) => isSecret(name, value)).map(([, value]) => value);
  const pairs = secrets.flatMap((secret) => [
    secret,
    `${secret}:`,
    ...Object.values(env).map((user) => `${user}:${secret}`),
  ]);
  const bare = secrets.map((secret) => secret.replace(/^(Bearer|Basic|Token) /i, ""));
  const encoded = pairs.map((pair) => Buffer.from(pair).toString("base64").replace(/=+$/, ""));
  return [...secrets, ...bare, ...secrets.flatMap(cookieValues), ...encoded.filter((text) => text.length >= 8)];
}

/** Sessions and refreshed tokens, which the CLI keeps in its own settings. */
export function savedSecrets(home: string, id: string): string[] {
  return ["toml", "json"].flatMap((extension) => {
    const file = `${home}/.config/${id}-pp-cli/config.${extension}`;
    try {
      // The CLI controls this folder, and could leave a link to any file of the user's.
      if (!statOf(file) || !contains(Deno.realPathSync(home), Deno.realPathSync(file))) return [];
      const values = [...(readText(file, MAX_CONFIG_BYTES) ?? "").matchAll(SAVED_SECRET)].map(([, , text = ""]) =>
        text
      );
      return values.filter((value) => value.length >= 8).flatMap((value) => [value, ...cookieValues(value)]);
    } catch {
      // The call has run, and its result must not be lost to a file that is not text.
      return [];
    }
  });
}

function cookieValues(header: string): string[] {
  return [...header.matchAll(/[= ]([^;\s]{12,})/g)].map(([, value = ""]) => value);
}

export function masked(text: string, secrets: readonly string[]): string {
  const forms = secrets.filter((secret) => secret.length >= MIN_LENGTH).flatMap((secret) => [
    secret,
    encodeURIComponent(secret.toWellFormed()),
    new URLSearchParams({ "": secret }).toString().slice(1),
    JSON.stringify(secret).slice(1, -1),
  ]);
  const longestFirst = [...new Set(forms)].sort((a, b) => b.length - a.length);
  return longestFirst.reduce((rest, form) => rest.replaceAll(form, MASK), text);
}
