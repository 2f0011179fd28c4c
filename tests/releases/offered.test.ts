// Whatever the last release offered is still offered, but for the breaks that are listed.
import assert from "node:assert/strict";
import { COMMANDS } from "../../lib/cli/table.ts";
import * as library from "../../mod.ts";
import { sandbox } from "../support/sandbox.ts";
import { BREAKS, LAST, pinned, SERVERS, testReports, toolsOf } from "./release.ts";

const missingFrom = (now: string[], before: string[]) => before.filter((item) => !now.includes(item));

const { commands, servers, exports } = pinned("interface.json");

Deno.test(`${LAST}'s commands, flags and exports are still there`, async () => {
  assert.deepEqual(missingFrom(Object.keys(COMMANDS), Object.keys(commands)), BREAKS.commands);
  for (const [name, flags] of Object.entries<string[]>(commands)) {
    if (BREAKS.commands.includes(name)) continue;
    const now = Object.entries((await COMMANDS[name].load()).default.flags)
      .map(([flag, { type }]) => `--${flag}${type === "boolean" ? "" : " VALUE"}`);
    assert.deepEqual(
      missingFrom([...now, ...BREAKS.flags], flags.map((flag) => flag.replace(/ .*/, " VALUE"))),
      [],
      name,
    );
  }
  assert.deepEqual(missingFrom(Object.keys(library), exports), []);
});

Deno.test(`${LAST}'s MCP tools take the same fields, and require no more`, async () => {
  using box = sandbox();
  for (const [server, args] of Object.entries(SERVERS)) {
    const tools = await toolsOf(box, args);
    assert.deepEqual(missingFrom(Object.keys(tools), Object.keys(servers[server])), []);
    for (const [name, { fields, required }] of Object.entries(servers[server])) {
      assert.deepEqual(missingFrom(tools[name].fields, fields), [], name);
      assert.deepEqual(missingFrom(required, tools[name].required), [], name);
    }
  }
});

testReports("reports.json");
