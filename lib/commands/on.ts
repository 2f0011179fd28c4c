import { forgetOverrides, softenedRules } from "../gate/overrides.ts";
import { describeSwitch, switchedOff, switchOn } from "../gate/switches.ts";
import { storeOf } from "../store/store.ts";
import { defineCommand, JSON_FLAG } from "../terminal/command.ts";
import { findWorkspace } from "../workspace/locate.ts";

export default defineCommand({
  details: 'Without a rule, it ends every "cocktail off". With one, it also makes a preset\'s rule pause again, if ' +
    "that had become advice because agents kept overriding it.",
  args: { usage: "[RULE]", max: 1 },
  flags: { json: JSON_FLAG },
  examples: ["cocktail on", "cocktail on never-push-to-main"],
  run({ flags, args: [rule] }, io) {
    const workspace = findWorkspace(io.cwd);
    const store = storeOf(workspace);
    const ended = switchOn(store, rule);
    const restored = softenedRules(store).filter((id) => id === rule);
    for (const id of restored) forgetOverrides(store, id);
    const stillOff = switchedOff(workspace);
    if (flags.json) {
      const names = (switches: typeof ended) => switches.map(({ rule }) => rule ?? null);
      io.json({ switched_on: names(ended), pauses_again: restored, still_off: names(stillOff) });
      return 0;
    }
    for (const { rule } of ended) io.out(`${rule === undefined ? "The guard" : `Rule "${rule}"`} is on again.`);
    for (const id of restored) io.out(`Rule "${id}" pauses again.`);
    if (ended.length + restored.length === 0) {
      io.out(rule === undefined ? "Nothing was off." : `Rule "${rule}" was not off.`);
    }
    for (const other of stillOff) io.out(describeSwitch(other));
    return 0;
  },
});
