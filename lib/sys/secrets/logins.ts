// Takes people's login names out of text.
import { perCaller } from "../caller.ts";
import { homeDir } from "../home.ts";
import { MASK } from "./values.ts";
import { once } from "../values.ts";

const raw = String.raw;

/** Names that many machines share. They identify nobody, and are ordinary words in other paths. */
const SHARED_NAME =
  /^(?:.{0,2}|root|admin|users?|home|guest|dev|tests?|tmp|app|src|git|node|deno|build|runner|ubuntu|debian|docker|vscode|postgres|agent|claude|codex)$/i;

/** A separator, which JSON may have escaped and an address encoded. */
const SLASH = raw`(?:\\?/|\\{1,2}|%2F|%5C)`;
/** Where a full path can start: not inside a word, though it may follow a flag's letter or an escape such as `\n`. */
const START = raw`(?<=^|[^\w.~\\)\]}*-]|\\[nrt]|(?:^|\s)-[A-Za-z])`;
const NAME = raw`(?:\[redacted\]|[^\s\\/"'\x60:;,|&<>()[\]{}$*%]+)`;
/** What may stand before the folder of all homes: a drive as WSL, Cygwin or Git Bash shows it, or another volume. */
const MOUNT =
  raw`(?:(?:/mnt|/cygdrive)?/[a-z]|/var|/usr|/export|/nfs|/nas|/data|/gpfs|/lustre|/System/Volumes/Data|/Volumes/[^\s/]+)`;

/** They are slow to make, and most runs of the hook need none. */
const homes = once(() => [
  new RegExp(raw`${START}\\{2,4}wsl[$.\w]*\\+[\w.-]+\\+home\\+${NAME}`, "g"),
  new RegExp(raw`${START}${MOUNT}?(?:\\?/|%2F)(?:home|Users)${SLASH}(?!(?:Shared|linuxbrew)\b)${NAME}`, "g"),
  new RegExp(raw`(?<![\w~/.-])~[A-Za-z_][\w.-]*(?=/)`, "g"),
]);

/** A login name may be a first name and a surname. The letters of all scripts make this the slowest to compile by far. */
const windowsHome = once(() =>
  new RegExp(raw`${START}[A-Za-z]:${SLASH}[Uu]sers${SLASH}${NAME}(?: \p{Lu}\p{L}*(?=[\\/"']))?`, "gu")
);
const MAY_HOLD_WINDOWS_HOME = new RegExp(`:${SLASH}[Uu]sers`);

/**
 * The user's name within a folder's name: `-home-ann-shop`, as harnesses name a project's folder, or `pytest-of-ann`.
 */
const NAMED_AFTER_USER = new RegExp(
  raw`(?<=(?:[\\/]--?|\w--|-mnt-[a-z]-)(?:Users|home)-)[^\W_]+|(?<=(?:^|[\s"'=])-(?:Users|home)-)[^\W_]+(?=-)|` +
    raw`(?<=\b(?:pytest-of-|hsperfdata_))${NAME}`,
  "g",
);

interface OwnPatterns {
  home?: RegExp;
  names?: RegExp;
}

const own = perCaller(ownPatterns);

/**
 * A home folder becomes `~`, so that the path still leads to the same place. Elsewhere the name is masked. This user's
 * own name is also found in any full path, and wherever a command or its output plainly names a user.
 */
export function withoutLogins(text: string): string {
  const { home, names } = own();
  const patterns = [...home ? [home] : [], ...MAY_HOLD_WINDOWS_HOME.test(text) ? [windowsHome()] : [], ...homes()];
  const withTildes = patterns.reduce((rest, pattern) => rest.replace(pattern, "~"), text);
  return (names ? withTildes.replace(names, MASK) : withTildes).replace(NAMED_AFTER_USER, MASK);
}

function ownPatterns(): OwnPatterns {
  const folders = homeDir()?.replace(/[\\/]+$/, "").split(/[\\/]/) ?? [];
  const logins = [folders.at(-1), ...["USER", "LOGNAME", "USERNAME"].map((name) => Deno.env.get(name))]
    .filter((name): name is string => name !== undefined && !SHARED_NAME.test(name));
  // A harness writes the dots and spaces of a name as dashes.
  const spellings = new Set(logins.flatMap((name) => [name, name.replace(/[^A-Za-z\d]/g, "-")]));
  const name = `(?:${[...spellings].map(RegExp.escape).join("|")})`;
  const homes = [
    ...folders.length > 1 ? [`${START}${folders.map(RegExp.escape).join(SLASH)}`] : [],
    ...logins.length > 0 ? [raw`(?<![\w~])~${name}`] : [],
  ];
  const inFullPath = raw`(?<=(?:^|[\s"'=:(])(?:[A-Z]:|~)?[\\/][^\s\\/]{1,100}[\\/](?:[^\s"']{0,300}[\\/_.-])?)`;
  const asUser =
    raw`(?<=(?:\buser(?:name)?|\blogname|\bowner|\brole|\s-u|\bchown(?: -\w+)?)["']?[ =:]{1,2}["']?|\s-u|\bu?g?id=\d{1,10}\(|^[-dl][-rwxst]{9}\S? {1,9}\d{1,9} (?:\S{1,40} {1,9})?)`;
  return {
    home: homes.length > 0 ? new RegExp(raw`(?:${homes.join("|")})(?![\w-]|\.\w)`, "gi") : undefined,
    names: logins.length > 0
      ? new RegExp(
        raw`(?=${name})(?:(?:${inFullPath}|(?<=[\\/-](?:Users|home)[\\/-])|${asUser})${name}(?![^\W_])|(?<![\w./-])${name}(?=@[a-z\d[]))`,
        "gim",
      )
      : undefined,
  };
}
