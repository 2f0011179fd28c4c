import { type Need, ownQuestions, preflight } from "../doctor/preflight.ts";
import { plural } from "../sys/text.ts";
import { findWorkspace } from "../workspace/locate.ts";
import { loadManifest, noArmsError } from "../arms/manifest.ts";
import { defineCommand, JSON_FLAG } from "../terminal/command.ts";
import { printProblems } from "../terminal/guard-report.ts";
import { columns } from "../terminal/layout.ts";
import { askConsent, YES_FLAG } from "../terminal/consent.ts";

export default defineCommand({
  details:
    "Compares each arm's requirements with this machine and project. A blocked arm does not change the exit status.",
  flags: { yes: YES_FLAG, json: JSON_FLAG },
  examples: ["cocktail preflight"],
  async run({ flags }, io) {
    const workspace = findWorkspace(io.cwd);
    const { arms: declared, problems } = loadManifest(workspace);
    if (declared.length + problems.length === 0) throw noArmsError(workspace);
    const consent = await askConsent(ownQuestions(declared, workspace.root), flags, io);
    const arms = await preflight(declared, workspace.root, consent.own_probes_allowed);
    if (flags.json) io.json({ arms, ...consent, problems });
    else {
      const colours = { installable: "green", blocked: "red", undeclared: "yellow" } as const;
      const rows = arms.map(({ id, status, requirements }) => [
        id,
        io.paint(colours[status], status),
        requirements.filter(({ met }) => status !== "blocked" || !met).map(describe).join("\n") ||
        "Declares nothing, so nothing was checked",
      ]);
      io.out(columns(rows, io.width));
      printProblems(problems, io);
      const counts = [...Map.groupBy(arms, ({ status }) => status)].map(([status, { length }]) =>
        `${length} ${status}`
      );
      io.out(`\n${plural(arms.length, "arm")}: ${counts.join(", ") || "none could be read"}.`);
    }
    return problems.length ? 2 : 0;
  },
});

function describe({ name, wanted, found, note }: Need): string {
  return `${name} ${wanted}: ${
    note ?? (found === null ? "not found" : found === "unknown" ? "found, version unknown" : `found ${found}`)
  }`;
}
