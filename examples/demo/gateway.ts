// The gateway, against a catalog and a release that the demo serves itself on loopback.
import { createHash } from "node:crypto";
import { assetName } from "../../lib/gateway/binary.ts";
import { openGateway } from "../../lib/gateway/gateway.ts";
import { workingSandbox } from "../../lib/gateway/sandbox/run.ts";
import { CocktailError } from "../../lib/sys/errors.ts";
import type { Stage } from "./stage.ts";

const ENTRY = {
  name: "jotly",
  api: "Jotly",
  category: "productivity",
  description: "Shared notes for teams",
  mcp: { auth_type: "api_key", env_vars: ["JOTLY_API_KEY"] },
};

const COMMANDS = [
  { name: "whoami", use: "whoami", short: "Show the account and its key" },
  { name: "attach", use: "attach <file>", short: "Attach a file to a note" },
];

const CLI = `#!/bin/sh
for last; do :; done
case $1 in
  agent-context) echo '${JSON.stringify({ commands: COMMANDS })}' ;;
  whoami) echo "{\\"account\\":\\"demo\\",\\"key\\":\\"$JOTLY_API_KEY\\"}" ;;
  attach) cat "$last" ;;
esac
`;

const FILES: Record<string, string> = {
  "/registry.json": JSON.stringify({ entries: [ENTRY] }),
  [`/jotly-current/${assetName("jotly")}`]: CLI,
  "/jotly-current/checksums.txt": `${createHash("sha256").update(CLI).digest("hex")}  ${assetName("jotly")}\n`,
};

export default async function (stage: Stage): Promise<void> {
  stage.heading("Call an API through the sandboxed gateway");
  const root = `${stage.root}/gateway`;
  try {
    await workingSandbox(openGateway({ root, cwd: stage.project }));
  } catch (error) {
    if (!(error instanceof CocktailError)) throw error;
    return stage.say(`Skipped. ${error.message}.`);
  }
  await using upstream = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const file = FILES[new URL(url).pathname];
    return new Response(file, { status: file ? 200 : 404 });
  });
  const origin = `http://127.0.0.1:${upstream.addr.port}`;
  const env = { COCOON_CACHE_DIR: root, COCOON_CATALOG_URL: `${origin}/registry.json`, COCOON_RELEASE_URL: origin };
  const api = (args: string[], exit = 0) => stage.show(["cocktail", "api", ...args], { env, exit });

  stage.say("Jotly is made up, and its CLI is a small script. Naming it downloads it and lists its commands.");
  await api(["find", "show my jotly account"]);
  stage.say("Nothing is called until you opt in. This CLI prints its own key, and the gateway masks it.");
  await api(["call", "jotly", "whoami"], 1);
  await api(["auth", "jotly", "--token", "dummy-demo-key"]);
  await api(["call", "jotly", "whoami"]);
  stage.say("The project's files are there, but not for the CLI.");
  stage.write("private.txt", "not for Jotly\n");
  await api(["call", "jotly", "attach", "--arg", `file=${stage.project}/private.txt`], 1);
}
