#!/bin/sh
# Starts Coplay's MCP server from this project's open Editor, and connects the two. Needs the unity CLI and curl.
# Run it before the agent starts: a harness may not retry a server that was down.
# Usage: sh tools/coplay-setup.sh [--stop]
#
# The Editor calls are those documented by https://github.com/asavs/mcp-cocktail.
# Exit status: 0 done, 1 failed, 2 bad usage, 3 something else has port 8080.
set -eu
cd "$(dirname "$0")/.."

cocktail=${COCKTAIL:-cocktail}
services=MCPForUnity.Editor.Services.MCPServiceLocator
# Keeps Git Bash from rewriting arguments that look like paths.
export MSYS_NO_PATHCONV=1

fail() { echo "$2" >&2 && exit "$1"; }
works() { "$cocktail" doctor --require "$1" >/dev/null 2>&1; }
listening() { curl --silent --noproxy '*' --max-time 2 --output /dev/null http://127.0.0.1:8080/mcp; }
closed() { ! listening; }
# The CLI's exit status says little, so each step is judged by its effect.
in_editor() { reply=$(unity command eval --json --code "$1" 2>&1) || true; }
wait_until() {
  deadline=$(($(date +%s) + ${COPLAY_WAIT_SECONDS:-60}))
  until "$@"; do
    [ "$(date +%s)" -lt "$deadline" ] || return 1
    sleep 1
  done
}

command -v "$cocktail" >/dev/null || fail 1 "Cannot find $cocktail. Set COCKTAIL to its path."

case ${1-} in
  "") ;;
  --stop)
    if closed; then echo "Nothing answers on port 8080." && exit 0; fi
    works coplay-mcp || fail 3 "Port 8080 does not serve this project, so it was left alone."
    in_editor "$services.Server.StopLocalHttpServer(); return 0;"
    wait_until closed || fail 1 "The server is still up. The Editor said: $reply"
    echo "Coplay is stopped." && exit 0
    ;;
  *) fail 2 "Usage: $0 [--stop]" ;;
esac

if works coplay-mcp; then echo "Coplay already serves this project." && exit 0; fi
"$cocktail" install coplay-mcp >/dev/null ||
  fail 3 "Port 8080 is taken, and not by a working Coplay for this project. See: cocktail install coplay-mcp"
works official-unity-cli || fail 1 "No Editor has this project open. See: cocktail doctor"

in_editor "UnityEditor.EditorPrefs.SetBool(\"MCPForUnity.UseHttpTransport\", true);
return $services.Server.StartLocalHttpServer(true);"
wait_until listening || fail 1 "The server did not start. Was uv on PATH when the Editor started? It said: $reply"

# Waiting for this task would freeze the Editor.
in_editor "var _ = $services.Bridge.StartAsync(); return 0;"
wait_until works coplay-mcp || fail 1 "The Editor did not connect. Choose Window > MCP for Unity > Connect."
echo "Coplay serves this project."
