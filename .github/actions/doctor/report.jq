# Whatever a tool or a rule said stays text, in Markdown and in a workflow command.
def cell: tostring | gsub("\\s+"; " ") | gsub("(?<c>[\\\\`*\\[\\]|])"; "\\\(.c)") | gsub("&"; "&amp;") | gsub("<"; "&lt;");
def data: gsub("%"; "%25") | gsub("\r"; "%0D") | gsub("\n"; "%0A");
def property: data | gsub(":"; "%3A") | gsub(","; "%2C");

def failures($doctor; $rules):
  ($doctor | select(.error)),
  ($doctor.problems // [])[],
  (($doctor.requirements // [])[] | select(.met | not) | {message: "\(.requirement) is \(.status // "unknown"): \(.reason)"}),
  ($rules.problems // [])[],
  (($rules.failures // [])[] | {at: $rules.file, message: "Rule \(.rule) should \(if .expected == "fire" then "fire" else "be silent" end) on: \(.call)"});

def table($title; $arms):
  "### \($title | cell)\n\n| Arm | Status | Reason |\n| --- | --- | --- |",
  ($arms[] | "| \(.id | cell) | \(.status) | \(.reason | cell) |"), "";

def summary($doctor; $rules; $root):
  "## cocktail doctor\n",
  ($doctor.arms // [] | select(length > 0) | table("Arms"; .)),
  ($doctor.capability // empty | table("Capability \(.name)"; .arms)),
  "\($rules.rules // 0) rules, \($rules.examples // 0) examples run.\n",
  (failures($doctor; $rules) | "- **Failed:** \(.message | cell)");

def annotations($doctor; $rules; $root):
  failures($doctor; $rules)
  | ((.at // "" | ltrimstr($root) | capture("^(?<file>.+?)(:(?<line>[0-9]+)(: .*)?)?$")) // {}) as $place
  | "::error \(if $place.file then "file=\($place.file | property),line=\($place.line // 1)," else "" end)title=cocktail::\(.message | data)";
