import { homeDir } from "./home.ts";
import { isRecord } from "./values.ts";

const MASK = "[redacted]";
const SECRET_WORD =
  "(?:token|secret|passw(?:or)?d|pgpass|passphrase|pwd|api[_-]?key|(?:access|private|secret)[_-]?key" +
  "|credentials?|authorization|cookies?|signature)";
const SECRET_NAME = new RegExp(`${SECRET_WORD}$|[_-](?:key|pass|pw|auth|pat|dsn)$`, "i");
const VALUE = String.raw`(?:\\"[^"\n]*\\"|"[^"\n]*"|'[^'\n]*'|[^\s"'&;,}\\]+)`;

/** Each pattern's first group is kept, and the rest of its match is masked. */
const SHAPES: readonly RegExp[] = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /(:\/\/)[^\s/@:"']*:[^\s/"']*(?=@)/g,
  /(https?:\/\/)[\w-]{20,}(?=@)/g,
  /((?:authorization|cookie):[ \t]*)[^\n"'\\]+/gi,
  /(\bbearer\s+)[\w.~+/=-]{8,}/gi,
  new RegExp(String.raw`((?:${SECRET_WORD}|_(?:key|pass|auth|pat)|[?&]key)(?:\\?["'])?\s?[=:]\s?)${VALUE}`, "gi"),
  new RegExp(String.raw`(--[\w-]{0,30}${SECRET_WORD}[ \t]+)(?!-)${VALUE}`, "gi"),
  /(\s(?:-u|--user)[ =]["']?)[^\s:"']+:[^\s"']+/g,
  // A one-letter flag holds a password only for some programs.
  new RegExp(String.raw`(\b(?:mysql\w*|mariadb[\w-]*)\b[^\n|;&]{0,200}? -p)${VALUE}`, "g"),
  new RegExp(
    String.raw`(\b(?:sshpass|mongo\w*|(?:docker|podman|registry|az) login)\b[^\n|;&]{0,200}? -p ?)${VALUE}`,
    "g",
  ),
  new RegExp(String.raw`(\b(?:redis|valkey)-cli\b[^\n|;&]{0,200}? -a )${VALUE}`, "g"),
  /(\bpassword\s+)'[^'\n]*'/gi,
  /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|sk-|[sr]k_(?:live|test)_|npm_|hf_|lin_api_|AIza)[\w-]{16,}/g,
  /()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
];

/** Whether a variable, header or argument of this name probably holds a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** Whether a variable of this name holds a setting. Any other may hold a secret, whatever it is called. */
export function isHarmlessName(name: string): boolean {
  return /^(?:HOME|PWD|USER|TZ|LOG|CHROMIUM)$|(?:PORT|HOST|DATABASE|DIR|PATH|MODE|LEVEL|_ENV)$/.test(name);
}

/** Masks the `known` values, and whatever has the shape of a token, password or credential in a URL. */
export function redact(text: string, known: Iterable<string> = []): string {
  for (const secret of [...known].filter((value) => value.length >= 4).sort((a, b) => b.length - a.length)) {
    for (const form of new Set([secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])) {
      text = text.replaceAll(form, MASK);
    }
  }
  // A masked value keeps its quotes, so that JSON and shell text still parse.
  const mask = (match: string, kept: string) => {
    const quote = /^\\?["']/.exec(match.slice(kept.length))?.[0] ?? "";
    return kept + quote + MASK + quote;
  };
  return SHAPES.reduce((rest, shape) => rest.replace(shape, mask), text);
}

/** For text that will be committed or sent: `redact`, and also no connection strings or home folders. */
export function scrub(text: string): string {
  const home = homeDir();
  const clean = redact(text)
    .replace(
      /\b((?:postgres(?:ql)?|mysql|mariadb|mongodb(?:\+srv)?|rediss?|amqps?|mssql):\/\/)[^\s"'`\\]+/gi,
      `$1${MASK}`,
    );
  const withoutOwn = home && home.length > 1
    ? clean.replace(new RegExp(String.raw`(?<![\w.-])${RegExp.escape(home)}(?![\w-])`, "g"), "~")
    : clean;
  return withoutOwn.replace(/(?<![\w.-])(?:\/(?:home|Users)\/|[A-Z]:[\\/]+Users[\\/]+)[^\s\\/"'`:]+/g, "~");
}

/** Applies `clean` to every string in a JSON value, and masks the strings under secret-sounding keys. */
export function redactValue(value: unknown, clean: (text: string) => string = redact): unknown {
  if (typeof value === "string") return clean(value);
  if (Array.isArray(value)) return value.map((item) => redactValue(item, clean));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      isSecretName(key) && typeof item === "string" ? MASK : redactValue(item, clean),
    ]),
  );
}
