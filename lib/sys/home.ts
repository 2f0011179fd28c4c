export function homeDir(): string | undefined {
  return Deno.env.get(Deno.build.os === "windows" ? "USERPROFILE" : "HOME") || undefined;
}

/** The folder that a variable names. A leading `~` is the home: a `.env` file or a quoted value leaves it unexpanded. */
export function folderNamedBy(variable: string): string | undefined {
  const folder = Deno.env.get(variable) || undefined;
  if (!folder || !startsWithTilde(folder)) return folder;
  const home = homeDir();
  return home && home + folder.slice(1);
}

export function startsWithTilde(path: string): boolean {
  return /^~(?:[\\/]|$)/.test(path);
}

/**
 * The path of one of the user's settings files, in parts: a folder that should already exist, then each name below it.
 */
export function userConfigPath(file: string): string[] | undefined {
  const [config, home] = [folderNamedBy("XDG_CONFIG_HOME"), homeDir()];
  return config ? [config, "cocktail", file] : home ? [home, ".config", "cocktail", file] : undefined;
}

/** Where cocktail keeps what must stay out of git: the journal, lessons, sessions and caches. */
export function userStateDir(): string {
  const home = homeDir();
  const base = folderNamedBy("XDG_STATE_HOME") || Deno.env.get("LOCALAPPDATA") ||
    (home ? `${home}/.local/state` : Deno.env.get("TMPDIR") || "/tmp");
  return `${base}/cocktail`;
}

/** `COCKTAIL_OFF=1` silences the guard for one run of an agent, as a trial needs in order to measure it. */
export function guardIsOffByEnvironment(): boolean {
  return Deno.env.get("COCKTAIL_OFF") === "1";
}
