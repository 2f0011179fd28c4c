import { textOf } from "../../sys/values.ts";
import type { Harness } from "../harness.ts";
import { pi } from "../pi/mod.ts";
import { callIn, lineOf, type Tools } from "../tools.ts";

const tools: Tools = {
  names: { ...pi.dialect.tools.names, glob: "Glob" },
  background: { async: true },
  mcp: { prefix: "mcp__", separator: "_" },
  special(tool, input) {
    const { path, paths, content, op, application, args, cwd } = input;
    if (tool === "hub" && op === "start" && textOf(application)) {
      return {
        tool: "Bash",
        input: { command: lineOf(application, args), cwd, run_in_background: true },
        aliases: [tool],
      };
    }
    if (tool === "edit" && !path && Array.isArray(paths)) {
      return { tool: "Edit", input: { ...input, file_path: paths }, aliases: [tool] };
    }
    // A tool may also be reached by writing its arguments to `xd://TOOL`.
    const [, reached] = /^xd:\/\/(.+)/.exec(tool === "write" && textOf(path) || "") ?? [];
    return reached ? callIn(tools, reached, content) : undefined;
  },
};

/** It began as a copy of pi, and has the same events. */
export const omp = {
  name: "omp",
  title: "Oh My Pi",
  signs: { paths: [".omp"], variables: /^OMP_(?:SESSION_ID|DIR)$/ },
  config: () => import("./config.ts"),
  servers: () => import("./servers.ts"),
  dialect: { ...pi.dialect, tools },
} satisfies Harness;
