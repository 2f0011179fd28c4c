// Opens a rule file and all the packs that it extends, and works out which file may change whose rules.
import { findArm } from "../arms/arm.ts";
import { CocktailError, type Problem } from "../sys/errors.ts";
import type { ArmNames } from "./compile.ts";
import type { Inputs } from "./inputs.ts";
import { armsOf, type Pack, readExtended } from "./packs.ts";
import type { RuleFile } from "./rule-file.ts";

export interface TreeFile {
  /** The pack's key, or the path of the file at the top. */
  key: string;
  file: RuleFile;
  pack?: Pack;
  arms: readonly ArmNames[];
  /** Its own key, and those of all that it extends, directly or not. */
  reach: ReadonlySet<string>;
  /**
   * Its own key, and those of the files without which it would not be here. Only these may loosen its denies, so a pack
   * cannot loosen one that the team also takes in by another way.
   */
  owners: ReadonlySet<string>;
}

type Opened = Omit<TreeFile, "reach" | "owners">;

const MAX_PACK_DEPTH = 16;

/** Gives each file once, after those that it extends. A pack that cannot be read is added to `problems`. */
export function openTree(top: Omit<Opened, "key">, inputs: Inputs, problems: Problem[]): TreeFile[] {
  const opened: Opened[] = [];
  const extendedBy = new Map<string, string[]>();
  const open = ({ file, pack, arms: given }: Omit<Opened, "key">, depth: number): string => {
    const key = pack?.key ?? file.file;
    if (extendedBy.has(key)) return key;
    const arms = withOthers(given, pack ? armsOf(pack) : []);
    const extended: string[] = [];
    extendedBy.set(key, extended);
    file.head.extends.forEach((_, index) => {
      try {
        if (depth >= MAX_PACK_DEPTH) throw new CocktailError("invalid_rules", `Packs nest over ${MAX_PACK_DEPTH} deep`);
        const pack = readExtended(file, index, inputs);
        extended.push(open({ file: pack, pack, arms }, depth + 1));
      } catch (error) {
        if (!(error instanceof CocktailError)) throw error;
        problems.push({ at: error.at ?? file.locate(["extends", index]), message: `A pack is off. ${error.message}` });
      }
    });
    opened.push({ key, file, pack, arms });
    return key;
  };
  const topKey = open(top, 0);

  const reachedFrom = (start: string, avoided?: string) => {
    const keys = new Set(start === avoided ? [] : [start]);
    for (const key of keys) extendedBy.get(key)?.forEach((next) => next !== avoided && keys.add(next));
    return keys;
  };
  const leftWithout = opened.map(({ key }) => ({ key, left: reachedFrom(topKey, key) }));
  return opened.map((file) => ({
    ...file,
    reach: reachedFrom(file.key),
    owners: new Set(leftWithout.filter(({ left }) => !left.has(file.key)).map(({ key }) => key)),
  }));
}

/** These arms, and those of the others whose ids they do not answer to. */
export function withOthers(arms: readonly ArmNames[], others: readonly ArmNames[]): ArmNames[] {
  return [...arms, ...others.filter(({ id }) => !findArm(arms, id))];
}
