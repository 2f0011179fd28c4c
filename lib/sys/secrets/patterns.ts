// The places and forms in which secrets are written. The hook may load this: no `node:` imports or packages here.
// Every repetition is bounded or cannot start twice in one word, so that matching takes time in step with the text.
import { once } from "../values.ts";
import { isLiteral, isRandom, isSecretField, isUnlikeWords } from "./values.ts";

/** A form of secret. The group `value` is masked, or else the whole match. */
export interface Shape {
  pattern: RegExp;
  /** Says whether a match is a secret, given its group `name` and its value without quotes. Default: any literal is. */
  holds?: (name: string, value: string) => boolean;
}

const raw = String.raw;
const pattern = (source: string, flags = "") => new RegExp(source, `dg${flags}`);

/** The start of a word, which may follow an escape such as `\n` or `%20`. */
const START = raw`(?<=^|[^\w-]|\\[nrt]|%[\dA-Fa-f]{2})`;
const NAME = raw`(?<name>-{0,2}[A-Za-z_][\w.-]{0,63})`;
const QUOTE = raw`(?:\\{0,3}["'])`;
/** A quote before a space or a separator closes an earlier text, as in `grep "token=" file`. */
const QUOTED =
  raw`\\"(?![\s,;|)])[^"\n]{0,8192}?\\"|"(?![\s,;|)])(?:[^"\\\n]|\\.){0,8192}"|'(?![\s,;|)])[^'\n]{0,8192}'`;
/** A bare value ends at a comma or a bracket only where something else plainly starts. */
const BARE =
  raw`["']?[^\s"'&;,|\\=>)](?:[^\s"'&;,|\\)}\x60<]|[,)}<](?![\s"',;)}/]|$|[\w-]{1,30}[=:])|\\[^\s"'nrt|\\]){0,8192}`;
/**
 * The value is matched in a lookahead, so that the search goes on inside it. A value that is no secret may contain one:
 * `--header=X-Auth:SECRET`.
 */
const VALUE = raw`(?=(?<value>${QUOTED}|${BARE}))`;
const GAP = raw`(?:[ \t]|\\\r?\n){1,40}`;
/**
 * An operator that gives a name its value. `NAME= command`, with a space only after the `=`, does not count: it sets
 * the variable to nothing.
 */
const ASSIGNS = raw`(?:[ \t]{1,40}=[ \t]{0,40}|[ \t]{0,40}(?::=|=>|:(?!:))[ \t]{0,40}|=|%3D)`;
/** What may stand between that and the value: a header's scheme, a string's prefix, or the break before a block. */
const LEAD_IN =
  raw`(?:(?<=: ?)(?:bearer|basic|token) (?=\w)|[bfnru](?=["'][\w[])|""(?=")|!!str |[|>]-?\r?\n {1,40}|\r?\n {1,40}(?="[^"\n]{1,500}"(?!:)))?`;
/** The rest of one shell command, over continued lines and through quoted separators. */
const REST = raw`(?:'[^'\n]{0,300}'|"[^"\n]{0,300}"|\\\r?\n|[^\n|;&]){0,2000}`;
/** A quick first test, so that the slower `secrecyOf` runs only on names that contain one of these fragments. */
const PROMISING =
  raw`(?=[\w.-]{0,64}?(?:tok|sec|pas|pw|key|auth|cred|cook|sess|sig|pat|dsn|salt|jwt|bear|psk|otp|mnem|login|access|refresh|encrypt|code))`;
const FIELD = raw`${START}${PROMISING}${NAME}`;
/** The rest of an address, after its host. */
const ROUTE = raw`(?<value>[^\s"'\x60<>\\)]+)`;
/** In source code, what follows `token =` is a call, a list or a field far more often than a secret. */
const CODE =
  raw`[[{]|[\w.]{1,60}[([][\w.]{0,60}["')\],]|(?:process|os|self|this|config|settings|env|req|args|secrets|var)\.\w`;

