// The copy of the build that `check` runs, whose hook chunk compiles its rarely used functions only when they are called.
import assert from "node:assert/strict";
import { cpSync, globSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { withDeferredFunctions } from "../../.ci/lean/defer.ts";
import { DENO_FLAGS } from "../../.ci/release/deno-flags.ts";
import { payload, rule } from "../support/hook.ts";
import { connect } from "../support/mcp.ts";
import { REPO, sandbox } from "../support/sandbox.ts";
import { stateFolder } from "../support/state.ts";

const MODULE = `
var early = hoisted(2), count = 0, start = "the module's";
function hoisted(n) { return n > 0 ? hoisted(n - 1) + 1 : 0 }
function* pairs(text) { yield* text.split(/é*/) }
async function later(...all) { return all.length }
function staying() { return "stays" }
function isItself() { return [isItself].includes(table.held) }
var bump = (by = 1) => count += by, adder = (a) => (b) => a + b, shadowed = () => start;
var table = {
  n: 7, held: isItself, own() { return this.n }, async slow() { return 1 }, get twice() { return this.n * 2 },
  ["com" + "puted"]() { return 3 }, list: [() => "in a list"], address: () => typeof import.meta.url,
};
for (let local of [5]) table.fromLoop = () => local;
var Box = class { #n = 4; get = () => this.#n; read() { return this.#n } };
export var answers = async () => [
  early, [...pairs("aéb")], await later(1, 2), staying(), isItself(), bump(), bump(2), count, adder(1)(2), shadowed(),
  table.own(), await table.slow(), table.twice, table.computed(), table.list[0](), table.address(), table.fromLoop(),
  new Box().get(), new Box().read(),
];`;

Deno.test("a module gives the same answers with its functions moved out", async () => {
  const staying = MODULE.indexOf("\nfunction isItself");
  const lean = withDeferredFunctions(MODULE, new Set([staying]));
  using box = sandbox({ "plain.js": MODULE, "lean.js": lean });
  const answersOf = async (name: string) => (await import(pathToFileURL(box.path(name)).href)).answers();
  assert.deepEqual(await answersOf("lean.js"), await answersOf("plain.js"));
  const [module, text] = lean.split("function $moved");
  assert.ok(module.includes('"stays"'));
  for (const moved of ["hoisted(n - 1)", "yield*", "count += by", "return this.n }", "in a list"]) {
    assert.ok(text.includes(moved) && !module.includes(moved), moved);
  }
});

Deno.test("check runs the lean copy, other commands the plain one, and both have one cache of rules", async () => {
  using box = sandbox({ "traps.json": { rules: [rule("wipe", { action: "deny" })] } });
  const dist = box.path("../dist");
  cpSync(join(REPO, "dist"), dist, { recursive: true, filter: (path) => !path.endsWith("release") });
  const cocktail = [Deno.execPath(), "run", ...DENO_FLAGS, join(dist, "cli.js")] as const;
  const [lean] = globSync(join(dist, "lean/hook-io-*"));
  box.write(lean, box.read(lean).replaceAll("blocked", "BLOCKED"));

  assert.match((await box.exec([...cocktail, "check"], { stdin: payload("wipe") })).stdout, /"deny".*BLOCKED/);
  await using server = await connect(box, [...cocktail, "serve"]);
  const { content } = await server.callTool({ name: "hook", arguments: payload("wipe") });
  assert.match(content[0].text, /"deny".*blocked/);
  assert.equal(globSync(join(stateFolder(box), "rules/*")).length, 1);
});
