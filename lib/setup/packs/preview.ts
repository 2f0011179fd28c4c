// What planned pulls would do to the rules in force, found by loading every layer as it would be afterwards.
import { resolve } from "node:path";
import { Inputs } from "../../rules/inputs.ts";
import { type LoadedRules, loadRules } from "../../rules/load.ts";
import { type Loosening, looseningsBetween, strictnessOf } from "../../rules/loosening.ts";
import { armsNamedIn } from "../../rules/rule-file.ts";
import type { StackedRule } from "../../rules/stack.ts";
import { CocktailError } from "../../sys/errors.ts";
import { readText } from "../../sys/read.ts";
import { recordOf } from "../../sys/values.ts";
import type { Workspace } from "../../workspace/locate.ts";
import { editedRuleFile } from "./edit-rule-file.ts";
import type { PlannedPull } from "./pull.ts";

export interface PullPreview {
  loosened: Loosening[];
  /** Packs' rules that the file which extends them has made denies, and that the pulls would loosen. */
  endangered: StackedRule[];
}

/** The disk, with the texts that are about to be written. */
class PlannedInputs extends Inputs {
  readonly planned = new Map<string, string>();

  override text(path: string): string | undefined {
    const onDisk = super.text(path);
    return this.planned.get(resolve(path)) ?? onDisk;
  }

  override kind(path: string): ReturnType<Inputs["kind"]> {
    return this.planned.has(resolve(path)) ? "file" : super.kind(path);
  }
}

export function previewPulls(workspace: Workspace, plans: readonly PlannedPull[]): PullPreview {
  // Without a pinned copy to renew or a copied rule to drop, a pull only adds rules.
  if (plans.every(({ pin, edit }) => !pin && !edit.drop?.length)) return { loosened: [], endangered: [] };
  const inputs = new PlannedInputs();
  for (const { file, edit, pin } of plans) {
    if (pin) inputs.planned.set(resolve(pin.file), pin.text);
    const text = inputs.planned.get(resolve(file)) ?? readText(file) ?? "";
    inputs.planned.set(resolve(file), editedRuleFile(text, file, edit));
  }
  const [before, after] = [loadRules(workspace), loadRules(workspace, undefined, inputs)];
  const loosened = looseningsBetween(strictnessOf(before), strictnessOf(after));
  const denies = before.entries.filter(({ rule }) => loosened.some(({ id, was }) => id === rule.id && was === "deny"));
  const endangered = denies.filter((entry) => isMadeADeny(entry, before));
  denies.forEach(refuseToMoveArm);
  const isKept = ({ id, was }: Loosening) => was === "deny" && endangered.some(({ rule }) => rule.id === id);
  return { loosened: loosened.filter((loosening) => !isKept(loosening)), endangered };
}

/** A pack's arms can change what a deny from elsewhere is about. */
function refuseToMoveArm({ rule, origin, written }: StackedRule): void {
  const [arm] = origin.pack === undefined ? armsNamedIn(written.value) : [];
  if (arm === undefined) return;
  throw new CocktailError(
    "would_loosen",
    `The update changes the arm "${arm}", and so would loosen the deny "${rule.id}"`,
    {
      at: written.locate([]),
      hint: "Describe the arm in your own manifest, which goes before a pack's. Nothing was changed",
    },
  );
}

function isMadeADeny({ layer, origin, changes }: StackedRule, { files }: LoadedRules): boolean {
  const own = files.find((file) => file.layer === layer && !file.pack)?.file.rules;
  return origin.pack !== undefined &&
    changes.some((change) => own?.includes(change) && recordOf(change.value).action === "deny");
}
