// Reading what a probed tool said.
import { resolve } from "node:path";
import { Budget } from "../guard/budget.ts";
import { bodyText } from "../sys/net.ts";
import { exists } from "../sys/read.ts";
import { isRecord, listOf, textOf, tryParseJson } from "../sys/values.ts";
import { compileRegex } from "../rules/regex.ts";

const MAX_COMPLAINT_BYTES = 64 * 1024;

export function matches(pattern: string, ...texts: string[]): boolean {
  const regex = compileRegex(pattern);
  return texts.some((text) => new Budget().search(regex, text));
}

export function namesThisProject(folder: string, root: string): boolean {
  const canonical = (path: string) => {
    const real = exists(path) ? Deno.realPathSync(path) : path;
    return Deno.build.os === "windows" ? real.toLowerCase() : real;
  };
  return folder !== "" && !folder.includes("\0") && folder.length < 4096 &&
    canonical(resolve(root, folder)) === canonical(root);
}

export function absenceOf(command: string): string {
  return /[\\/]/.test(command) ? `${command} is not an executable file` : `${command} is not on PATH`;
}

/** An HTTP failure, with the server's own words unless they are a web page. */
export function httpComplaint(status: number, body: string): string {
  const said = /^\s*</.test(body) ? undefined : complaintOf({ stdout: body, stderr: "" });
  return `HTTP ${status}${said ? `: ${said}` : ""}`;
}

export async function readComplaint(response: Response): Promise<string> {
  return httpComplaint(response.status, await bodyText(response, MAX_COMPLAINT_BYTES).catch(() => ""));
}

export function exitComplaint(code: number, output: { stdout: string; stderr: string }): string {
  return `Exit ${code}: ${complaintOf(output) ?? "it printed nothing"}`;
}

/** Why a command failed, in its own words. */
export function complaintOf({ stdout, stderr }: { stdout: string; stderr: string }): string | undefined {
  const lines = (text: string) =>
    text.split("\n").map((line) => line.trim()).filter((line) => /[\p{L}\p{N}]/u.test(line));
  const json = tryParseJson(stdout);
  const [stated] = isRecord(json)
    ? [...listOf(json.errors), json.error, json.message, json.detail].filter(Boolean)
    : [];
  // A stack trace or a banner may come before the line that says what went wrong.
  const errorLines = lines(stderr);
  return errorLines.find((line) => /^\W*[\w ]*(?:error|fatal|refused|denied)\b.*:/i.test(line)) ?? errorLines[0] ??
    textOf(isRecord(stated) ? stated.message : stated) ?? lines(stdout)[0];
}
