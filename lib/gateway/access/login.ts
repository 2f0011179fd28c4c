// Cookie login: the one run outside the sandbox, since it reads the browser's profile.
import { dirname, join } from "node:path";
import { CocktailError } from "../../sys/errors.ts";
import { homeDir } from "../../sys/home.ts";
import { within } from "../../sys/promises.ts";
import { start } from "../../sys/process.ts";
import { exists } from "../../sys/read.ts";
import { makeLink, remove } from "../../sys/write.ts";
import { materialize } from "../binary.ts";
import type { Api } from "../catalog/registry.ts";
import type { Gateway } from "../gateway.ts";
import { pathsOf, privateFolder } from "../store.ts";
import { inHomeOf } from "./accounts.ts";
import { type Credentials, intactCredentials, saveCredentials } from "./credentials.ts";

const TIMEOUT_MS = 600_000;
const BROWSER_FOLDERS = [
  ".config/google-chrome",
  ".config/chromium",
  "Library/Application Support/Google/Chrome",
  "Library/Keychains",
];
/** What a cookie reader needs to find the desktop's keyring. */
const DESKTOP = ["PATH", "TERM", "LANG", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"];

/** Runs the CLI's own flow on the caller's terminal. The caller must have the user's consent. */
export async function browserLogin(gateway: Gateway, api: Api): Promise<Credentials> {
  const old = intactCredentials(gateway, api.id);
  await materialize(gateway, api);
  // The browser may be signed in to any account, so the login starts in an empty home. First the old one is claimed.
  const login = crypto.randomUUID();
  await inHomeOf(gateway, api.id, old, () => {});
  await inHomeOf(gateway, api.id, { ...old, login }, () => runLogin(gateway, api));
  return await saveCredentials(gateway, api.id, { env: {}, session: true, login });
}

async function runLogin(gateway: Gateway, api: Api): Promise<void> {
  const { binary, home } = pathsOf(gateway, api.id);
  privateFolder(home);
  const userHome = homeDir() ?? home;
  // HOME is the API's own, so that the session lands where calls will look. Links lend it the browser meanwhile.
  const lent = BROWSER_FOLDERS.filter((folder) => exists(join(userHome, folder)) && !exists(join(home, folder)));
  try {
    for (const folder of lent) {
      privateFolder(dirname(join(home, folder)));
      makeLink(join(home, folder), join(userHome, folder));
    }
    const desktop = Object.entries(gateway.env).filter(([name]) => DESKTOP.includes(name));
    await using child = start([binary, "auth", "login", "--chrome"], {
      cwd: home,
      clearEnv: true,
      env: { ...Object.fromEntries(desktop), HOME: home, PYTHONUSERBASE: join(userHome, ".local") },
      stdin: "inherit",
      stdout: "inherit",
      stderr: "inherit",
    });
    const status = await within(child.process.status, TIMEOUT_MS);
    if (!status?.success) {
      const why = status ? `exited with ${status.code}` : "took too long";
      throw new CocktailError("login_failed", `The login of ${api.id} ${why}`, {
        hint: "Sign in to the site in Chrome, then try again",
        detail: { api: api.id },
      });
    }
  } finally {
    for (const folder of lent) remove(join(home, folder));
  }
}