const isLogin = (_: string, value: string) =>
  /^[^:]*:(?!\/\/)./.test(value) && !/^\d+:\d+$|^root:root$/.test(value) &&
  isLiteral(value.replace(/^[^:]*:/, "")) && !value.startsWith("$(");

/** A secret that its name gives away. */
const named = (): Shape[] => [
  // NAME=VALUE, "name": "value", name => 'value', and a header. `PASS:` is a test's verdict, and an
  // unexpected token a parser's.
  {
    pattern: pattern(
      raw`${FIELD}(?!(?<=(?-i:\bPASS)|unexpected token):)(?:${QUOTE}\]?|\*\*)?${ASSIGNS}${LEAD_IN}(?!${CODE})${VALUE}`,
      "i",
    ),
    holds: isSecretField,
  },
  // --name VALUE, also as two items of a list.
  {
    pattern: pattern(raw`(?=-)${FIELD}(?:${GAP}|${QUOTE},\s{0,40}(?=${QUOTE}))(?!${QUOTE}?-|\d?[<>])${VALUE}`, "i"),
    holds: isSecretField,
  },
  // config set NAME VALUE, and the like in shells and Dockerfiles.
  {
    pattern: pattern(
      raw`\b(?:setx?|setenv|config|env)(?: --?[\w-]{1,20}){0,3} ["']?(?:\S{0,100}:)?${FIELD}["']? (?!-|\d?[<>])${VALUE}`,
      "i",
    ),
    holds: isSecretField,
  },
  // <name>VALUE</name>, setName("VALUE") and ("name", "VALUE").
  { pattern: pattern(raw`<${FIELD}>(?<value>[^<\n]{1,8192})</`, "i"), holds: isSecretField },
  {
    pattern: pattern(raw`${FIELD}(?:\(|(?<=\(["'][\w.#-]{1,64})["'], ?)(?=["'])${VALUE}`, "i"),
    holds: (name, value) => isSecretField(name, value) && (/password/i.test(name) || isUnlikeWords(value)),
  },
  // A pair of fields, as in a pod's variables: name: NAME, value: VALUE.
  {
    pattern: pattern(raw`\b(?:name|key)["']? ?[=:] ?["']?${FIELD}["']?,?\s{1,40}["']?value["']? ?[=:] ?${VALUE}`, "i"),
    holds: isSecretField,
  },
  // Any variable or flag but an identifier's, and the code of an OAuth redirect, when the value is random.
  {
    pattern: pattern(raw`(?:${START}[A-Z][A-Z\d_]{1,63}(?<!ID|SHA|HASH)|[?&]code)=["']?(?<value>[\w+/-]{12,8192}=*)`),
    holds: (_, value) => isRandom(value) && !value.startsWith("/"),
  },
  {
    pattern: pattern(raw`\s-[\w.-]{1,64}(?<!id|sha|hash)[ =]["']?(?<value>\w[\w+-]{19,8192}=*)(?![\w./-])`, "i"),
    holds: (_, value) => isRandom(value),
  },
  // In a sentence or a table, where only an odd value tells a secret from the next word.
  {
    pattern: pattern(
      raw`${FIELD}(?: is| was| provided| \|)?:?[ \t]{1,40}(?=(?<value>["']?[\w+/!@#%^*~][\w+/=!@#$%^*~.-]{0,8192}(?<!\.)))`,
      "i",
    ),
    holds: (name, value) =>
      isSecretField(name, value) && isUnlikeWords(value) &&
      (/passw|requirepass/i.test(name) || /^[^/]{16,}$/.test(value) || value.length >= 12 && isRandom(value)),
  },
];

