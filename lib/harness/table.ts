import { claude } from "./claude/mod.ts";
import { codex } from "./codex/mod.ts";
import { cursor } from "./cursor/mod.ts";
import { gemini } from "./gemini/mod.ts";
import type { Harness } from "./harness.ts";
import { mcp } from "./mcp/mod.ts";
import { omp } from "./omp/mod.ts";
import { vscode } from "./vscode/mod.ts";

/** A payload goes to the first harness that claims it. Claude Code's shape is the common one, so it comes last. */
export const HARNESSES: readonly Harness[] = [omp, cursor, gemini, codex, vscode, claude, mcp];
