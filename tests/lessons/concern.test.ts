// A hook reads only the lessons that can bear on its call. That must change nothing that it says or learns.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { shellCall, toolCall } from "../../lib/event/call.ts";
import { concernOf, learn } from "../../lib/lessons/learner.ts";
import { concernIn, lessonsAbout } from "../../lib/lessons/rule.ts";
import { SeenCall } from "../../lib/lessons/seen-call.ts";
import { changeLessons, readLessons } from "../../lib/lessons/store.ts";
import { activeRules } from "../../lib/rules/cache.ts";
import { Store } from "../../lib/store/store.ts";
import { findWorkspace } from "../../lib/workspace/locate.ts";
import { SEEDED } from "../support/property.ts";
import { sandbox } from "../support/sandbox.ts";

const PROGRAMS = ["kit", "kit-cli", "kit_cli", "Kit", "./bin/kit", "/usr/bin/kit", "kit.exe", "kít", "other", "9z"];
const start = fc.tuple(fc.constantFrom("", "", "npx ", "uv run "), fc.constantFrom(...PROGRAMS));
const failure = start.chain(([via, program]) =>
  fc.constantFrom(
    { call: shellCall(`${via}${program} up --wait`), output: "Error: unknown flag: --wait" },
    { call: shellCall(`${program} up`), output: `zsh: command not found: ${program}` },
    { call: toolCall("Skill", { skill: "deploy" }), output: "Unknown skill: deploy" },
  )
);
const success = start.chain(([via, program]) =>
  fc.constantFrom(
    ...[`${via}${program} up --wait`, `${via}${program} up --await`, `cd a && '${program}' up`, `npm i -g ${program}`]
      .map((line) => ({ call: shellCall(line), output: "" })),
    { call: toolCall("Skill", { skill: "deploy" }), output: "" },
  )
);
const steps = fc.array(fc.tuple(fc.oneof(failure, success), fc.constantFrom("s1", "s2")), { minLength: 8 });

Deno.test("the lessons that are picked for a call speak, and are changed, just as all of them would be", async () => {
  using box = sandbox({ "traps.json": { rules: [] } });
  const project = { ...await activeRules(findWorkspace(box.project)), root: box.project };
  const store = new Store(box.path("../store"));
  const seen = { spoken: 0, changed: 0, leftOut: 0 };
  fc.assert(
    fc.property(steps, (steps) => {
      changeLessons(store, () => []);
      for (const [{ call, output }, session] of steps) {
        const event = { call, cwd: box.project };
        const all = readLessons(store).lessons;
        const picked = readLessons(store, () => concernIn(event, project)).lessons;
        assert.deepEqual(lessonsAbout(picked, event, project), lessonsAbout(all, event, project));

        const result = { outcome: output ? "failed" : "ok", output };
        const witness = { harness: "claude", session, now: Date.now() };
        const experience = { call: new SeenCall({ ...event, result }, project), witness, breaksRule: () => false };
        const concerned = readLessons(store, () => concernOf(experience)).lessons;
        const [fromAll, fromFew] = [learn(all, experience), learn(concerned, experience)];
        assert.deepEqual(fromFew.changes, fromAll.changes);
        assert.equal(fromFew.lessons === concerned, fromAll.lessons === all);

        changeLessons(store, () => fromAll.lessons);
        seen.spoken += lessonsAbout(all, event, project).length;
        seen.changed += output ? 0 : fromAll.changes.length;
        seen.leftOut += all.length - concerned.length;
      }
    }),
    SEEDED,
  );
  store.close();
  assert.ok(Object.values(seen).every((count) => count > 50), JSON.stringify(seen));
});

Deno.test("a lesson's row that is no JSON is passed over, and the store is not taken for damaged", () => {
  using box = sandbox();
  const store = new Store(box.path("../store"));
  store.records("switch").set("kept", { at: 1 });
  store.run("INSERT INTO records (kind, key, json) VALUES ('lesson', 'cut', '{\"blame\": {')");
  assert.deepEqual(readLessons(store, () => ({ haystack: "kit" })).lessons, []);
  assert.deepEqual([store.fault, store.records("switch").get("kept")], [undefined, { at: 1 }]);
  store.close();
});
