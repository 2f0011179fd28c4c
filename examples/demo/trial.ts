// A trial of two ways to search a repository, with a script in place of a model.
import { editJsonc } from "../../lib/sys/jsonc.ts";
import { readText } from "../../lib/sys/read.ts";
import { writeAtomic } from "../../lib/sys/write.ts";
import { findWorkspace } from "../../lib/workspace/locate.ts";
import type { Stage } from "./stage.ts";

const ARMS = [{ id: "git-grep", command: "git" }, { id: "grep", command: "grep" }];

const AGENT = `case $COCKTAIL_ARM in
  git-grep) git grep -l oldPrice billing ;;
  grep) grep -rl oldPrice billing ;;
esac | while read -r file; do
  text=$(sed s/oldPrice/price/g "$file") && echo "$text" > "$file"
done
echo "Verdict: Success"
`;

const RESET = `mkdir -p billing
for name in cart refund; do echo "oldPrice(item);" > billing/$name.js; done
`;

export default async function (stage: Stage): Promise<void> {
  stage.heading("Find out which arm to trust");
  const { manifestFile } = findWorkspace(stage.project);
  const manifest = readText(manifestFile) ?? '{ "name": "shop", "arms": [] }';
  writeAtomic(manifestFile, ARMS.reduce((text, arm) => editJsonc(text, ["arms", -1], arm), manifest));
  stage.write("agent.sh", AGENT);
  stage.write("reset.sh", RESET);
  await stage.quietly(["sh", "reset.sh"]);
  await stage.quietly(["git", "add", "billing/cart.js"]);

  stage.say(
    "A script renames a function in the files that its arm finds. One file is new, and git grep passes it over.",
  );
  const checks = ["--reset", "sh reset.sh", "--verify", "! grep -r oldPrice billing"];
  const arms = ARMS.map(({ id }) => id);
  await stage.show([
    "cocktail",
    "plan",
    "rename",
    "Rename oldPrice to price",
    ...checks,
    "--repeat",
    "4",
    "--arms",
    ...arms,
  ]);
  await stage.show(["cocktail", "trial", "exec", "rename", "--adapter", "command", "--command", "sh agent.sh"]);
  stage.say("Both arms said that they had succeeded, every time.");
  await stage.show(["cocktail", "scorecard"]);
}
