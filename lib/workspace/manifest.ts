import { z } from "zod";
import { CocktailError, type Problem } from "../sys/errors.ts";
import { type JsonDocument, readJsonc } from "../sys/jsonc.ts";
import { problemOf, withoutNulls } from "./fields.ts";
import type { Workspace } from "./locate.ts";
import { type Arm, armSchema, type Manifest, manifestSchema } from "./manifest-schema.ts";

export interface LoadedManifest extends Manifest {
  /** Arms that could not be read. The others are in `arms`. */
  problems: Problem[];
}

const headSchema = manifestSchema.extend({ arms: z.array(z.unknown()).default([]) });

/** Reads the workspace's manifest. With none, it is named `default` and has no arms. */
export function loadManifest({ manifestFile }: Pick<Workspace, "manifestFile">): LoadedManifest {
  const document = readJsonc(manifestFile);
  return document ? parseManifest(document) : { ...manifestSchema.parse({ name: "default" }), problems: [] };
}

export function parseManifest(document: Pick<JsonDocument, "value" | "locate">): LoadedManifest {
  const head = headSchema.safeParse(withoutNulls(document.value ?? {}));
  if (!head.success) {
    const { at, message } = problemOf(head.error, document, []);
    throw new CocktailError("invalid_manifest", message, { at, hint: "Fix that field and try again", exit: 2 });
  }
  const arms: Arm[] = [];
  const problems: Problem[] = [];
  const ids = new Set<string>();
  head.data.arms.forEach((entry, index) => {
    const arm = armSchema.safeParse(withoutNulls(entry));
    if (!arm.success) problems.push(problemOf(arm.error, document, ["arms", index]));
    else if (ids.has(arm.data.id)) {
      problems.push({ at: document.locate(["arms", index, "id"]), message: `Another arm has the id "${arm.data.id}"` });
    } else {
      ids.add(arm.data.id);
      arms.push(arm.data);
    }
  });
  return { ...head.data, arms, problems };
}