/** A secret that a protocol or a language gives a fixed place. */
const placed = (): Shape[] => [
  { pattern: pattern(raw`-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[^]*?(?:-----END [A-Z\d ]{0,40}-----|$)`) },
  { pattern: pattern(raw`:\\?/\\?/(?<value>[^\s/@:"']{0,200}:[^\s/"']{1,500})@`), holds: isLogin },
  { pattern: pattern(raw`https?://(?<value>[\w-]{20,500})@`) },
  { pattern: pattern(raw`${START}(?<value>[\w.-]{1,64}:[^\s"'/]{1,200})@(?:tcp|unix)\(`), holds: isLogin },
  {
    pattern: pattern(raw`(?:authorization|cookie):[ \t]{0,40}(?<value>[^\s"'\\][^\n"'\\]*)`, "i"),
    holds: (_, value) => isSecretField("cookie", value),
  },
  {
    pattern: pattern(raw`\b(?<name>bearer|basic)[ \t]{1,40}(?<value>[\w.~+/=-]{8,})`, "i"),
    holds: (name, value) => isUnlikeWords(value) || name === "Bearer" && !/^[a-z]+\.?$/.test(value),
  },
  { pattern: pattern(raw`\s(?:--(?:\w{1,20}-)?(?:user|auth|login|creds)|-auth)[ =]${VALUE}`), holds: isLogin },
  // After `-u`, the second of two names may also be a group, as in `docker run -u app:staff`.
  {
    pattern: pattern(raw`\s-[uU] ${VALUE}`),
    holds: (name, value) => isLogin(name, value) && isUnlikeWords(value.replace(/^[^:]*:/, "")),
  },
  // Whatever the program, `-p` right after a user's name is a password, unless it reads as a port or a word.
  { pattern: pattern(raw`\s-[uU] \S{1,100} -[pP] ${VALUE}`), holds: (_, value) => isSecretField("pass", value) },
  // Tokens of SonarQube, 1Password and Bitwarden, under names that elsewhere hold none.
  { pattern: pattern(raw`(?:sonar\.login|\b(?:OP|BW)_SESSION\w{0,64})=${VALUE}`) },
  { pattern: pattern(raw`\b(?:password|identified (?:with \w{1,40} )?by)\s{1,40}(?=['"]|\\")${VALUE}`, "i") },
  { pattern: pattern(raw`(?:\bauth ?= ?|BasicAuth|\.(?:auth|login))\(["'][^"'\n]{0,100}["'], ?${VALUE}`) },
  { pattern: pattern(raw`\bIDENTIFIED BY (?!PASSWORD )${VALUE}`) },
  { pattern: pattern(raw`\bset password for \S{1,100} ?= ?${VALUE}`, "i") },
  { pattern: pattern(raw`\blogin\s{1,40}\S{1,100}\s{1,40}password[ \t]${VALUE}`) },
  // Whoever has a webhook's address can post to it.
  {
    pattern: pattern(
      raw`https?://(?:hooks\.[\w.-]{1,60}|[\w.-]{1,100}(?:/[\w.-]{1,40}){0,3}?/(?:incoming)?(?:web)?hook(?:s|b2)?)/${ROUTE}`,
      "i",
    ),
    holds: (_, value) =>
      isLiteral(value) && /(?=[\w-]{0,40}[\dA-Z])[\w-]{16}/.test(value) && !/\.[a-z]{2,4}$/.test(value),
  },
  { pattern: pattern(raw`https?://hooks\.[\w.-]{1,60}/(?:services|hooks|workflows|triggers)/${ROUTE}`) },
  {
    pattern: pattern(
      raw`web_?hook(?:[_-]?ur[il])?${QUOTE}?(?:${ASSIGNS}| )${QUOTE}?https?://[^\s/]{1,200}/${ROUTE}`,
      "i",
    ),
  },
  { pattern: pattern(raw`jdbc:oracle:\w{1,10}:\w{1,64}/(?<value>[^\s@]{1,200})@`) },
  // A secret that is piped or typed into a program that asks for one.
  {
    pattern: pattern(
      raw`\b(?:echo|printf|cat <<<)(?: -[ne]{1,2}| ["']?%s(?:\\n)?["']?)? (?<value>${QUOTED}|[^\s|;&"']{1,8192}) ?\|\s{0,40}(?=[^\n|;&]{0,300}?(?:--(?:password|token|passphrase)-(?:stdin|fd)|--with-(?:token|api-key)|(?<=sudo (?:-\w )?)-S|\b(?:ch)?passwd\b|\bsecrets? (?:set|put|create)|\blogin\b))`,
    ),
  },
  {
    pattern: pattern(
      raw`(?:-stdin|--with-token|sudo -S|\bsecrets? (?:set|put|create))\b[^\n|;&<]{0,200}<<(?:< ?|-? ?["']?\w{1,20}["']?\r?\n)${VALUE}`,
    ),
  },
];

