// What a name says about the value behind it. The hook may load this: no `node:` imports or packages here.

/** Words that name a secret, also at the end of a longer one, as in `PGPASSWORD`. */
const SECRET_WORD =
  /(?:token|secret|passw(?:or)?d|passphrase|passcode|pwd|credentials?|authorization|cookies?|(?:pg|ssh|store|key|require|db)pass|masterauth|sessi?(?:on)?id|mnemonic|authident|(?:token|activation|recovery)code)$/;
/** The kinds of key that are secret, unlike a sort key or a key on the keyboard. */
const SECRET_KEY =
  /(?:api|access|private|secret|account|auth|app|application|admin|client|consumer|certificate|deploy|encryption|functions|licen[cs]e|master|role|service|session|shared|signing|storage|subscription|write)key$/;
/** Words that name a secret in some places and something ordinary in others. */
const DOUBTFUL_WORD = /^(?:keys?|pass|pw|auth|pat|dsn|sig|signature|salt|jwt|bearer|creds|psk|otp|secrets|tokens)$/;
/** Words that mostly name a user or an identifier, but under which some programs take a token. */
const UNLIKELY_WORD = /^(?:login|session|access|refresh|encrypt)$/;
/** Last words that leave the meaning as it is, as in `secret_key_base`. */
const QUALIFIER = /^(?:base|value|string|data|text|header|b|hex|hash|raw|json|prod|production|dev|test|old|new)$/;
/** Last words that make a name one about a secret, as in `TOKEN_FILE`. */
const ABOUT =
  /^(?:file|path|dir|url|uri|endpoint|name|id|arn|type|env|var|cmd|command|helper|store|length|size|count|limit|budget|ttl|expiry|timeout|seconds|enabled|required|mode|prefix|domain|pattern|stdin|lifetime|backend|provider|algorithm|method|issuer|audience|samesite|secure)$/;
/** The shell's own folders, switches such as `--no-password`, and files. */
const LOOK_ALIKE = /^(?:(?:OLD)?PWD|pwd)$|^--no-|\.json$/;
const LOOKUP_KEY = /(?:sort|partition|foreign|cache|issue)[_-]?key$/i;

const SETTING_NAME =
  /^(?:HOME|PWD|USER|TZ|LOG|CHROMIUM)$|(?:(?<!PASS)PORT|HOST|DATABASE|DIR|PATH|MODE|LEVEL|_ENV)$|_(?:BASE_URL|CALLBACK_URL|DOMAIN|USERNAME|(?:ACCOUNT|CUSTOMER|ORGANIZATION|USER)_ID|VERSION|SANDBOX|IP)$/;

/**
 * How likely a variable, header, field or flag of this name is to hold a secret. For `maybe` and `unlikely`, the caller
 * must look at the value too.
 */
export function secrecyOf(name: string): "secret" | "maybe" | "unlikely" | undefined {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase().match(/[a-z]+/g) ?? [];
  while (QUALIFIER.test(words.at(-1) ?? "")) words.pop();
  const last = words.at(-1) ?? "";
  if (LOOK_ALIKE.test(name) || LOOKUP_KEY.test(name) || ABOUT.test(last)) return undefined;
  const namesSecret = (words: string[]) => SECRET_WORD.test(words.join("")) || SECRET_KEY.test(words.join(""));
  if (namesSecret(words)) return "secret";
  const isVariable = /^[A-Z\d]+(?:_[A-Z\d]+)+$/.test(name);
  if (isVariable && words.some((_, end) => namesSecret(words.slice(0, end)))) return "secret";
  if (UNLIKELY_WORD.test(last)) return "unlikely";
  if (!DOUBTFUL_WORD.test(last)) return undefined;
  const isHeader = /^[Xx]-|^[A-Z][a-z]+-[A-Z]/.test(name);
  const isLoginPart = /^(?:pass|pw|bearer|psk|otp)$/.test(last) && /^-|_|^PASS$/.test(name);
  return (isVariable || isHeader || isLoginPart) && !/(?:key|token)s$/.test(last) ? "secret" : "maybe";
}

/** Whether a variable, header or argument of this name may hold a secret. */
export function isSecretName(name: string): boolean {
  const secrecy = secrecyOf(name);
  // A doubtful word by itself is usually something else. An argument called `key` may be a key to press.
  return secrecy === "secret" || (secrecy === "maybe" && !/^[a-z]+$/i.test(name));
}

/** Whether a variable of this name holds a setting. Any other may hold a secret, whatever it is called. */
export function isHarmlessName(name: string): boolean {
  return SETTING_NAME.test(name);
}
