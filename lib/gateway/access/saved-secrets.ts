// Sessions and refreshed tokens, which a CLI keeps in files of its own.
import { join, relative } from "node:path";
import { isWithin, realPath } from "../../sys/paths.ts";
import { exists, readText, statOf } from "../../sys/read.ts";
import { isSecretName } from "../../sys/secrets/mod.ts";
import { remove, writeAtomic } from "../../sys/write.ts";
import { privateFolder } from "../store.ts";

const MAX_FILE_BYTES = 2 ** 20;
const MIN_LENGTH = 8;
/** A name and its quoted value, in TOML or in JSON. */
const SETTING = /\b([\w-]{1,60})"?\s*[=:]\s*(["'])(.+?)\2/g;
/** What the CLIs call a whole login or a cookie's content, beside the usual names. */
const LOGIN = /(?:key|auth|header|session|^value)$/i;

export function savedSecrets(home: string, id: string): string[] {
  return loginFiles(home, id).flatMap((file) => {
    try {
      return [...(readText(file, MAX_FILE_BYTES) ?? "").matchAll(SETTING)].flatMap(([, name = "", , value = ""]) =>
        (isSecretName(name) || LOGIN.test(name)) && value.length >= MIN_LENGTH ? value : []
      );
    } catch {
      // The call has run, and its result must not be lost to a file that is not text.
      return [];
    }
  });
}

/** Files of a login, by their paths in the API's home. */
type Login = { path: string; content: Uint8Array }[];

/** Removes the CLI's login from its home, and gives it. */
export function takeLogin(home: string, id: string): Login {
  const files = loginFiles(home, id);
  const login = files.filter((file) => statOf(file)?.isFile)
    .map((file) => ({ path: relative(home, file), content: Deno.readFileSync(file) }));
  files.forEach(remove);
  return login;
}

export function putLogin(home: string, login: Login): void {
  for (const { path, content } of login) {
    const file = join(privateFolder(home), path);
    if (liesIn(home, file)) writeAtomic(file, content, { mode: 0o600 });
  }
}

/** Older CLIs keep a login among their settings, and newer ones beside their data. */
function loginFiles(home: string, id: string): string[] {
  const [settings, data] = [`.config/${id}-pp-cli`, `.local/share/${id}-pp-cli`];
  return [`${settings}/config.toml`, `${settings}/config.json`, `${data}/credentials.toml`, `${data}/cookies.json`]
    .map((file) => join(home, file)).filter((file) => liesIn(home, file) && exists(file));
}

/** The CLI controls its home, and could leave a link there to any file of the user's, or one that leads nowhere. */
function liesIn(home: string, file: string): boolean {
  try {
    return isWithin(realPath(home), realPath(file));
  } catch {
    return false;
  }
}
