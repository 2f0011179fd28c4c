#!/usr/bin/env bash
# Runs doctor and the rules' examples, writes the job summary, and annotates what failed.
set -uo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
PATH=$work/bin:$PATH

version=${INPUT_VERSION:-}
if [ -n "$version" ] && [ "$version" != source ]; then
  release=download/v${version#v}
  [ "$version" = latest ] && release=latest/download
  from=${COCKTAIL_RELEASE_URL:-$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/$release}
  sh "$here/../../../.ci/release/install.sh" --from "$from" --dir "$work/bin" || exit 2
elif [ -n "$version" ] || ! command -v cocktail >/dev/null; then
  deno=(deno)
  command -v deno >/dev/null || deno=(npx --yes deno@2)
  (cd "$here/../../.." && "${deno[@]}" task --quiet install --prefix "$work") || exit 2
fi

flags=(--json)
IFS=$', \t\r\n' read -r -d '' -a required <<<"${INPUT_REQUIRE:-}"
for name in ${required[@]+"${required[@]}"}; do [ -z "$name" ] || flags+=("--require=$name"); done
[ -z "${INPUT_CAPABILITY:-}" ] || flags+=("--capability=$INPUT_CAPABILITY")

cocktail doctor "${flags[@]}" >"$work/doctor.json" 2>&1
status=$?
cocktail rules test --json >"$work/rules.json" 2>&1
# A workspace may have arms and no rule file.
if [ "$status" = 0 ] && ! jq -e '.ok or (.found == false)' "$work/rules.json" >/dev/null; then status=1; fi

report() {
  jq -rn -L "$here" --slurpfile doctor "$work/doctor.json" --slurpfile rules "$work/rules.json" \
    --arg root "${GITHUB_WORKSPACE:-$PWD}/" "include \"report\"; $1(\$doctor[0]; \$rules[0]; \$root)"
}
report summary >>"${GITHUB_STEP_SUMMARY:-/dev/stdout}" || cat "$work/doctor.json"
report annotations
exit "$status"
