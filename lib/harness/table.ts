import { claude } from "./claude/mod.ts";
import type { Harness } from "./harness.ts";

/** A payload goes to the first harness that claims it. Claude Code's shape is the common one, so it comes last. */
export const HARNESSES: readonly Harness[] = [claude];