/** The prefixes that services give their tokens, so that scanners can find them. */
const TOKEN_PREFIXES = raw`
  gh[pousr]_ github_pat_ gl(?:pat|ptt|rt|dt|cbt|oas|ft|soat|agent)- glsa_ glc_ xox[a-z][-.] xapp- sk- [sr]k_(?:live|test|prod)_
  whsec_ npm_ pypi-Ag rubygems_ hf_ lin_(?:api|oauth)_ AIza ya29\. GOCSPX- 1//0 shp(?:at|ca|pa|ss)_ do[opr]_v1_ dckr_[po]at_
  hv[sbr]\. SG\. gsk_ xai- pplx- r8_ ntn_ secret_ figd_ sbp_ sb_secret_ nfp_ vc[pikar]_ tskey- ops_eyJ dp\.(?:pt|st|sa|ct)\.
  pul- PMAK- NRAK- sntry[su]_ ATATT ATBB sq0(?:atp|csp)- xkeysib- pscale_(?:tkn|pw|oauth)_ ph[xs]_ lsv2_ tvly- fo1_ fm[12][ar]?_
  pat-(?:na|eu)1- sq[apu]_ AGE-SECRET-KEY-
`.trim().split(/\s+/).join("|");

/** A secret that is known by its own form, wherever it stands. */
const tokens = (): Shape[] => [
  {
    pattern: pattern(raw`${START}(?:${TOKEN_PREFIXES})(?<name>[\w-]{16,}(?:\.[\w-]{16,})*)`),
    // Names such as `npm_config_registry` and `secret_scanning_alerts` start in the same ways.
    holds: (rest) => /\d|[a-z][A-Z]|[A-Za-z]{16}/.test(rest) && !/^[a-z]+(?:[_-][a-z]+\d?){2,}$/.test(rest),
  },
  {
    pattern: pattern(
      raw`${START}(?:(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}|(?:SK|dapi|key-)[\da-f]{32}(?:-\d)?|[\da-f]{32}-us\d\d?)\b`,
    ),
  },
  // A JSON Web Token, and the tokens of Telegram, Microsoft Entra and Terraform.
  { pattern: pattern(raw`${START}eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`) },
  {
    pattern: pattern(
      raw`(?<!\d)\d{8,10}:AA[\w-]{30,}|${START}(?:[\w.~-]{3}\dQ~[\w.~-]{30,}|\w{14}\.atlasv1\.[\w-]{40,})`,
    ),
  },
  // Any other long random text, unless it says that it is a checksum.
  {
    pattern: pattern(raw`(?<![A-Za-z\d+/]|sha\d{1,3}[-:]|h1:)[A-Za-z\d+/]{40,}={0,2}`),
    holds: (_, value) => isRandom(value) && !/(?:^|\/)[a-z]{3,}\//.test(value),
  },
  { pattern: pattern(raw`(?<![A-Za-z\d]|sha\d{1,3}[-:]|h1:)[A-Za-z\d]{32,}`), holds: (_, value) => isRandom(value) },
];

/** They are slow to make, and most runs of the hook need none. */
export const shapes = once((): readonly Shape[] => [...named(), ...placed(), ...tokens()]);

const CURL = raw`curl(?:\.exe)?`;

/** Short flags and bare arguments, which hold a secret only in a command of some programs. */
export const shapesInCommands = once(() => inCommands().map(shapeInCommand));

