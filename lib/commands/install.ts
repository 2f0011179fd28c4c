import { ACTORS, checkFixedPort, planOf } from "../doctor/install-plan.ts";
import { ownProbes } from "../doctor/leave.ts";
import { findWorkspace } from "../workspace/locate.ts";
import { armsNamed, loadManifest, noArmsError } from "../arms/manifest.ts";
import { defineCommand, JSON_FLAG } from "../terminal/command.ts";
import { printProblems } from "../terminal/guard-report.ts";
import type { Io } from "../terminal/io.ts";
import { wrap } from "../terminal/layout.ts";
import { askConsent, mayProbe, YES_FLAG } from "../terminal/consent.ts";

export default defineCommand({
  details:
    "No step is run. Exits 1 if an arm's fixed port is taken by something else; the other plans are still shown.",
  args: { usage: "[ARM...]" },
  flags: { yes: YES_FLAG, json: JSON_FLAG },
  examples: ["cocktail install", "cocktail install psql --json"],
  async run({ flags, args }, io) {
    const workspace = findWorkspace(io.cwd);
    const manifest = loadManifest(workspace);
    const { problems } = manifest;
    if (manifest.arms.length + problems.length === 0) throw noArmsError(workspace);
    const chosen = args.length ? armsNamed(manifest, args) : manifest.arms;
    const withPorts = chosen.filter(({ setup }) => setup.fixed_port);
    const consent = await askConsent(await ownProbes(workspace, withPorts), flags, io);
    const checked = await Promise.all(
      chosen.map(async (arm) => ({
        plan: planOf(arm),
        port: await checkFixedPort(arm, workspace, mayProbe(consent, arm)),
      })),
    );
    const collisions = checked.flatMap(({ port }) => typeof port === "object" ? [port] : []);
    if (flags.json) {
      const arms = checked.filter(({ port }) => typeof port !== "object").map(({ plan }) => plan);
      io.json({
        domain: manifest.name,
        arms,
        ...(collisions.length && { blocked: collisions[0], collisions }),
        ...consent,
        problems,
      });
    } else {
      for (const { plan, port } of checked) {
        io.out(io.paint("bold", plan.name === plan.id ? plan.id : `${plan.id}: ${plan.name}`));
        if (port === "free") printPlan(plan, io);
        else if (port === "operational") io.out(`  ${io.paint("green", "[ALREADY OPERATIONAL]")}`);
        else {io.out(
            wrap(
              `${io.paint("red", "[BLOCKED: FIXED-PORT COLLISION]")}\n${port.message}\n${port.action}`,
              io.width,
              "  ",
            ),
          );}
        io.out("");
      }
      printProblems(problems, io);
      io.out('Nothing was run. When you are done, check with "cocktail doctor".');
    }
    return problems.length ? 2 : collisions.length ? 1 : 0;
  },
});

function printPlan(plan: ReturnType<typeof planOf>, io: Io): void {
  const prose = (text: unknown) => text && io.out(wrap(String(text), io.width, "  "));
  // Commands and JSON are not wrapped, so that they can be pasted.
  const exact = (value: unknown) =>
    value && io.out((typeof value === "string" ? value : JSON.stringify(value, null, 2)).replace(/^/gm, "       "));
  const { tools = {}, ...others } = plan.requires;
  const needs = Object.entries({ ...tools, ...others }).map((need) => need.join(" "));
  prose(!plan.verified && "Unverified: read its source before you install it.");
  prose(needs.length && `Needs ${needs.join(", ")}`);
  const isStep = (text: string | null) => plan.steps.some(({ run }) => run === text);
  prose(!isStep(plan.install_hint) && plan.install_hint);
  if (plan.command && !isStep(plan.command)) io.out(`  Command: ${plan.command}`);
  plan.steps.forEach(({ actor, text, run, file, ...rest }, index) => {
    prose(`${index + 1}. ${ACTORS[actor]} ${file ? `${file}: ` : ""}${text}`);
    exact(run);
    exact(Object.keys(rest).length && rest);
  });
  prose(!plan.command && !plan.steps.length && !plan.install_hint && "No way to install it is recorded.");
  prose(plan.client_config && "Client config:");
  exact(plan.client_config);
  const labelled = { Package: plan.package_url, Docs: plan.docs_url, Repair: plan.repair_command, Note: plan.note };
  for (const [label, text] of Object.entries(labelled)) prose(text && `${label}: ${text}`);
}
