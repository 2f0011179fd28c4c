import { examine } from "../doctor/examine.ts";
import { DEFAULT_SECONDS } from "../doctor/probe.ts";
import { capabilityReason, judgeRequirement } from "../doctor/requirements.ts";
import { totalCost } from "../doctor/cost.ts";
import { readHistory } from "../doctor/history.ts";
import { suggestChecks } from "../doctor/suggest.ts";
import { describeSwitch, switchedOff } from "../gate/switches.ts";
import { hookStatuses } from "../harness/status.ts";
import { CocktailError, usageError } from "../sys/errors.ts";
import { VERSION } from "../sys/version.ts";
import { findWorkspace } from "../workspace/locate.ts";
import { loadManifest, noArmsError } from "../arms/manifest.ts";
import { badge, printArms, printWarnings, showProgress } from "../terminal/arm-report.ts";
import { defineCommand, JSON_FLAG } from "../terminal/command.ts";
import { printHooks, printProblems, printRuleTest } from "../terminal/guard-report.ts";
import { progressOn } from "../terminal/history.ts";
import { offerChecks } from "../terminal/suggestions.ts";
import { columns, wrap } from "../terminal/layout.ts";
import { testRules } from "../rules/test-rules.ts";

export default defineCommand({
  details:
    "Only OPERATIONAL is green: real work succeeded through that arm just now. Exits 1 if a requirement is not " +
    "met, and 2 if one is unknown, the manifest is broken, or there are neither arms nor rules.",
  flags: {
    require: {
      type: "string",
      value: "ARM[:CAP]",
      multiple: true,
      help: "Fail unless this arm or capability is proven",
    },
    capability: { type: "string", value: "CAP", help: "Also list the arms that declare this capability" },
    timeout: {
      type: "number",
      value: "SECONDS",
      min: 0.1,
      help: `The most that an arm may take (default: ${DEFAULT_SECONDS})`,
    },
    suggest: { type: "boolean", help: "First propose a target_check for each MCP server that has none" },
    yes: { type: "boolean", help: "With --suggest: write the proposals without asking" },
    "no-history": { type: "boolean", help: "Do not read transcripts for the servers' real calls" },
    json: JSON_FLAG,
  },
  examples: ["cocktail doctor", "cocktail doctor --suggest", "cocktail doctor --require psql:sql --json"],
  async run({ flags }, io) {
    if (flags.yes && !flags.suggest) throw usageError("--yes agrees to nothing without --suggest");
    const workspace = findWorkspace(io.cwd);
    const manifest = loadManifest(workspace);
    const { problems } = manifest;
    const guard = {
      ...testRules(workspace),
      hooks: await hookStatuses(workspace, io.cwd),
      off: switchedOff(workspace),
    };
    if (manifest.arms.length + problems.length + guard.rules + guard.problems.length === 0) {
      throw noArmsError(workspace);
    }
    const { capability } = flags;
    const declared = new Set(manifest.arms.flatMap(({ capabilities }) => capabilities));
    if (capability && !declared.has(capability)) {
      const hint = `The arms declare: ${[...declared].join(", ") || "nothing"}`;
      throw new CocktailError("unknown_capability", `No arm declares "${capability}"`, { hint, exit: 2 });
    }

    const history = flags["no-history"] ? undefined : await readHistory(workspace, manifest.arms, progressOn(io));
    const options = { timeout: flags.timeout, history, onProgress: showProgress(io) };
    const suggested = flags.suggest
      ? await offerChecks(workspace, await suggestChecks(workspace, manifest.arms, options), flags, io)
      : undefined;
    const { arms, warnings } = await examine(
      workspace,
      suggested?.written ? loadManifest(workspace).arms : manifest.arms,
      options,
    );
    const requirements = flags.require.map((requirement) => judgeRequirement(requirement, arms));
    const able = arms.flatMap((arm) => {
      const status = capability ? arm.capabilities[capability] : undefined;
      return status ? [{ id: arm.id, status, reason: capabilityReason(arm, status) }] : [];
    });
    if (flags.json) {
      const asked = capability ? { name: capability, arms: able } : null;
      io.json({
        version: VERSION,
        name: manifest.name,
        arms,
        tools: totalCost(arms),
        ...suggested,
        capability: asked,
        requirements,
        warnings,
        problems,
        guard,
      });
    } else {
      io.out(`cocktail ${VERSION}: ${manifest.name}\n`);
      if (arms.length) printArms(arms, warnings, io);
      else io.out('No arms to probe. "cocktail init --import" makes one of each MCP server that your agents have.');
      printProblems(problems, io);
      if (capability) {
        io.out(
          `\nCapability ${capability}:\n${
            columns(able.map(({ id, status, reason }) => [id, badge(status, io), reason]), io.width)
          }`,
        );
      }
      io.out("");
      printRuleTest(guard, io);
      printWarnings(guard.off.map((off) => describeSwitch(off)), io);
      printHooks(guard.hooks, io);
      for (const { requirement, met, status, reason } of requirements) {
        io.out(
          wrap(
            `Required ${requirement}: ${met ? "met" : status ? `NOT MET ${badge(status, io)} ${reason}` : reason}`,
            io.width,
          ),
        );
      }
    }
    if (problems.length || requirements.some(({ status }) => !status)) return 2;
    return requirements.every(({ met }) => met) ? 0 : 1;
  },
});
