import { parseManifest } from "../../lib/arms/manifest.ts";
import { judgeExample } from "../../lib/rules/examples.ts";
import { presetPack } from "../../lib/rules/packs.ts";
import { parseRules } from "../../lib/rules/parse.ts";
import type { Example } from "../../lib/rules/schema.ts";
import { mergePrograms } from "../../lib/shell/program.ts";
import { PRESETS } from "../../presets/mod.ts";

export function load(...names: string[]) {
  const presets = names.map((name) => PRESETS[name]);
  const locate = (path) => path.join(".");
  const manifest = parseManifest({ value: { arms: presets.flatMap(({ manifest }) => manifest.arms) }, locate });
  const rules = names.flatMap((name) => presetPack(name, "").rules.map(({ value }) => value));
  const programs = mergePrograms(...presets.map(({ traps }) => traps.programs));
  return { manifest, ruleSet: parseRules({ value: { rules, programs }, locate }, manifest.arms) };
}

/** Every preset in one workspace. */
export const ALL = load(...Object.keys(PRESETS));

export const fired = (call: Example) => judgeExample(ALL.ruleSet.rules, call, ALL.ruleSet).fired;

export const isHint = ({ cooldownSeconds }: { cooldownSeconds: number }) => cooldownSeconds >= 86_400;

export const rowsOf = (file: string) => Deno.readTextFileSync(file).trim().split("\n").map((line) => JSON.parse(line));
