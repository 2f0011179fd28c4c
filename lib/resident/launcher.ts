// The shell script that is installed as the `cocktail` command. Where there is bash, it relays the hook's events to the
// resident process. `connection.ts` is the other end.
import { findOnPath } from "../sys/on-path.ts";
import { splitPath } from "../sys/paths.ts";
import { exists } from "../sys/read.ts";
import { fingerprint, shellQuote } from "../sys/text.ts";
import { VERSION } from "../sys/version.ts";
import { replaceFile } from "../sys/write.ts";

const OUT_OF_DELETED_FOLDER = `
# Deno cannot start in a folder that was deleted. The hook must still judge its call, so it moves to the nearest folder
# that is left. Any other command would then act on the wrong folder. The first test spares the usual case a process.
if ! [ . -ef "/.$PWD" ] && ! env pwd -P >/dev/null 2>&1; then
  if [ "$1" != check ]; then
    printf '%s\\n' 'error[no_folder]: The current folder was deleted' '  hint: Change to a folder that exists' >&2
    exit 1
  fi
  up=..
  until left=$({ cd -P "$up" && env pwd -P; } 2>/dev/null) || [ \${#up} -gt 100 ]; do up=$up/..; done
  cd "\${left:-/}" 2>/dev/null
fi
`;

// The relay must run in bash 3.2, and starts no process unless it falls back. Its variables have a prefix, since they
// would replace the caller's of the same name. bash reads a script one command at a time, so the connection comes first:
// the resident process wakes while the rest is read.
const relay = (id: string) => `
relay_file= relay_payload= relay_silent= relay_draft=
case $#:$1:$2:$4$6 in
  1:check:: | 3:check:--harness: | 3:check:--traps: | \\
    5:check:--harness:--traps | 5:check:--harness:--only | 5:check:--harness:--requires | \\
    7:check:--harness:--traps--requires | 7:check:--harness:--only--requires)
    [[ ! -t 0 && (\${CI:-0} == 0 || $CI == false) && $COCKTAIL_RESIDENT != 0 && -z $TF_BUILD$COCKTAIL_STATE_DIR ]] &&
      relay_file=\${XDG_STATE_HOME:-\${LOCALAPPDATA:-$HOME/.local/state}}/cocktail/resident/${id}
esac

# Connect if the resident process is this user's, is alive, and sees the same files.
if [[ $relay_file == /* && -O $relay_file && . -ef /.$PWD ]] &&
  read -r relay_pid relay_port relay_key relay_proof <"$relay_file" && kill -0 "$relay_pid" &&
  [[ /proc/self/ns/mnt -ef /proc/$relay_pid/ns/mnt || ! -e /proc/self/ns/mnt ]] &&
  command exec 3<>"/dev/tcp/127.0.0.1/$relay_port"; then
  trap '' PIPE
  echo "$relay_key" >&3
  relay_silent=$relay_pid
fi 2>/dev/null

if [[ -n $relay_silent ]]; then
  # -N reads in blocks, and came with bash 4.1.
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] > 400)); then relay_flag=-N; else relay_flag=-n; fi
  if IFS= LC_ALL=C read -r -d '' $relay_flag 100000 relay_payload; then
    # A longer payload is not sent, since the write could block for ever.
    read -r -t 1 -u 3 $relay_flag 1 relay_word && relay_silent=
  elif read -r -t 1 -u 3 $relay_flag \${#relay_proof} relay_word && [[ $relay_word == "$relay_proof" ]]; then
    { export -p && printf '\\0%s' "$PWD" "$2" "$3" "$4" "$5" "$relay_payload" ''; } >&3
    while read -r -t 1 -u 3 relay_word relay_text; do
      case $relay_word in
        draft) relay_draft=$relay_text && echo >&3 ;;
        answer) [[ -z $relay_text ]] || printf '%s\\n' "$relay_text"; exit 0 ;;
        *) relay_silent= && break ;;
      esac
    done
  fi
  exec 3>&-
fi 2>/dev/null
`;

const FALL_BACK = `
if [[ -n $relay_file ]]; then
  export COCKTAIL_RELAY_FILE=$relay_file COCKTAIL_RELAY_LAUNCHER=$0
  export COCKTAIL_RELAY_SILENT=$relay_silent COCKTAIL_RELAY_DRAFT=$relay_draft
  if [[ -n $relay_payload ]]; then
    { printf %s "$relay_payload" && command -p cat; } 2>/dev/null | start "$@"
    exit
  fi
elif [[ $1 == resident ]]; then
  # A harness waits until the pipes that it gave the hook are closed.
  for relay_fd in /dev/fd/*; do [[ \${relay_fd##*/} == [012*] ]] || eval "exec \${relay_fd##*/}>&-"; done
fi
`;

/** A command as its words, or as a line that is quoted for the shell already. */
type Start = readonly string[] | string;

/** The script for the command `name`, which starts `argv`. `bash` is that program's path, or false to do without. */
export function launcher(name: string, argv: Start, bash: string | false = findBash()): string {
  const command = typeof argv === "string" ? argv : argv.map(shellQuote).join(" ");
  const start = `\nstart() { COCKTAIL_INVOKED_AS=${shellQuote(name)} DENO_NO_UPDATE_CHECK=1 exec ${command} "$@"; }\n`;
  // Each installation has a resident process of its own. With -p, bash loads no file or function from the environment.
  const id = fingerprint(VERSION + command + relay(""));
  const parts = bash
    ? [`#!${bash} -p`, relay(id), OUT_OF_DELETED_FOLDER, start, FALL_BACK]
    : ["#!/bin/sh", OUT_OF_DELETED_FOLDER, start];
  return `${parts.join("")}start "$@"\n`;
}

/** A link at this path, as to one of the Python tools, is replaced and not written through. */
export function writeLauncher(path: string, argv: Start, mode = 0o755): void {
  replaceFile(path, launcher(splitPath(path)[1], argv), mode);
}

function findBash(): string | false {
  if (Deno.build.os === "windows") return false;
  const bash = exists("/bin/bash") ? "/bin/bash" : findOnPath("bash") ?? "";
  // A script's first line cannot quote a path.
  return /^\/\S+$/.test(bash) && bash;
}
