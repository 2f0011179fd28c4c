// A notice for the user, on the interactive screen of each client that starts without an account.
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { rule } from "../support/hook.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { CLIENTS, runClient } from "./support/clients.ts";
import { scriptedModel } from "./support/model.ts";
import { ON_SCREEN, openScreen } from "./support/screen.ts";

/** A rule that is not in force, which the user hears of once. */
const withBroken = (id: string) => ({ rules: [rule("sound"), { id }] });

/** Gives the gate one notice at the session's start, one before a call that goes through, and one after that call. */
async function project(client: string): Promise<Sandbox> {
  const box = sandbox({ "traps.json": { rules: [rule("sound")] }, "later.json": withBroken("after-call") });
  await box.exec(["git", "init", "--quiet"]);
  await box.run(["install-hook", "--harness", client.replace(/\d$/, "")]);
  await box.run(["off", "sound"]);
  // A toast gives way to the next one, so each gets a moment on the screen.
  box.program("spoil", "sleep 2; cp later.json traps.json");
  return box;
}

const spoilBeforeCall = (box: Sandbox) => async () => {
  await delay(2000);
  box.write("traps.json", withBroken("before-call"));
};
const NOTICES = ['"sound" is off', '"before-call"', '"after-call"'];

for (const [client, commandIn] of Object.entries(ON_SCREEN)) {
  Deno.test(`${client} shows a notice from a session's start, from before a call and from after it`, async () => {
    using box = await project(client);
    await using model = scriptedModel([{ shell: "spoil" }], spoilBeforeCall(box));
    await CLIENTS[client].prepare(box, model.url);
    await using screen = await openScreen(box, commandIn(box));
    let [unseen, text] = [NOTICES, ""];
    for (const deadline = Date.now() + 180_000; unseen.length > 0 && Date.now() < deadline; await delay(200)) {
      text = await screen.text();
      unseen = unseen.filter((notice) => !text.includes(notice));
    }
    assert.deepEqual(unseen, [], text);
  });
}

Deno.test("Cline CLI has no place for a notice, so its agent is asked to pass each on", async () => {
  using box = await project("cline");
  const [, request] = await runClient("cline", box, [{ shell: "spoil" }], spoilBeforeCall(box));
  for (const notice of ["Pass this on to the user", ...NOTICES]) {
    assert.ok(request.replaceAll("\\", "").includes(notice), notice);
  }
});