const inCommands = (): InCommand[] => [
  [CURL, raw`-[A-Za-z]{0,6}?[uU] ?`, isLogin],
  // An API key as the user's name, with no password.
  [CURL, raw`(?:-[A-Za-z]{0,6}?u|--user) `, (_, value) => /^[^:]+:$/.test(value) && isLiteral(value)],
  [CURL, raw`(?:-E|--cert) [^\s:]{2,200}:`],
  [CURL, raw`-b `, (_, value) => isLiteral(value.replace(/^[^=]*=?/, ""))],
  ["https?|xh", "-a ", isLogin],
  [raw`mysql\w*|mariadb[\w-]*|7za?|(?:un)?rar`, "-p"],
  [raw`sshpass`, raw`(?<=sshpass )-p ?`],
  [
    raw`mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|registry|az|oc|cf|oras|skopeo) login|cqlsh|cypher-shell|twine|user(?:add|mod)|vsce|ovsx|altool|security \w+-keychain`,
    "-p ?",
  ],
  ["sqlcmd|bcp|ipmitool|(?:un)?zip|mosquitto_[ps]ub|security import", "-P ?"],
  ["(?:redis|valkey)-cli", "(?:-a|AUTH|auth) "],
  [raw`ldap(?:search|add|modify|delete|whoami|passwd)|security add-\w+-password`, "-w ?"],
  ["ssh-keygen", "-[NP] "],
  ["openssl", raw`(?:-k |-pass(?:in|out)? pass:)`],
  ["htpasswd", raw`-\w{0,4}b\w{0,4} (?:\S+ ){1,2}(?=\S+\s*$)`],
  ["smbclient", raw`-U ?[\w\\/.-]+%`],
  ["sqlplus", raw`\w+/`],
  ["gh secret set", "(?:-b|--body)[ =]?"],
  ["secrets set|vault kv (?:put|patch)", raw`\w+=`],
  ["user-secrets set|pulumi config set --secret|wpa_passphrase", raw`(?<=(?:secrets set|--secret|passphrase) )\S+ `],
  ["op|bw", "--session[ =]"],
  ["ssm put-parameter|keyvault secret set", "--value[ =]"],
  ["create secret", raw`--from-literal[ =]["']?[\w.-]+=`],
  ["nuget push", "-k "],
  ["poetry config", raw`(?:pypi-token\.\S+|http-basic\.\S+ \S+) `],
  ["composer config", raw`(?:(?:git\w+-(?:oauth|token)|bearer)\.\S+|http-basic\.\S+ \S+) `],
  ["bundle config", raw`(?<=\.\w{2,20} )`, isLogin],
  ["mc alias set", raw`https?://\S+ \S+ `],
  ["rabbitmqctl", raw`(?:add_user|change_password) \S+ `],
  ["mysqladmin|nmcli", "password "],
  [raw`w?x?freerdp\d?`, "/p:"],
  ["lftp", raw`-u [\w.@-]+,`],
  ["net use", raw`/user:\S+ (?!/)`],
  ["doctl|vercel|codecov|influx", "-t "],
  [raw`snmp\w+`, "-[cAX] "],
  ["signtool", "/p "],
  ["gitlab-runner register", "-r "],
  [
    raw`vault login|operator unseal|(?:add-|ngrok )authtoken|(?:cargo|wandb) login|snyk auth|nuget setapikey`,
    // Any word but the subcommand itself, a flag or a setting.
    raw`(?<!^\w+ )(?!-|\w+=)`,
  ],
  ["ConvertTo-SecureString", raw`(?:-String )?(?=["'])`],
];

type InCommand = [programs: string, before: string, holds?: Shape["holds"]];

const shapeInCommand = ([programs, before, holds]: InCommand): Shape & { command: RegExp } => ({
  command: pattern(raw`${START}(?:${programs})(?=\s)${REST}`),
  pattern: pattern(raw`\s${before}(?!-|\d?[<>])${VALUE}`),
  holds,
});
