// Finds the functions that a hook runs on ordinary events, by giving a build some everyday calls in a throwaway project.
import { join, resolve } from "node:path";
import { PERMISSIONS } from "../../lib/sys/permissions.ts";
import { writeAtomic } from "../../lib/sys/write.ts";

const PRESETS = ["git", "gh", "shell", "node", "python", "safety"];
const LINES = [
  "ls -la src/",
  'grep -rn "loadConfig" src --include="*.ts" | head -20',
  "cat README.md 2>/dev/null || echo missing",
  "git log --oneline -5 && git diff --stat",
  'git add src/main.ts && git commit -m "Read the port from the settings"',
  "cd web && pnpm run build 2>&1 | tail -30",
  "cd src; python3 -m pytest -q tests/test_api.py",
  "find . -name '*.json' -not -path './node_modules/*' | wc -l",
];

function callsIn(project: string) {
  const file_path = join(project, "README.md");
  return [
    ...LINES.map((command) => ({ tool_name: "Bash", tool_input: { command, description: "Look around" } })),
    { tool_name: "Read", tool_input: { file_path } },
    { tool_name: "Edit", tool_input: { file_path, old_string: "one", new_string: "two" } },
  ];
}

const EVENTS = [
  { hook_event_name: "PreToolUse" },
  { hook_event_name: "PostToolUse", tool_response: { stdout: "src/main.ts\nsrc/config.ts\n", stderr: "" } },
];

interface Coverage {
  url: string;
  functions: { ranges: [{ endOffset: number; count: number }] }[];
}

/** The places in `chunk` at which those functions end. */
export async function everydayFunctions(entry: string, chunk: string): Promise<Set<number>> {
  const home = Deno.makeTempDirSync({ prefix: "cocktail-build-" });
  try {
    const cwd = join(home, "project");
    const files = { ".git/HEAD": "ref: refs/heads/work\n", "traps.json": JSON.stringify({ extends: PRESETS }) };
    for (const [name, text] of Object.entries({ ...files, "README.md": "one\n" })) writeAtomic(join(cwd, name), text);
    const payloads = callsIn(cwd).flatMap((call, id) =>
      EVENTS.map((event) => ({ ...call, ...event, cwd, session_id: "build", tool_use_id: `call-${id}` }))
    );
    // The first event also compiles the rules and makes the store.
    await runHook(entry, home, [], { ...payloads[0], cwd });
    const ends: number[] = [];
    for (const [index, payload] of payloads.entries()) {
      const folder = join(home, `coverage-${index}`);
      await runHook(entry, home, [`--coverage=${folder}`], payload);
      ends.push(...calledIn(folder, chunk));
    }
    return new Set(ends);
  } finally {
    Deno.removeSync(home, { recursive: true });
  }
}

async function runHook(entry: string, home: string, flags: string[], payload: { cwd: string }): Promise<void> {
  const { PATH = "", SystemRoot = "" } = Deno.env.toObject();
  const hook = new Deno.Command(Deno.execPath(), {
    args: ["run", "--quiet", "--no-config", ...flags, ...PERMISSIONS, resolve(entry), "check", "--harness", "claude"],
    cwd: payload.cwd,
    env: { PATH, SystemRoot, HOME: home, USERPROFILE: home, DENO_DIR: join(home, "deno"), COCKTAIL_RESIDENT: "0" },
    clearEnv: true,
    stdin: "piped",
    stdout: "null",
    signal: AbortSignal.timeout(60_000),
  }).spawn();
  await new Blob([JSON.stringify(payload)]).stream().pipeTo(hook.stdin);
  if (!(await hook.status).success) throw new Error("The hook of the new build failed");
}

function calledIn(folder: string, chunk: string): Set<number> {
  const coverage = [...Deno.readDirSync(folder)].filter(({ name }) => name.endsWith(".json"))
    .map(({ name }): Coverage => JSON.parse(Deno.readTextFileSync(join(folder, name))))
    .find(({ url }) => url.endsWith(chunk));
  if (!coverage) throw new Error(`The hook did not load ${chunk}`);
  return new Set(coverage.functions.flatMap(({ ranges: [whole] }) => whole.count > 0 ? whole.endOffset : []));
}
