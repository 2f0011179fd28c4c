// What cocktail writes for other shells, run in those shells. PowerShell runs on Linux here.
import assert from "node:assert/strict";
import { join } from "node:path";
import { releaseServer } from "../support/release.ts";
import { REPO, sandbox } from "../support/sandbox.ts";
import { required } from "./support/packages.ts";
import { powerShell } from "./support/powershell.ts";

Deno.test("install.ps1 verifies the checksum", async () => {
  using box = sandbox();
  await using release = releaseServer();
  const install = (from: string) =>
    powerShell(box, ["-File", join(REPO, ".ci/release/install.ps1"), "-From", from, "-Dir", box.path("bin"), "-Links"]);
  assert.deepEqual([(await install(`${release.url}/tampered`)).code, box.exists("bin/cocktail.exe")], [1, false]);
  assert.deepEqual([(await install(release.url)).code, box.exists("bin/cocktail.exe"), box.exists("bin/cocoon.exe")], [
    0,
    true,
    true,
  ]);
});

const COMPLETE = {
  bash: (line: string) =>
    `eval "$(cocktail completions bash)"; COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _cocktail; printf '%s\\n' "\${COMPREPLY[@]}"`,
  fish: (line: string) => `cocktail completions fish | source; complete -C '${line}'`,
};

for (const [shell, script] of Object.entries(COMPLETE)) {
  Deno.test(`${shell} completes commands, flags and their choices`, async () => {
    using box = sandbox();
    const cases = {
      "pref": "preflight",
      "rules ex": "explain",
      "doctor --json --req": "--require",
      "setup --harness ge": "gemini",
    };
    for (const [typed, wanted] of Object.entries(cases)) {
      const { stdout } = await box.exec([required(shell), "-c", script(`cocktail ${typed}`)]);
      assert.equal(stdout.trim().replace(/\t.*/, ""), wanted);
    }
  });
}
