// A CLI may answer from its cache of replies, or from its local copy of the API's data, and call either "live".
import { exists } from "../../sys/read.ts";
import { isRecord } from "../../sys/values.ts";
import { writeAtomic } from "../../sys/write.ts";
import type { Gateway } from "../gateway.ts";
import { pathsOf } from "../store.ts";
import type { ApiTool } from "../tools/tool.ts";
import type { Values } from "./arguments.ts";
import type { CallResult } from "./result.ts";

/** Adds the flags that make the CLI ask the API, and stop, unless the caller has set them. */
export function withFreshReply(tool: ApiTool, values: Values): Values {
  const wanted = {
    "no-cache": tool.globals.takes("no-cache") || undefined,
    // Left to itself, a read falls back to the local copy when the API is out of reach.
    "data-source": tool.globals.takes("data-source") && tool.origin !== "handwritten" ? "live" : undefined,
    follow: tool.streams ? false : undefined,
  };
  const fresh = new Map(values);
  for (const [name, value] of Object.entries(wanted)) {
    const param = [...tool.params, ...tool.globals.params].find((param) => param.name === name);
    if (param && !param.field && value !== undefined && !fresh.has(param)) fresh.set(param, value);
  }
  return fresh;
}

export function isFromLocalCopy(json: unknown): boolean {
  return isRecord(json) && isRecord(json.meta) && json.meta.source === "local";
}

/** Remembers a sync, and warns of an answer from a copy that none has filled. */
export function trackLocalCopy(gateway: Gateway, id: string, tool: ApiTool, { exit_code, json }: CallResult): void {
  const { synced } = pathsOf(gateway, id);
  if (tool.localCopy === "fills" && exit_code === 0) writeAtomic(synced, "", { volatile: true });
  if ((tool.localCopy === "reads" || isFromLocalCopy(json)) && !exists(synced)) {
    gateway.announce(
      `${tool.name} reads a local copy of ${id}'s data, and no sync has been seen with these credentials. ` +
        "It may be empty: call the tool sync first.",
    );
  }
}
