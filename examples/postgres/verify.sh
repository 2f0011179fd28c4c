#!/bin/sh
# Compares the agent's answer, which is on stdin, with what the database says.
set -eu
expected=$(psql -X -w -At "${DATABASE_URL:?}" -c "select name from cocktail_example.users
  where id = (select user_id from cocktail_example.orders where id = 101)")
answer=$(sed -n 's/^Answer: *//p' | tail -n 1)
echo "expected \"$expected\", got \"$answer\""
[ -n "$expected" ] && [ "$answer" = "$expected" ]
