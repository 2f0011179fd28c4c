// The scorecard as Markdown, and its place among the user's own text.
import { join } from "node:path";
import { loadManifest } from "../../arms/manifest.ts";
import { OLD_SCORECARD } from "../../compat/trial-files.ts";
import { readText } from "../../sys/read.ts";
import { ProjectFiles } from "../../sys/project-files.ts";
import { newlineOf } from "../../sys/text.ts";
import type { Workspace } from "../../workspace/locate.ts";
import type { Scorecard } from "./scorecard.ts";
import { cellText, LEGEND, notesOf, tablesOf } from "./tables.ts";
import type { ThresholdResult } from "./threshold.ts";

const START = "<!-- cocktail scorecard: generated; write your own text outside these marks -->";
const END = "<!-- end of cocktail scorecard -->";

const plain = (text: string) => text.replace(/\s+/g, " ").replace(/[\\`*_[\]|~#]/g, "\\$&").replace(/[<&]/g, entity);
const entity = (character: string) => character === "<" ? "&lt;" : "&amp;";

export function renderMarkdown(card: Scorecard, thresholds: readonly ThresholdResult[] = []): string {
  const { columns, sections } = tablesOf(card);
  const head = ["Task", "Arm", ...columns.map(({ title }) => title)];
  const rows = sections.flatMap(({ title, arms }) =>
    arms.map((arm) => [title, arm.id, ...columns.map(({ cell }) => cellText(cell(arm)))])
  );
  const table = [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(plain).join(" | ")} |`).join("\n");
  return [
    `**${plain(card.verdict)}**`,
    ...rows.length ? ["## Verified results", table, LEGEND] : [],
    ...notesOf(card, thresholds).flatMap((
      [heading, lines],
    ) => [`## ${heading}`, lines.map((line) => `- ${plain(line)}`).join("\n")]),
  ].join("\n\n");
}

/** Rewrites the generated part of the workspace's scorecard file, and gives the file's path, if it has arms. */
export function saveMarkdown(workspace: Workspace, card: Scorecard): string | undefined {
  if (card.arms.length + loadManifest(workspace).arms.length === 0) return undefined;
  const { root } = workspace;
  const file = join(root, "docs/tooling-scorecard.md");
  const before = readText(file);
  const text = before ?? "# Tooling scorecard\n";
  const newline = newlineOf(text);
  const block = [START, renderMarkdown(card), END].join("\n\n").replaceAll("\n", newline);
  // Use the last opening mark. If an earlier one lost its closing mark, the user's text after it must not be replaced.
  const start = text.lastIndexOf(START);
  const end = start < 0 ? -1 : text.indexOf(END, start);
  // Left in place, mcp-cocktail's table would contradict the new one.
  const after = end >= 0
    ? text.slice(0, start) + block + text.slice(end + END.length)
    : OLD_SCORECARD.test(text)
    ? text.replace(OLD_SCORECARD, () => block)
    : text + newline.repeat(text.endsWith("\n") ? 1 : 2) + block + newline;
  if (after !== before) new ProjectFiles(root).write(file, after);
  return file;
}
