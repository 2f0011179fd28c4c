/** How an MCP server is started or reached. It has a `command` or a `url`. */
export interface Server {
  name: string;
  command?: string;
  args: string[];
  cwd?: string;
  env: Record<string, string>;
  url?: string;
  headers: Record<string, string>;
}

/** A server as a harness's settings describe it, with its variables spelt as in a manifest. */
export interface ServerEntry extends Server {
  /** The harness's name, such as `codex`. */
  harness: string;
  file: string;
  /** The folder, from the workspace root, in which the harness must be started to have it. Empty for any. */
  folder: string;
  /** Why the harness would not start it: the user switched it off, or the entry has a fault. */
  unusable?: { off: boolean; why: string };
  /** Why its harness passes over this entry, although other clients that read the same file may start it. */
  skipped?: string;
  /** Where a probe would differ from the harness, as sentences for the user. */
  notes: string[];
  habits: Habits;
}

/** What a harness does with a server beyond running its command or opening its address. */
export interface Habits {
  /** Variables from the harness's own settings, which count as part of the environment. */
  ambient?: Record<string, string>;
  /** A file of more variables for the server. */
  envFile?: string;
  /** Whether the server gets this variable of the user's environment. By default it gets them all. */
  inherits?(variable: string): boolean;
  /** A shell command that prints more headers as a JSON object. */
  headersHelper?: string;
  /** How long the harness waits for the server to start. */
  startSeconds?: number;
  /** Whether the agent is given this tool. By default it is given them all. */
  offers?(tool: string): boolean;
  transport?: "http" | "sse";
}
