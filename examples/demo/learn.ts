import type { Stage } from "./stage.ts";

/** Real git fails and recovers, a note records both calls, and the rule that follows stops another spelling. */
export default async function (stage: Stage): Promise<void> {
  stage.heading("Learn a rule from a failure");
  stage.write("prices.txt", "tea 3\n");
  await stage.quietly(["git", "add", "prices.txt"]);
  await stage.quietly([
    "git",
    "-c",
    "user.name=Demo",
    "-c",
    "user.email=demo@example.com",
    "commit",
    "-m",
    "Add prices",
    "prices.txt",
  ]);

  stage.say("An agent wants the current version. Git refuses, and a second call works.");
  const [wrong, right] = [["git", "describe"], ["git", "describe", "--always"]] as const;
  const failed = await stage.show(wrong, { exit: 128 });
  await stage.show(right);
  await stage.quietly(["git", "log", "--oneline"]);
  const note = "git describe fails here without --always, as there are no tags";
  const calls = ["--call", wrong.join(" "), "--safe", right.join(" "), "--safe", "git log --oneline"];
  await stage.quietly(["cocktail", "note", note, ...calls, "--output", failed.stderr]);
  stage.say('It passes the calls to "cocktail note". A rule is derived from them, without a model.');
  await stage.show(["cocktail", "scorecard", "--rsi"]);

  const { stdout } = await stage.quietly(["cocktail", "scorecard", "--rsi", "--json"]);
  const { proposals } = JSON.parse(stdout) as { proposals: { id: string; summary: string }[] };
  const id = proposals.find(({ summary }) => summary === note)?.id ?? "";
  await stage.show(["cocktail", "rules", "accept", id]);

  const command = 'echo "version $(git -C . describe --dirty)"';
  stage.say(`In a later run, the hook is asked about: ${command}`);
  const input = JSON.stringify({ tool_name: "Bash", tool_input: { command } });
  const reply = await stage.quietly(["cocktail", "check"], { input });
  stage.say(JSON.parse(reply.stdout).hookSpecificOutput.permissionDecisionReason);
  await stage.show(["cocktail", "upstream", "--from", id]);
}
