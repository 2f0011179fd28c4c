#!/bin/sh
# doctor's check of a browser CLI: starts a browser in a session of its own, asks it something, and closes it.
# Usage: sh tools/probe-browser.sh playwright-cli|agent-browser
set -eu

case ${1-} in
  playwright-cli | agent-browser) cli=$1 ;;
  *) echo "Usage: $0 playwright-cli|agent-browser" >&2 && exit 2 ;;
esac

# Both CLIs keep a daemon. Should this script be killed before it can close its own, the daemon leaves when idle.
idle_ms=8000
scratch=$(mktemp -d)
session=cocktail-$$
finish() {
  # With a browser named that cannot start, agent-browser's `close` fails too.
  unset AGENT_BROWSER_EXECUTABLE_PATH
  "$cli" --session "$session" close >/dev/null 2>&1 || true
  rm -rf "$scratch"
}
trap finish EXIT
trap 'exit 1' HUP INT TERM

if [ "$cli" = playwright-cli ]; then
  export PLAYWRIGHT_MCP_OUTPUT_DIR="$scratch" XDG_CACHE_HOME="$scratch"
  if playwright-cli --session "$session" open --idle-timeout "$idle_ms" >"$scratch/said" 2>&1; then
    grep "Page URL" "$scratch/said"
  else
    # The cause comes after a stack trace and a general error.
    grep -i -m 1 -E "executable|sandbox.*(fail|support)" "$scratch/said" >&2 || cat "$scratch/said" >&2
    exit 1
  fi
else
  export AGENT_BROWSER_SOCKET_DIR="$scratch" AGENT_BROWSER_IDLE_TIMEOUT_MS="$idle_ms"
  [ -z "${CHROMIUM-}" ] || export AGENT_BROWSER_EXECUTABLE_PATH="$CHROMIUM"
  agent-browser --session "$session" get url
fi
