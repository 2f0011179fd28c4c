#!/bin/sh
# Plans the trial, runs it with the scripted agent, and prints the scorecard.
set -eu
cd "$(dirname "$0")"
[ -d docs/trials/who-ordered ] || cocktail plan who-ordered \
  'In the schema cocktail_example, find the name of the user who placed order 101. Give it on a line "Answer: NAME".' \
  --reset ./reset.sh --verify ./verify.sh --repeat 5
cocktail trial exec who-ordered --adapter command --command 'deno run --no-config --allow-run --allow-env agent.ts'
cocktail scorecard --html
