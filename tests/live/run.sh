#!/bin/sh
# Runs the live suite, or the files named, where loopback is the only network: real clients have outside defaults.
set -eu
deno install --quiet
deno run --allow-run --allow-read --allow-write --allow-env tests/live/support/packages.ts
[ $# -gt 0 ] || set -- --parallel tests/live
as_user=""
[ "$(id -u)" = 0 ] || as_user="--map-current-user --keep-caps"
# shellcheck disable=SC2086
exec unshare --net $as_user sh -c 'ip link set lo up && exec deno task --quiet test:files "$@"' sh "$@"
