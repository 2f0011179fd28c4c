import { whyDown } from "../../doctor/record.ts";
import { usageError } from "../../sys/errors.ts";
import { temporaryFolder } from "../../sys/write.ts";
import { execute } from "../../trial/exec/execute.ts";
import { EXEC_TTL } from "../../trial/exec/hold.ts";
import { ADAPTERS, previewOf, schedule } from "../../trial/exec/schedule.ts";
import { shardOfFlag } from "../../trial/plan/shard.ts";
import { noteWinners } from "../../trial/score/winners.ts";
import { openTrial } from "../../trial/store.ts";
import { findWorkspace } from "../../workspace/locate.ts";
import { defineCommand, JSON_FLAG } from "../../terminal/command.ts";
import { RETRY_FLAG } from "../../terminal/trial-action.ts";
import { printEnding, printPreview, resultPrinter } from "../../terminal/trial-exec.ts";

export default defineCommand({
  details: "Runs each stage that has no verdict: reset, the agent, then verify. A harness is allowed its arm's tools " +
    "and nothing more; pass it other flags after --. An arm that doctor finds down is skipped. Exits 0 even for " +
    "wrong answers or at a cap, and 1 if an agent could not start, timed out or was blocked. A run can pass its cap " +
    "by one attempt, and what a timed-out agent spent is estimated.",
  args: { usage: "ID [-- HARNESS_FLAG...]", min: 1, max: 1 },
  rest: "after-dashes",
  interruptible: true,
  flags: {
    adapter: { type: "string", value: "NAME", choices: ADAPTERS, help: "What runs each stage" },
    command: { type: "string", value: "CMD", help: "For the command adapter: gets the brief on stdin" },
    shard: { type: "string", value: "I/N", help: 'Run one of N shares, to be joined by "cocktail trial merge"' },
    "max-cost": { type: "number", value: "USD", help: "Start no more attempts once this run has spent so much" },
    "max-tokens": { type: "integer", value: "N", help: "The same, for tokens" },
    "dry-run": { type: "boolean", help: "Show what would start, and start nothing" },
    timeout: { type: "number", value: "SECONDS", min: 0.1, help: "For each agent (default: the plan's)" },
    ttl: { type: "number", value: "SECONDS", min: 1, default: EXEC_TTL, help: "How long the lease outlives a crash" },
    retry: RETRY_FLAG,
    json: JSON_FLAG,
  },
  examples: [
    "cocktail trial exec sql --adapter claude --dry-run",
    "cocktail trial exec sql --adapter claude --shard 2/3 --max-cost 5",
    "cocktail trial exec sql --adapter codex -- --sandbox workspace-write",
    "cocktail trial exec sql --adapter command --command ./agent.sh",
  ],
  async run({ flags, args: [id = ""], rest }, io) {
    const { adapter, command, ttl, retry } = flags;
    if (!adapter) throw usageError("Missing --adapter", `Choose from ${ADAPTERS.join(", ")}`);
    const shard = flags.shard === undefined ? undefined : shardOfFlag(flags.shard);
    const caps = { cost_usd: flags["max-cost"], tokens: flags["max-tokens"] };
    const workspace = findWorkspace(io.cwd);
    using scratch = temporaryFolder("cocktail-trial-");
    const trial = openTrial(workspace, id);
    const request = {
      adapter,
      command,
      shard,
      caps,
      extra: rest,
      timeoutSeconds: flags.timeout,
      scratch: scratch.path,
      isDryRun: flags["dry-run"],
    };
    const planned = await schedule(trial, request);
    const preview = previewOf(planned);
    if (!flags.json) printPreview(preview, io);
    const execution = await execute(planned, {
      signal: io.signal,
      ttl,
      retry,
      whyDown: (arm) => whyDown(arm, workspace),
      onStart: ({ stage }) => io.progress(`Running ${stage.id}`),
      onResult: flags.json ? undefined : resultPrinter(preview, io),
    });
    const { results, stopped } = execution;
    if (results.length) noteWinners(workspace);
    if (flags.json) io.json({ ...preview, dry_run: flags["dry-run"], ...execution });
    else if (flags["dry-run"]) io.out("Nothing was started.");
    else printEnding(preview, execution, io);
    const hasFault = results.some((result) => result.outcome === "blocked" || result.run?.fault);
    return hasFault || stopped?.spent === null ? 1 : 0;
  },
});
